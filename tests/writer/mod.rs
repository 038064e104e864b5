//! The writer when things happen at once, or go wrong.

#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
mod overload;
mod pipeline;
