//! Splits a check into what the rules read and the words that can be erased.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};

use super::conversation::Conversation;
use super::mentions::{Mention, Strength};
use super::message::{self, Message, Task};
use super::names::{Entry, Kind, Names};
use super::plain::Plain;
use super::text::Text;
use super::workings::{Said, Sums};
use crate::limits;
use crate::records::check::{CheckText, Cited, ParsedCheck, Quote};
use crate::records::grant::Permission;
use crate::records::ties::{Says, Tie};
use crate::request::{CheckRequest, Citation, OrShorthand};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;

pub struct ReadCheck {
    pub asked: ParsedCheck,
    pub texts: CheckText,
    /// Empty unless it was read for workings.
    pub sums: Sums,
    /// The prices of all that the message and its conversation name, for telling where a wrong figure came from.
    pub named_prices: Vec<ClaimKey>,
}

/// This is the costly step, so it runs before the writer. No claim's value is known here.
pub fn read(request: &CheckRequest, names: Arc<Names>, for_workings: bool) -> ReadCheck {
    let mut conversation = Conversation::new(names, for_workings);
    request.context.iter().for_each(|turn| conversation.add(turn));
    read_after(request, &conversation)
}

/// The request's own `context` is not read.
pub fn read_after(request: &CheckRequest, conversation: &Conversation) -> ReadCheck {
    let OrShorthand(action) = &request.action;
    let mut others: HashMap<Amount, Vec<Figure>> = HashMap::default();
    for other in request.other_figures.iter().flat_map(|other| Quote::parse(&other.text).figures) {
        others.entry(CURRENT.likely_amount(&other)).or_default().push(other);
    }
    let is_declared = |figure: &Figure| {
        figure.amounts().filter_map(|amount| others.get(&amount)).flatten().any(|other| CURRENT.agree(figure, other))
    };
    let cite = |citation: &Citation| {
        let Citation { key, quoted, quantity, less, plus, periods, at } = citation.clone();
        let percents = less.iter().filter_map(|OrShorthand(less)| Some((less.key.clone(), less.percent?))).collect();
        let less = less.into_iter().map(|OrShorthand(less)| less.key).collect();
        (
            Cited { key, quoted: quoted.as_deref().map(Quote::parse), quantity, less, plus, percents, periods, at },
            quoted,
        )
    };
    let (citations, quoted) = request.citations().map(cite).unzip();
    let mut asked = ParsedCheck {
        intent: action.intent,
        has_message: action.message.is_some(),
        citations,
        declarations: request.other_figures.len(),
        age_stated: action.age_stated,
        uses: Permission::ALL.iter().copied().filter(|permission| action.uses.contains(permission)).collect(),
        names_grant: action.grant.is_some(),
        focuses: action.focus.is_some(),
        recommends: action.recommends.is_some(),
        infers: request.infers(),
        customer: conversation.names.customer.clone(),
        ..ParsedCheck::default()
    };
    let for_workings = conversation.for_workings;
    let cited: Vec<Arc<Entry>> =
        asked.cited_keys().into_iter().filter_map(|key| conversation.names.entry(key)).cloned().collect();
    let plain = Plain::of(request.text());
    let task = Task { infers: asked.infers, cited: &cited, for_workings, is_declared: &is_declared };
    let Message { mut figures, spans, mut terms, mentions } = message::read(&Text::of(&plain), conversation, task);

    let mut keys: HashSet<ClaimKey> = cited.iter().map(|claim| claim.key.clone()).collect();
    let mut confine = |tie: &mut Tie| {
        let before = tie.about.len();
        tie.about.retain(|key| {
            keys.contains(key) || (asked.infers && keys.len() < limits::TIES_IN_A_CHECK && keys.insert(key.clone()))
        });
        tie.clear &= !tie.about.is_empty() && (!asked.infers || tie.about.len() == before);
    };
    figures.iter_mut().for_each(|said| confine(&mut said.tie));
    terms.iter_mut().for_each(|(found, _)| confine(&mut found.term.tie));
    if !asked.infers {
        // Its percentages are figures, and a number with no currency is only what a cited claim makes it.
        terms
            .iter_mut()
            .for_each(|(found, _)| found.term.tie.clear &= !matches!(found.term.says, Says::Percent { .. }));
        terms.retain(|(found, _)| !found.term.tie.about.is_empty());
    }
    let is_kept = |said: &Said| asked.infers || said.figure.unit != Denomination::Bare || said.tie.clear;
    let (figures, spans): (Vec<Said>, Vec<_>) = figures
        .into_iter()
        .zip(spans)
        .filter(|(said, _)| is_kept(said))
        .map(|(said, span)| (said, (span.start, span.end)))
        .unzip();
    asked.figures = figures.iter().map(|said| said.figure).collect();
    asked.declared = (0..figures.len()).filter(|index| is_declared(&figures[*index].figure)).collect();
    asked.ties = figures.iter().map(|said| said.tie.clone()).collect();
    if !for_workings {
        asked.drop_empty_ties();
    }

    let texts = CheckText {
        action: action.clone().into(),
        quoted,
        spans,
        other_figures: request.other_figures.iter().cloned().map(Into::into).collect(),
        details: Vec::new(),
        trace_id: request.trace_id.clone(),
        term_spans: terms.iter().map(|(_, span)| (span.start, span.end)).collect(),
        context_sha256: serde_json::to_vec(&request.context)
            .ok()
            .filter(|_| !request.context.is_empty())
            .map(|json| hex::encode(Sha256::digest(json))),
    };
    asked.terms = terms.into_iter().map(|(found, _)| found.term).collect();
    if !conversation.for_workings {
        return ReadCheck { asked, texts, sums: Sums::default(), named_prices: Vec::new() };
    }
    let latest = || conversation.topic.latest_first();
    let all_named =
        mentions.iter().filter(|mention| mention.is_sure()).chain(latest().flat_map(|naming| &naming.mentions));
    let families = all_named
        .flat_map(Mention::families)
        .take(limits::ORIGIN_CLAIMS)
        .map(|family| conversation.names.called(family));
    let claims =
        families.flat_map(|claims| claims.iter().take(limits::TIES)).chain(conversation.names.all(Kind::Prices));
    let mut seen = HashSet::default();
    let named_prices = claims
        .filter(|claim| claim.is_price() && seen.insert(&claim.key))
        .take(limits::ORIGIN_CLAIMS)
        .map(|claim| claim.key.clone())
        .collect();
    let spoken = latest().filter(|naming| naming.is_spoken).take(2).flat_map(|naming| &naming.mentions);
    let sums = Sums {
        figures,
        // A check that only cites says its own sums.
        only_prices: !asked.infers && conversation.turns == 0,
        cited: if asked.infers { Vec::new() } else { cited },
        buyers_sizes: conversation.buyers_sizes.clone(),
        replies: conversation.replies.clone(),
        lines: conversation.records.lines.clone(),
        buyers_quantities: conversation.buyers_quantities.clone(),
        named: mentions
            .iter()
            .filter(|mention| mention.strength > Strength::Hint)
            .chain(spoken)
            .flat_map(Mention::families)
            .collect(),
    };
    ReadCheck { asked, texts, sums, named_prices }
}
