//! The writer when things happen at once, or go wrong.

mod clock;
#[cfg(target_os = "linux")]
mod equivalence;
mod faults;
mod model;
mod order;
#[cfg(target_os = "linux")]
mod overload;
mod pipeline;
mod shares;
mod slices;
