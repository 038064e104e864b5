//! Splits a check into what the rules read and the words that can be erased.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};

use super::conversation::{Conversation, Readers};
use super::document::Span;
use super::extract::counts::Counts;
use super::formula::{AssertionMention, Reader};
use super::link::Linked;
use super::link::index::{Group, IndexedClaim, Names};
use super::second::brief::Brief;
use super::tool_calls;
use crate::limits;
use crate::records::check::{CheckText, Cited, ParsedCheck, Quoted};
use crate::records::grant::Permission;
use crate::records::reading::{Item, Meaning, Reading};
use crate::request::{CheckRequest, Citation, OrShorthand};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;

#[derive(Clone)]
pub struct ReadCheck {
    pub asked: ParsedCheck,
    pub texts: CheckText,
    /// The conversation could also mean these prices, the likeliest first. A refused figure may be one of them.
    pub rivals: Vec<ClaimKey>,
    /// The brief is what a model needs. It is `None` if no model is to read the message, or the message is too long.
    pub brief: Option<Arc<Brief>>,
}

/// Reads a check's conversation and message, without knowing any claim's price.
/// This is the costly step, so it runs before the writer.
pub fn read(request: &CheckRequest, names: &Names, readers: Readers) -> ReadCheck {
    let mut conversation = Conversation::new(names, readers);
    conversation.is_partial = request.partial_context;
    request.context.iter().for_each(|turn| conversation.add(turn));
    read_after(request, &conversation)
}

/// Returns all that a check asks, except for what its message says.
fn parsed(request: &CheckRequest, names: &Names) -> (ParsedCheck, CheckText) {
    let OrShorthand(action) = &request.action;
    let cite = |citation: &Citation| {
        let Citation { key, quoted, quantity, less, plus, periods, at } = citation.clone();
        let percents = less.iter().filter_map(|OrShorthand(less)| Some((less.key.clone(), less.percent?))).collect();
        let less = less.into_iter().map(|OrShorthand(less)| less.key).collect();
        (
            Cited { key, quoted: quoted.as_deref().map(Quoted::parse), quantity, less, plus, percents, periods, at },
            quoted,
        )
    };
    let (citations, quoted) = request.citations().map(cite).unzip();
    let asked = ParsedCheck {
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
        customer: names.customer.clone(),
        ..ParsedCheck::default()
    };
    let context = Some(&request.context)
        .filter(|context| !context.is_empty())
        .and_then(|context| serde_json::to_vec(context).ok());
    let texts = CheckText {
        action: action.clone().into(),
        quoted,
        spans: Vec::new(),
        other_figures: request.other_figures.iter().cloned().map(Into::into).collect(),
        details: Vec::new(),
        trace_id: request.trace_id.clone(),
        term_spans: Vec::new(),
        promise_spans: Vec::new(),
        context_sha256: context.map(|json| hex::encode(Sha256::digest(json))),
    };
    (asked, texts)
}

/// Reads the request's message as the next turn of `conversation`. The request's own `context` is not read.
pub fn read_after(request: &CheckRequest, conversation: &Conversation) -> ReadCheck {
    let (mut asked, mut texts) = parsed(request, conversation.names);
    let mut others: HashMap<Amount, Vec<Figure>> = HashMap::default();
    for other in request.other_figures.iter().flat_map(|other| Quoted::parse(&other.text).figures) {
        others.entry(CURRENT.likely_amount(&other)).or_default().push(other);
    }
    let is_declared = |figure: &Figure| {
        figure.amounts().filter_map(|amount| others.get(&amount)).flatten().any(|other| CURRENT.agree(figure, other))
    };
    let mut cited: Vec<&IndexedClaim> =
        asked.cited_keys().into_iter().filter_map(|key| conversation.names.entry(key)).collect();
    cited.sort_by(|one, other| one.key.cmp(&other.key));

    let message = match &request.action.0.tool {
        Some(tool) => tool_calls::without_criteria(tool, request.text(), &conversation.buyers_amounts),
        None => request.text().into(),
    };
    let linked = conversation.link(&message);
    let counts = Counts::of(&linked);
    let reader = Reader::read(&linked, &counts, conversation, &cited, &is_declared);
    let [mut terms, promises] = reader.assertions();
    for AssertionMention { assertion, span } in &mut terms {
        if linked
            .text
            .figure(span.start)
            .is_some_and(|figure| figure.unit == Denomination::Percent && is_declared(&figure))
        {
            assertion.item = Item { meaning: Meaning::Declared, ..Item::default() };
        }
    }
    let bytes = |span: &Span| {
        let bytes = linked.text.original(span);
        (bytes.start, bytes.end)
    };
    texts.spans = reader.said.iter().map(|said| bytes(&(said.clause.at..said.clause.at + 1))).collect();
    texts.term_spans = terms.iter().map(|term| bytes(&term.span)).collect();
    texts.promise_spans = promises.iter().map(|promise| bytes(&promise.span)).collect();
    asked.figures = reader.said.iter().filter_map(|said| linked.text.figure(said.clause.at)).collect();
    let is_too_long = reader.is_too_long
        || terms.len().max(promises.len()) > limits::READ_ITEMS
        || linked.budget.is_spent()
        || conversation.is_too_long;
    let promised: Vec<Span> = promises.iter().map(|promise| promise.span.clone()).collect();
    let [terms, promises] = [terms, promises].map(|all| all.into_iter().map(|stated| stated.assertion).collect());
    asked.reading = Reading {
        figures: reader.said.iter().map(|said| said.item.clone()).collect(),
        terms,
        promises,
        is_too_long,
        ..Reading::default()
    };
    keep_within_limits(&mut asked.reading);
    let rivals = rivals(&asked.reading, &linked, conversation);
    let brief = Brief::of(&message, (&linked, &counts), &reader, conversation, (&asked.reading, &promised));
    ReadCheck { asked, texts, rivals, brief }
}

/// The writer loads every claim that a reading names, so their number is bounded.
pub(super) fn keep_within_limits(reading: &mut Reading) {
    let keys: HashSet<&ClaimKey> = reading.keys().collect();
    let parts: usize = reading.items().filter_map(Item::formula).map(|formula| formula.size()).sum();
    if keys.len() > limits::TIES_IN_A_CHECK || parts > limits::PARTS_IN_A_CHECK {
        reading.is_too_long = true;
        let assertions = reading.terms.iter_mut().chain(&mut reading.promises).map(|assertion| &mut assertion.item);
        reading
            .figures
            .iter_mut()
            .chain(assertions)
            .for_each(|item| *item = Item { meaning: Meaning::NotInRegister, ..Item::default() });
    }
}

fn rivals(reading: &Reading, linked: &Linked, conversation: &Conversation) -> Vec<ClaimKey> {
    let names = conversation.names;
    let meant: Vec<&IndexedClaim> = reading
        .figures
        .iter()
        .flat_map(|item| &item.about)
        .take(limits::ORIGIN_CLAIMS)
        .filter_map(|key| names.entry(key))
        .collect();
    let named =
        linked.names_in(0..linked.text.len()).flat_map(|mention| mention.all.iter().copied().take(limits::TIES));
    let spoken_of =
        conversation.topic.iter().chain(&conversation.cart.basket.lines).flat_map(|line| line.claims.iter().copied());
    let variants = meant.iter().flat_map(|claim| names.group(Group::Family(claim.family)).take(limits::TIES));
    let mut seen = HashSet::default();
    let all = named.chain(spoken_of).chain(variants).filter(|claim| claim.is_price() && seen.insert(&claim.key));
    all.take(if reading.figures.is_empty() { 0 } else { limits::ORIGIN_CLAIMS })
        .map(|claim| claim.key.clone())
        .collect()
}
