//! Asks a model to read a message. The calls are bounded in number and in time, and are made outside the writer.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use moka::sync::Cache;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::fingerprint;
use crate::outbound::chat::{ChatEndpoint, Completion};
use crate::outbound::http::Failure;
use domain::limits;
use domain::reading::second::{INSTRUCTIONS, ModelAnswer, Question};
use domain::types::names::Label;
use domain::types::time::Time;

/// The admins' home page shows a failure for this long.
const TROUBLE_SHOWN: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum ReaderWhen {
    /// For every message.
    #[default]
    Always,
    /// Only where the built-in reader could not settle something.
    Unclear,
}

/// The latest failure of a call to the model.
#[derive(Clone, Debug)]
pub struct Trouble {
    pub at: Time,
    pub reason: String,
    /// A `Retry-After` header asked for no calls until this time.
    paused_until: Option<Instant>,
}

/// The time and reason of the last failed call for one question. The checks that waited for that call fail with it.
type LastFailure = Option<(Instant, String)>;

pub struct SecondReader {
    endpoint: ChatEndpoint,
    pub when: ReaderWhen,
    timeout: Duration,
    calls: Semaphore,
    answers: Cache<String, (Arc<ModelAnswer>, u32)>,
    /// These are the model's recent answers for price lists that are written as prose.
    proposals: Cache<String, String>,
    /// Each question that is being asked has one lock, so that checks of the same message share one call.
    asking: Cache<String, Arc<tokio::sync::Mutex<LastFailure>>>,
    trouble: Mutex<Option<Trouble>>,
    readings: Family<[(&'static str, &'static str); 1], Counter>,
    tokens: Family<[(&'static str, &'static str); 1], Counter>,
    call_seconds: Histogram,
}

impl SecondReader {
    pub fn new(endpoint: ChatEndpoint, when: ReaderWhen, timeout: Duration) -> Self {
        let reader = Self {
            endpoint,
            when,
            timeout,
            calls: Semaphore::new(limits::READER_CALLS),
            answers: Cache::builder().max_capacity(limits::READER_CACHE_BYTES).weigher(|_, (_, bytes)| *bytes).build(),
            proposals: Cache::builder()
                .max_capacity(limits::PROSE_ANSWERS)
                .time_to_live(limits::FORM_ANSWER_TIME)
                .build(),
            asking: Cache::builder().time_to_idle(timeout).build(),
            trouble: Mutex::default(),
            readings: Family::default(),
            tokens: Family::default(),
            call_seconds: Histogram::new(exponential_buckets(0.25, 2.0, 9)),
        };
        // An alert on a rate needs its series to exist before the first failure.
        drop(reader.readings.get_or_create(&[("outcome", "failed")]));
        reader
    }

    pub fn model(&self) -> &Label {
        &self.endpoint.model
    }

    /// Returns `None` if the call fails, or if no answer comes within the timeout, which counts from `started`.
    pub async fn ask(&self, question: &Question, started: Instant, now: Time) -> Option<Arc<ModelAnswer>> {
        let answered = tokio::time::timeout_at(started + self.timeout, self.answer(question, started, now)).await;
        answered.unwrap_or_else(|_| Err(self.late())).inspect_err(|failure| self.note(failure, now)).ok()
    }

    fn late(&self) -> Failure {
        Failure::because(format!("It did not answer within {:?}, which `--reader-timeout` sets.", self.timeout))
    }

    /// Asks the model on behalf of an import. The answer is remembered, so that what was previewed is what is imported.
    pub async fn ask_once(&self, instructions: &str, text: &str, schema: &Value, now: Time) -> Result<String, Failure> {
        let (name, deadline) = (fingerprint(&[instructions, text]), Instant::now() + self.timeout);
        if let Some(answer) = self.proposals.get(&name) {
            return Ok(answer);
        }
        let called = tokio::time::timeout_at(deadline, self.call((instructions, text, schema), deadline, now)).await;
        let answer = called.map_err(|_| self.late())??.content().to_owned();
        if serde_json::from_str::<Value>(&answer).is_ok_and(|answer| answer.is_object()) {
            self.proposals.insert(name, answer.clone());
        }
        Ok(answer)
    }

    async fn answer(&self, question: &Question, started: Instant, now: Time) -> Result<Arc<ModelAnswer>, Failure> {
        let name = fingerprint(&[&question.text]);
        let lock = self.asking.get_with_by_ref(&name, Arc::default);
        let mut failed = lock.lock().await;
        if let Some((answer, _)) = self.answers.get(&name) {
            self.count("remembered");
            return Ok(answer);
        }
        if let Some((_, reason)) = failed.as_ref().filter(|(at, _)| *at > started) {
            return Err(Failure::because(reason));
        }
        let answered = self
            .call((INSTRUCTIONS, &question.text, &question.schema), started + self.timeout, now)
            .await
            .and_then(|completion| {
                let answer = ModelAnswer::parse(completion.content()).filter(|answer| question.is_answered_by(answer));
                let answer = answer.ok_or_else(|| Failure::because("Its answer does not follow the JSON schema."))?;
                Ok((Arc::new(answer), completion.content().len()))
            });
        let (answer, length) =
            answered.inspect_err(|failure| *failed = Some((Instant::now(), failure.reason.clone())))?;
        const OVERHEAD_BYTES: usize = 512;
        self.answers.insert(name, (answer.clone(), u32::try_from(OVERHEAD_BYTES + 2 * length).unwrap_or(u32::MAX)));
        self.count("answered");
        Ok(answer)
    }

    /// A pause that the endpoint has asked for is waited out, if it ends before the deadline.
    async fn call(
        &self,
        (instructions, text, schema): (&str, &str, &Value),
        deadline: Instant,
        now: Time,
    ) -> Result<Completion, Failure> {
        let _place = self.calls.acquire().await.map_err(Failure::because)?;
        if let Some(Trouble { reason, paused_until: Some(end), .. }) = self.latest() {
            if end >= deadline {
                return Err(Failure::because(reason));
            }
            tokio::time::sleep_until(end).await;
        }
        let began = Instant::now();
        let completion = self.endpoint.complete(instructions, text, schema, now).await?;
        self.call_seconds.observe(began.elapsed().as_secs_f64());
        for kind in ["prompt", "completion"] {
            self.tokens.get_or_create(&[("kind", kind)]).inc_by(completion.tokens(kind));
        }
        Ok(completion)
    }

    fn count(&self, outcome: &'static str) {
        self.readings.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn note_too_long(&self) {
        self.count("too_long");
    }

    fn note(&self, failure: &Failure, at: Time) {
        self.count("failed");
        let mut trouble = self.trouble.lock().unwrap_or_else(PoisonError::into_inner);
        if trouble.as_ref().is_none_or(|last| last.reason != failure.reason || at >= last.at + TROUBLE_SHOWN) {
            tracing::warn!(reason = failure.reason, "the second reader failed");
        }
        let asked = failure.retry_after.map(|pause| Instant::now() + pause.min(limits::READER_PAUSE));
        let paused_until = asked.max(trouble.as_ref().and_then(|last| last.paused_until));
        *trouble = Some(Trouble { at, reason: failure.reason.clone(), paused_until });
    }

    fn latest(&self) -> Option<Trouble> {
        self.trouble.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn recent_trouble(&self, now: Time) -> Option<Trouble> {
        self.latest().filter(|trouble| now < trouble.at + TROUBLE_SHOWN)
    }

    pub fn list_metrics_in(&self, registry: &mut Registry) {
        registry.register("reader_readings", "Messages that the model was to read, by outcome", self.readings.clone());
        registry.register("reader_tokens", "Tokens that the model has counted, by kind", self.tokens.clone());
        registry.register("reader_call_seconds", "Time for the model to answer", self.call_seconds.clone());
    }
}
