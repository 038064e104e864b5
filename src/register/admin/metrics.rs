//! The metrics that an operator watches with Prometheus. No label holds a key, a name or a path's parameters.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::register::Register;
use crate::store::tables::{claims, deliveries, head, records};
use crate::writer::metrics::seconds_histogram;
use domain::claim::state::ClaimState;
use domain::records::source::Source;

pub struct Metrics {
    allowed: Counter,
    refused: Counter,
    answers: Family<[(&'static str, u16); 1], Counter>,
    answer_seconds: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            allowed: Counter::default(),
            refused: Counter::default(),
            answers: Family::default(),
            answer_seconds: seconds_histogram(),
        }
    }
}

impl Metrics {
    pub fn answered(&self, status: u16, took: Duration) {
        self.answers.get_or_create(&[("status", status)]).inc();
        self.answer_seconds.observe(took.as_secs_f64());
    }

    pub(crate) fn checked(&self, allowed: bool) {
        if allowed { &self.allowed } else { &self.refused }.inc();
    }
}

fn gauge(value: impl TryInto<i64>) -> Gauge {
    let gauge = Gauge::default();
    gauge.set(value.try_into().unwrap_or(i64::MAX));
    gauge
}

impl Register {
    /// Returns the metrics in the OpenMetrics text format.
    pub async fn metrics_text(&self, _: &Permit<may::Audit>) -> Result<String> {
        let mut db = self.db().await?;
        let counts = claims::count_by_state(&mut db, &claims::ClaimFilter::default(), self.now()).await?;
        let by_state = Family::<[(&str, &str); 1], Gauge>::default();
        for state in ClaimState::ALL {
            let count = counts.iter().find(|(counted, _)| counted == state).map_or(0, |(_, count)| *count);
            by_state.get_or_create(&[("state", state.as_str())]).set(gauge(count).get());
        }
        let sources: Vec<Source> = records::all(&mut db).await?;
        let failing = sources.iter().filter(|source| source.removed_at.is_none() && source.failures > 0).count();

        let (metrics, mut registry) = (&self.metrics, Registry::with_prefix("claims_register"));
        registry.register("checks_allowed", "Checks that this process allowed", metrics.allowed.clone());
        registry.register("checks_refused", "Checks that this process refused", metrics.refused.clone());
        registry.register("http_answers", "HTTP answers by status", metrics.answers.clone());
        registry.register("http_answer_seconds", "Time to answer a request", metrics.answer_seconds.clone());
        self.writer.metrics.list_in(&mut registry);
        self.reader.get().iter().for_each(|reader| reader.list_metrics_in(&mut registry));
        registry.register("writer_queue", "Jobs waiting for the writer", gauge(self.writer.queued()));
        registry.register("claims", "Claims by state", by_state);
        registry.register("ledger_entries", "Entries in the ledger", gauge(head::get(&mut db).await?.seq));
        registry.register(
            "deliveries_pending",
            "Webhook calls and mails not yet delivered",
            gauge(deliveries::count_pending(&mut db).await?),
        );
        registry.register("sources_failing", "Sources whose last read failed", gauge(failing));
        registry.register("clock_behind", "1 while the clock is behind the ledger", gauge(self.trusted_now().is_err()));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)
            .map_err(|error| Error::Unavailable(error.to_string()))?;
        Ok(text)
    }
}
