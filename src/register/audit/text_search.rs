//! The text filters on past checks. No index serves them, so each check must be read.

use super::check_query::CheckQuery;
use super::check_record::CheckRecord;
use crate::store::tables::checks::StoredCheck;
use domain::limits;
use domain::types::prose::bare;

pub struct TextSearch {
    in_message: String,
    in_recipient: String,
    anywhere: Vec<String>,
    /// This holds all the search texts as JSON writes them, so that an entry can be ruled out without being parsed.
    escaped: Vec<String>,
}

impl TextSearch {
    /// Returns `None` if the query has no text filter.
    pub fn of(query: &CheckQuery) -> Option<Self> {
        let in_message = query.q.as_deref().unwrap_or("").to_lowercase();
        let in_recipient = bare(query.recipient_has.as_deref().unwrap_or(""));
        let words = query.search.as_deref().unwrap_or("").split_whitespace();
        let anywhere: Vec<String> = words.take(limits::SEARCH_WORDS).map(bare).collect();
        let escape = |text: &String| {
            let quoted = serde_json::Value::from(bare(text)).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let all = [&in_message, &in_recipient].into_iter().chain(&anywhere);
        let escaped: Vec<String> = all.filter(|text| !text.is_empty()).map(escape).collect();
        (!escaped.is_empty()).then_some(Self { in_message, in_recipient, anywhere, escaped })
    }

    pub fn may_find(&self, stored: &StoredCheck) -> bool {
        let personal = [&stored.line].into_iter().chain(&stored.sent).filter_map(|line| line.personal.as_ref());
        let texts: Vec<String> =
            personal.chain(self.anywhere.first().map(|_| &stored.line.entry)).map(|text| bare(text)).collect();
        self.escaped.iter().all(|wanted| texts.iter().any(|text| text.contains(wanted)))
    }

    pub fn finds(&self, record: &CheckRecord) -> bool {
        let messages = || record.text().into_iter().chain(record.sent_messages.iter().map(String::as_str));
        let (recipient, conversation) = record
            .action
            .as_ref()
            .map_or((None, None), |action| (action.recipient.as_deref(), action.conversation.as_deref()));
        let claims = record.answer.claims.iter().flat_map(|claim| [&*claim.key, &*claim.statement]);
        let metadata = || record.action.iter().flat_map(|action| action.metadata.values().map(String::as_str));
        // A trace id matches only as a whole, since any short run of digits occurs in some trace id.
        let is_the_trace = |word: &String| record.trace_id.as_ref() == Some(word);
        let everything: Vec<String> =
            messages().chain(metadata()).chain(recipient).chain(conversation).chain(claims).map(bare).collect();
        (self.in_message.is_empty()
            || messages().any(|text| text.to_lowercase().contains(&self.in_message))
            || metadata().any(|text| text.to_lowercase() == self.in_message)
            || is_the_trace(&self.in_message))
            && bare(recipient.unwrap_or("")).contains(&self.in_recipient)
            && self.anywhere.iter().all(|word| is_the_trace(word) || everything.iter().any(|text| text.contains(word)))
    }
}
