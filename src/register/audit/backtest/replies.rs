//! Sorts a file's replies by the moment that each is judged at, and reads them.

use std::ops::Range;
use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc::{Receiver, channel};

use crate::error::{Error, Result};
use crate::import::transcripts::{LoggedTurn, Transcript};
use crate::register::checks::names::NamesAt;
use crate::register::checks::prices::Prices;
use domain::limits;
use domain::reading::check::{ReadCheck, read_after};
use domain::reading::conversation::Conversation;
use domain::reading::{Names, Readers};
use domain::request::{Action, CheckRequest, OrShorthand};
use domain::types::time::Time;

/// At most this many replies wait to be judged, which bounds the memory that a long conversation takes.
const READ_AHEAD: usize = 16;

/// Turns of one conversation whose replies are all judged at one moment.
#[derive(Clone)]
pub struct Stretch {
    pub transcript: Arc<Transcript>,
    turns: Range<usize>,
    /// If this is `None`, the replies are judged against today's prices.
    pub at: Option<Time>,
}

/// Returns the stretches in order of time, so that the index of past names is built up only once.
pub fn stretches(transcripts: Vec<Transcript>, is_known: impl Fn(&Time) -> bool) -> Vec<Stretch> {
    let mut all: Vec<Stretch> = Vec::new();
    for transcript in transcripts.into_iter().map(Arc::new) {
        for (place, turn) in transcript.turns.iter().enumerate().filter(|(_, turn)| turn.is_reply()) {
            let at = turn.at.or(transcript.at).filter(&is_known);
            match all.last_mut().filter(|last| last.at == at && Arc::ptr_eq(&last.transcript, &transcript)) {
                Some(same) => same.turns.end = place + 1,
                None => all.push(Stretch { transcript: transcript.clone(), turns: place..place + 1, at }),
            }
        }
    }
    all.sort_by_key(|stretch| stretch.at);
    all
}

impl Stretch {
    pub fn replies(&self) -> usize {
        self.transcript.turns[self.turns.clone()].iter().filter(|turn| turn.is_reply()).count()
    }

    /// Gives each reply with its place in the conversation.
    /// The replies are read on a thread of their own, which stops if the receiver is dropped.
    fn read(&self, names: Names, readers: Readers) -> Receiver<(usize, ReadCheck)> {
        let (Self { transcript, turns, .. }, (sender, replies)) = (self.clone(), channel(READ_AHEAD));
        tokio::task::spawn_blocking(move || {
            let mut conversation = Conversation::new(&names, readers);
            // A live check could not have been sent any earlier turns than these.
            let first = turns.start.saturating_sub(limits::CONTEXT_TURNS);
            for (place, logged @ LoggedTurn { turn, .. }) in (first..).zip(&transcript.turns[first..turns.end]) {
                if place >= turns.start && logged.is_reply() {
                    let action = OrShorthand(Action { message: Some(turn.text.clone()), ..Action::default() });
                    let read = read_after(&CheckRequest { action, ..CheckRequest::default() }, &conversation);
                    if sender.blocking_send((place, read)).is_err() {
                        return;
                    }
                }
                if place + 1 < turns.end {
                    conversation.add(turn);
                }
            }
        });
        replies
    }
}

pub struct Reply {
    pub stretch: Stretch,
    pub names: Names,
    pub turn: usize,
    pub read: ReadCheck,
}

impl Prices<'_> {
    /// Gives each reply as the built-in reader has read it, by the claims that existed at the reply's time.
    pub(super) fn replies(&self, stretches: Vec<Stretch>, today: &NamesAt) -> impl Stream<Item = Result<Reply>> {
        let next = move |(mut rest, mut then): (std::vec::IntoIter<Stretch>, NamesAt)| async move {
            let Some(stretch) = rest.next() else { return Ok::<_, Error>(None) };
            let known = match (self, stretch.at) {
                (Self::Register(register), Some(at)) => {
                    then = register.names_until(then, at).await?;
                    &then
                }
                _ => today,
            };
            let names = known.for_customer(stretch.transcript.customer.as_ref());
            let mut replies = stretch.read(names.clone(), self.readers());
            let reply = move |(turn, read)| Ok(Reply { stretch: stretch.clone(), names: names.clone(), turn, read });
            Ok(Some((stream::poll_fn(move |context| replies.poll_recv(context)).map(reply), (rest, then))))
        };
        stream::try_unfold((stretches.into_iter(), NamesAt::default()), next).try_flatten()
    }
}
