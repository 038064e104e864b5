//! The code that the HTTP entry points share: reading bodies, strict parsing, problem documents and finding the caller.

pub mod body;
pub mod budget;
pub mod download;
pub mod problem;
pub mod request;
pub mod strict;
