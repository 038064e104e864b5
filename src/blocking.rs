//! Keeps slow work off the threads that serve requests.

use crate::error::{Error, Result};

/// Runs `work` on a thread of its own, so that it holds up no other request.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Unavailable("a background thread failed".into()))
}
