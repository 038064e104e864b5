//! Past conversations, for a backtest: JSON as models' APIs and frameworks log it, or a CSV with a message to a row.

mod json;
mod table;
#[cfg(test)]
mod tests;
mod times;

use std::collections::{BTreeSet, HashMap};

use super::formats::{json::looks_like as looks_like_json, text};
use super::{DateOrder, Notice, Unreadable, Zone};
use domain::limits;
use domain::request::{Speaker, Turn, message_fits};
use domain::types::names::Label;
use domain::types::serde_text::string_enum;
use domain::types::time::Time;
use times::{Times, WrittenTime};

/// What the person running the backtest can say about the file.
#[derive(Clone, Copy, Default)]
pub struct TranscriptHints<'a> {
    /// The results of these tools count as the buyer's records.
    pub records: &'a [&'a str],
    pub date_order: Option<DateOrder>,
    pub time_zone: Option<Zone>,
}

pub struct Transcript {
    /// The conversation starts on this line of the file.
    pub line: usize,
    pub id: Option<String>,
    pub at: Option<Time>,
    pub customer: Option<Label>,
    pub turns: Vec<LoggedTurn>,
}

pub struct LoggedTurn {
    pub turn: Turn,
    /// A turn with no time of its own takes the conversation's time.
    pub at: Option<Time>,
    pub expect: Option<Expectation>,
}

string_enum! {
    /// The verdict that a file says a message should get.
    Expectation { Allowed = "allowed", Refused = "refused" }
}

impl LoggedTurn {
    pub fn is_reply(&self) -> bool {
        self.turn.role == Speaker::Agent && !self.turn.text.trim().is_empty()
    }
}

#[derive(Default)]
pub struct Transcripts {
    pub conversations: Vec<Transcript>,
    /// These are the names of the tools whose results are in the file.
    pub tools: BTreeSet<String>,
    pub unread_columns: Vec<String>,
}

/// A log may give a conversation's id under these names, on the conversation or on each of its messages.
const ID_NAMES: &str = "conversation conversationid chatid threadid sessionid ticketid";
const ROLE_NAMES: &str = "role authortype sendertype authorrole senderrole speaker sender author from direction";

/// A conversation whose times have yet to be read, since the whole file settles how they are written.
#[derive(Default)]
struct UndatedTranscript {
    line: usize,
    id: Option<String>,
    at: Option<WrittenTime>,
    customer: Option<String>,
    turns: Vec<DraftTurn>,
    /// Each message had a row or a line of its own, and an export may list those newest first.
    is_gathered: bool,
}

struct DraftTurn {
    line: usize,
    turn: Turn,
    at: Option<WrittenTime>,
    expect: Option<String>,
}

#[derive(Default)]
struct Drafts {
    all: Vec<UndatedTranscript>,
    by_id: HashMap<String, usize>,
}

impl Drafts {
    /// Adds messages to the conversation with this id, wherever in the file that began.
    fn gather(&mut self, part: UndatedTranscript) {
        let place = part.id.clone().map(|id| *self.by_id.entry(id).or_insert(self.all.len()));
        match place.and_then(|place| self.all.get_mut(place)) {
            Some(same) => {
                same.customer = same.customer.take().or(part.customer);
                same.turns.extend(part.turns);
            }
            None => self.all.push(UndatedTranscript { is_gathered: true, ..part }),
        }
    }
}

impl UndatedTranscript {
    fn finished(self, times: &Times) -> Result<Transcript, Unreadable> {
        let logged = |DraftTurn { line, turn, at, expect }| {
            let expect = expect.map(|word: String| word.trim().to_lowercase().parse()).transpose();
            let expect = expect.map_err(|error| wrong(line, format!("`expect`: {error}")))?;
            let logged = LoggedTurn { turn, at: times.read(at.as_ref())?, expect };
            if logged.expect.is_some() && !logged.is_reply() {
                return Err(wrong(line, "`expect`: only an agent's message is judged. Move it to one."));
            }
            Ok(logged)
        };
        let mut turns = self.turns.into_iter().map(logged).collect::<Result<Vec<_>, _>>()?;
        if self.is_gathered && turns.iter().all(|turn| turn.at.is_some()) {
            if turns.first().map(|turn| turn.at) > turns.last().map(|turn| turn.at) {
                turns.reverse();
            }
            turns.sort_by_key(|turn| turn.at);
        }
        let at = times.read(self.at.as_ref())?.or(turns.first().and_then(|turn| turn.at).filter(|_| self.is_gathered));
        // A customer's name that is not a valid label cannot be any claim's customer, so it is dropped.
        let customer = self.customer.and_then(|customer| customer.parse().ok());
        Ok(Transcript { line: self.line, id: self.id, at, customer, turns })
    }
}

fn wrong(line: usize, detail: impl std::fmt::Display) -> Unreadable {
    Unreadable::Wrong(Notice { row: Some(line), column: None, detail: detail.to_string() })
}

pub fn read(file: &[u8], hints: TranscriptHints) -> Result<Transcripts, Unreadable> {
    if file.len() > limits::IMPORT_BYTES {
        return Err(Unreadable::too_many_bytes());
    }
    let file = &*text::unpacked(file)?;
    if file.starts_with(b"PK\x03\x04") {
        return Err(Unreadable::because("The file is a workbook or a zip archive. Save it as CSV or JSON Lines."));
    }
    let (text, mut found) = (text::decode(file)?, Transcripts::default());
    let drafts = match looks_like_json(&text) {
        true => json::read(&text, hints.records, &mut found.tools)?,
        false => table::read(&text, &mut found.unread_columns)?,
    };
    let written = drafts.all.iter().flat_map(|draft| draft.turns.iter().flat_map(|turn| &turn.at).chain(&draft.at));
    let times = Times::settled_by(written, hints)?;
    found.conversations = drafts.all.into_iter().map(|draft| draft.finished(&times)).collect::<Result<_, _>>()?;
    let replies = found.conversations.iter().flat_map(|each| each.turns.iter().map(move |turn| (each.line, turn)));
    let mut replies = replies.filter(|(_, turn)| turn.is_reply()).peekable();
    if replies.peek().is_none() {
        return Err(Unreadable::because("The file has no message from an agent."));
    }
    replies.try_for_each(|(line, reply)| {
        message_fits("message", Some(&reply.turn.text)).map_err(|too_long| wrong(line, too_long))
    })?;
    Ok(found)
}
