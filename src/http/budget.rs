//! The memory that large bodies in flight may take, shared so that no sender can take another's part.

use std::sync::Arc;

use moka::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use domain::limits;
use domain::types::actor::Actor;

#[derive(Clone)]
pub struct BodyBudget {
    common: Arc<Semaphore>,
    /// All senders who have not identified themselves have one share between them.
    shares: Cache<Option<Actor>, Arc<BodyShare>>,
}

struct BodyShare {
    /// No other sender can use these bytes, however many senders there are.
    own: Arc<Semaphore>,
    /// The sender may take this much of the common budget once its own bytes are used up.
    of_common: Arc<Semaphore>,
}

/// Reserved bytes, which go back to the budget when this value is dropped.
pub type Reserved = Vec<OwnedSemaphorePermit>;

fn bytes(count: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(count))
}

impl Default for BodyBudget {
    fn default() -> Self {
        let shares = Cache::builder().time_to_idle(limits::IMPORT_TIME).build();
        Self { common: bytes(limits::BODIES_IN_FLIGHT_BYTES), shares }
    }
}

impl BodyBudget {
    /// Returns `None` if there is no room for this sender.
    pub fn reserve(&self, sender: &Option<Actor>, count: usize) -> Option<Reserved> {
        let share = self.shares.get_with_by_ref(sender, || {
            BodyShare { own: bytes(limits::BODIES_OWN_BYTES), of_common: bytes(limits::BODIES_SHARE_BYTES) }.into()
        });
        let take = |from: &Arc<Semaphore>| from.clone().try_acquire_many_owned(count.try_into().ok()?).ok();
        take(&share.own).map(|own| vec![own]).or_else(|| Some(vec![take(&share.of_common)?, take(&self.common)?]))
    }
}
