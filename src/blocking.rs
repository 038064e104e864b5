//! Work that would hold up other requests.

use crate::error::{Error, Result};

/// Runs work that would hold up other requests on a thread of its own.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Unavailable("a background thread failed".into()))
}

/// For work that takes much memory. A thread of the pool would keep that memory to itself, and this one ends.
pub(crate) async fn on_a_new_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let done = blocking(|| std::thread::Builder::new().spawn(work).ok()?.join().ok()).await?;
    done.ok_or_else(|| Error::Unavailable("a background thread failed".into()))
}
