//! Works out what has been chosen: which products, which of their variants, how many and for how long.
//!
//! | File | Does |
//! |---|---|
//! | `things` | Groups the names in some words into the things that they speak of |
//! | `choice` | A thing with its variant and its extent, and a basket of such |
//! | `heard`, `cart`, `records` | What the turns so far have said, ordered and shown |

pub mod cart;
pub mod choice;
pub mod heard;
pub mod records;
pub mod things;
