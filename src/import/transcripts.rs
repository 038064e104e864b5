//! Past conversations, for a backtest: JSON Lines with `turns` or a model's `messages`, or a CSV with a `message` column.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::chat::{Chat, speaker, words_of};
use super::formats::{delimited, text};
use super::{Notice, Unreadable};
use domain::limits;
use domain::request::{Speaker, Turn, message_fits};
use domain::types::names::Label;
use domain::types::prose::excerpt;
use domain::types::serde_text::string_enum;
use domain::types::time::Time;

pub struct Transcript {
    /// Of the file, where it starts.
    pub line: usize,
    pub id: Option<String>,
    pub at: Option<Time>,
    pub customer: Option<Label>,
    pub turns: Vec<LoggedTurn>,
}

pub struct LoggedTurn {
    pub turn: Turn,
    /// Without it, the conversation's holds.
    pub at: Option<Time>,
    pub expect: Option<Expectation>,
}

string_enum! {
    /// The verdict that a file says a message should get.
    Expectation { Allowed = "allowed", Refused = "refused" }
}

impl LoggedTurn {
    /// `at` and `expect` are as the file writes them.
    fn new(turn: Turn, at: Option<&str>, expect: Option<&str>) -> Result<Self, String> {
        let at = at.map(time_of).transpose().map_err(|error| format!("`at`: {error}"))?;
        let expect = expect.map(|word| word.trim().to_lowercase().parse());
        let logged = Self { turn, at, expect: expect.transpose().map_err(|error| format!("`expect`: {error}"))? };
        if logged.expect.is_some() && !logged.is_reply() {
            return Err("`expect`: only an agent's message is judged. Move it to one.".into());
        }
        Ok(logged)
    }

    pub fn is_reply(&self) -> bool {
        self.turn.role == Speaker::Agent && !self.turn.text.trim().is_empty()
    }
}

#[derive(Default)]
pub struct Transcripts {
    pub conversations: Vec<Transcript>,
    /// Of the tools whose results are in the file.
    pub tools: BTreeSet<String>,
    pub unread_columns: Vec<String>,
}

/// Exports carry much else, so other fields are passed over.
#[derive(Deserialize)]
#[serde(expecting = "a conversation with `turns` or `messages`")]
struct Logged {
    id: Option<Value>,
    at: Option<Value>,
    customer: Option<Value>,
    turns: Option<Vec<Noted<PlainTurn>>>,
    messages: Option<Vec<Noted<Value>>>,
}

/// Unlike a check's turn, it may have other fields.
#[derive(Deserialize)]
struct PlainTurn {
    role: Speaker,
    text: String,
}

#[derive(Deserialize)]
struct Noted<T> {
    #[serde(flatten)]
    turn: T,
    at: Option<Value>,
    expect: Option<Value>,
}

impl<T> Noted<T> {
    /// Where a message is several turns, its notes are for the last.
    fn logged(self, as_turns: impl FnOnce(T) -> Result<Vec<Turn>, String>) -> Result<Vec<LoggedTurn>, String> {
        let [at, expect] = [self.at, self.expect].map(|given| given.as_ref().map(words_of));
        let mut turns = as_turns(self.turn)?;
        let last = turns.pop().map(|turn| {
            let at = at.filter(|_| turn.role == Speaker::Agent);
            LoggedTurn::new(turn, at.as_deref(), expect.as_deref())
        });
        turns.into_iter().map(|turn| LoggedTurn::new(turn, None, None)).chain(last).collect()
    }
}

fn wrong(line: usize, detail: impl std::fmt::Display) -> Unreadable {
    Unreadable::Wrong(Notice { row: Some(line), column: None, detail: detail.to_string() })
}

/// `records` names the tools whose results are the buyer's records.
pub fn read(file: &[u8], records: &[&str]) -> Result<Transcripts, Unreadable> {
    if file.len() > limits::IMPORT_BYTES {
        return Err(Unreadable::too_many_bytes());
    }
    let file = &*text::unpacked(file)?;
    if file.starts_with(b"PK\x03\x04") {
        return Err(Unreadable::because("The file is a workbook or a zip archive. Save it as CSV or JSON Lines."));
    }
    let (text, mut found) = (text::decode(file)?, Transcripts::default());
    match text.trim_start().bytes().next() {
        Some(b'{') => found.read_json_lines(&text, records)?,
        Some(b'[') => {
            return Err(Unreadable::because(
                "The file is one JSON list. Write a conversation to each line, as `jq -c '.[]'` does.",
            ));
        }
        _ => found.read_csv(&text)?,
    }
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

impl Transcripts {
    fn read_json_lines(&mut self, text: &str, records: &[&str]) -> Result<(), Unreadable> {
        let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Logged>();
        let (mut line, mut counted_to) = (1, 0);
        loop {
            let start = text.len() - text[stream.byte_offset()..].trim_start().len();
            (line, counted_to) = (line + text[counted_to..start].matches('\n').count(), start);
            let Some(logged) = stream.next() else { return Ok(()) };
            let Logged { id, at, customer, turns, messages } =
                logged.map_err(|error| wrong(line, format!("It cannot be read: {error}.")))?;
            let plain = |noted: Noted<_>| noted.logged(|PlainTurn { role, text }| Ok(vec![Turn { role, text }]));
            let turns = match (turns, messages) {
                (Some(turns), None) => turns.into_iter().map(plain).collect(),
                (None, Some(messages)) => self.turns_of(messages, records),
                _ => Err("Give either `turns` or `messages`.".into()),
            };
            let turns = turns.map_err(|detail| wrong(line, detail))?.into_iter().flatten().collect();
            let at = at
                .map(|at| time_of(&words_of(&at)))
                .transpose()
                .map_err(|error| wrong(line, format!("`at`: {error}")))?;
            // What is no label is no claim's customer either.
            let customer = customer.and_then(|customer| words_of(&customer).parse().ok());
            self.conversations.push(Transcript { line, id: id.as_ref().map(words_of), at, customer, turns });
        }
    }

    fn turns_of(&mut self, messages: Vec<Noted<Value>>, records: &[&str]) -> Result<Vec<Vec<LoggedTurn>>, String> {
        let mut chat = Chat::new(records);
        let turns = messages.into_iter().map(|noted| noted.logged(|message| chat.turns(&message))).collect();
        self.tools.extend(chat.tools);
        turns
    }

    /// Each row is an agent's message by itself, unless columns give roles and conversations.
    fn read_csv(&mut self, text: &str) -> Result<(), Unreadable> {
        let is_message = |name: &str| name.eq_ignore_ascii_case("message");
        let grid = delimited::read_with_column(text, is_message)?;
        let mut rows = grid.rows().skip_while(|row| !row.cells().any(|(_, cell)| is_message(cell.text)));
        let header = rows
            .next()
            .ok_or_else(|| Unreadable::because("The file is neither JSON Lines nor a CSV with a `message` column."))?;
        let column = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| header.cells().find(|(_, cell)| cell.text.eq_ignore_ascii_case(name)))
                .map(|(column, _)| column)
        };
        let (message, role, at, expect, customer, id) = (
            column(&["message"]),
            column(&["role", "sender", "speaker", "author"]),
            column(&["at"]),
            column(&["expect"]),
            column(&["customer"]),
            column(&["conversation", "conversation_id", "chat_id", "thread_id", "session_id", "id"]),
        );
        let unread =
            header.cells().filter(|(column, _)| ![message, role, at, expect, customer, id].contains(&Some(*column)));
        self.unread_columns = unread.map(|(_, cell)| excerpt(cell.text)).take(20).collect();
        let width = header.cells().map(|(column, _)| column).max();
        for row in rows {
            let cell =
                |column: Option<usize>| row.cells().find(|(own, _)| Some(*own) == column).map(|(_, cell)| cell.text);
            if row.cells().map(|(column, _)| column).max() > width {
                return Err(wrong(
                    row.number,
                    "It has more cells than the header. Put quotation marks around a message that has a comma.",
                ));
            }
            let Some(text) = cell(message) else { continue };
            let role = cell(role).map_or(Ok(Speaker::Agent), speaker).map_err(|detail| wrong(row.number, detail))?;
            let turn = LoggedTurn::new(Turn { role, text: text.to_owned() }, cell(at), cell(expect));
            let (id, turn) = (cell(id).map(str::to_owned), turn.map_err(|detail| wrong(row.number, detail))?);
            match self.conversations.last_mut().filter(|last| id.is_some() && last.id == id) {
                Some(same) => same.turns.push(turn),
                None => self.conversations.push(Transcript {
                    line: row.number,
                    id,
                    at: turn.at,
                    customer: cell(customer).and_then(|label| label.parse().ok()),
                    turns: vec![turn],
                }),
            }
        }
        Ok(())
    }
}

/// Logs also write seconds since 1970, or a time with no zone, which is taken as UTC.
fn time_of(text: &str) -> Result<Time, String> {
    match text.parse::<u32>() {
        Ok(seconds) if text.len() == 10 => Ok(Time(i64::from(seconds) * 1_000_000)),
        _ => text.parse().or_else(|error| format!("{}Z", text.replacen(' ', "T", 1)).parse().map_err(|_| error)),
    }
}
