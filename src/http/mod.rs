//! What the doors that speak HTTP share: reading bodies, strict parsing, problem documents and the caller.

pub mod body;
pub mod budget;
pub mod download;
pub mod problem;
pub mod request;
pub mod strict;
