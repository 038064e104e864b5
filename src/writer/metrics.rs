//! What the writer counts.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub struct WriterMetrics {
    batch_size: Histogram,
    batch_seconds: Histogram,
    failed_batches: Counter,
    pub(super) stored_ahead: Counter,
    pub(super) undone_ahead: Counter,
}

/// Makes a histogram whose buckets run from half a millisecond to 16 s.
pub fn seconds_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.0005, 2.0, 16))
}

impl Default for WriterMetrics {
    fn default() -> Self {
        let (failed_batches, stored_ahead, undone_ahead) = Default::default();
        let batch_size = Histogram::new(exponential_buckets(1.0, 2.0, 10));
        Self { batch_size, batch_seconds: seconds_histogram(), failed_batches, stored_ahead, undone_ahead }
    }
}

impl WriterMetrics {
    pub(super) fn batch(&self, jobs: usize, took: Duration, succeeded: bool) {
        self.batch_size.observe(jobs as f64);
        self.batch_seconds.observe(took.as_secs_f64());
        self.failed_batches.inc_by(u64::from(!succeeded));
    }

    pub fn list_in(&self, registry: &mut Registry) {
        registry.register("writer_batch_size", "Jobs in one transaction", self.batch_size.clone());
        registry.register(
            "writer_batch_seconds",
            "Time of one transaction, with the wait for the lock",
            self.batch_seconds.clone(),
        );
        registry.register("writer_failures", "Transactions that failed", self.failed_batches.clone());
        registry.register(
            "writer_ahead_stored",
            "Batches that were decided before the lock, and stored",
            self.stored_ahead.clone(),
        );
        registry.register(
            "writer_ahead_undone",
            "Batches that had to be decided again under the lock",
            self.undone_ahead.clone(),
        );
    }
}
