//! Lists events, and lets a caller wait for new ones.

use std::time::Duration;

use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::Instant;
use utoipa::{IntoParams, ToSchema};

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::{Limit, Page};
use crate::store::tables::{events, head};
use domain::answers::event::Event;
use domain::limits;
use domain::types::ids::{EVENT_PREFIX, id_number, numbered_id};
use domain::types::rejection::Rejection;

/// Seconds to wait for news, at most 60.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(try_from = "u64")]
#[schema(maximum = 60)]
pub struct Wait(u64);

impl TryFrom<u64> for Wait {
    type Error = String;

    fn try_from(seconds: u64) -> Result<Self, String> {
        if seconds <= limits::WAIT.as_secs() {
            Ok(Self(seconds))
        } else {
            Err(format!("wait at most {} seconds, then ask again.", limits::WAIT.as_secs()))
        }
    }
}

pub struct LongPoll {
    news: watch::Receiver<bool>,
    until: Instant,
}

impl LongPoll {
    /// Returns true when there may be news, and false when the wait is over.
    pub async fn look_again(&mut self) -> bool {
        /// This process's own events end the wait at once. Another replica's events are found only by polling.
        const POLL: Duration = Duration::from_millis(500);
        if Instant::now() >= self.until || *self.news.borrow() {
            return false;
        }
        let _ = tokio::time::timeout_at(self.until.min(Instant::now() + POLL), self.news.changed()).await;
        true
    }
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventQuery {
    /// The last answer's `next_cursor`, or an event's id. `now` skips all that has happened so far.
    pub after: Option<String>,
    /// Another name for `after`.
    pub cursor: Option<String>,
    #[param(inline)]
    pub wait: Wait,
    #[param(inline)]
    pub limit: Limit,
}

impl Register {
    /// Starts a long poll. Call this before the first query, so that nothing that happens in between is missed.
    pub(crate) fn waiting(&self, Wait(seconds): Wait) -> LongPoll {
        LongPoll { news: self.writer.news.subscribe(), until: Instant::now() + Duration::from_secs(seconds) }
    }

    /// Returns when this process stores an event, or at the given moment.
    pub async fn news_before(&self, moment: Instant) {
        let _ = tokio::time::timeout_at(moment, self.writer.news.subscribe().changed()).await;
    }

    /// Returns events, oldest first. `next_cursor` is always set.
    pub async fn events(&self, _: &Permit<may::ReadEvents>, query: &EventQuery) -> Result<Page<Event>> {
        let after = match query.after.as_deref().or(query.cursor.as_deref()) {
            None | Some("" | "0") => 0,
            Some("now") => head::get(&mut self.db().await?).await?.event_id,
            Some(cursor) => id_number(EVENT_PREFIX, cursor)
                .ok_or_else(|| Rejection::invalid("after", "send the last answer's `next_cursor`, unchanged."))?,
        };
        let mut waiting = self.waiting(query.wait);
        loop {
            let found = events::after(&mut self.db().await?, after, query.limit.get()).await?;
            if !found.is_empty() || !waiting.look_again().await {
                let next_cursor = Some(numbered_id(EVENT_PREFIX, found.last().map_or(after, |(number, _)| *number)));
                return Ok(Page { items: found.into_iter().map(|(_, event)| event).collect(), next_cursor });
            }
        }
    }
}
