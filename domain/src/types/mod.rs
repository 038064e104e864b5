//! Values that cannot be wrong once they are parsed, and how they are written.

pub mod actor;
pub mod amount;
pub mod currency;
pub mod denomination;
pub mod figure;
pub mod ids;
pub mod interval;
pub mod lookup;
pub mod measure;
pub mod names;
pub mod numeral;
pub mod period;
pub mod prose;
pub mod rejection;
pub mod serde_text;
pub mod stored;
pub mod time;
