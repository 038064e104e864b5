//! Says what each number of a text is: a price, a count, a time, or none of these.

pub mod counts;
pub mod times;
pub mod unsigned;
