//! The second look at a refused message, which adds to its reading with the claims at hand.
//! A second look never uses an amount to find backing for a figure.

use std::convert::Infallible;
use std::ops::Range;

use foldhash::HashMap;

use crate::answers::quote::{self, TextLine};
use crate::claim::price::Price;
use crate::claim::state::ResolvedClaim;
use crate::reading::check::ReadCheck;
use crate::records::check::{Check, CheckText, ParsedCheck};
use crate::records::reading::{Item, Meaning, Role};
use crate::records::verdict::RefusalCode;
use crate::rules::{CURRENT, Facts};
use crate::types::names::ClaimKey;
use crate::types::time::Time;

/// An unclear figure is given at most this many other candidate claims. A claim that has its amount comes first.
const ALTERNATIVES: usize = 4;

/// Returns whether a second look could change the verdict or its wording.
pub fn is_needed(check: &Check) -> bool {
    check
        .verdict
        .refusals
        .iter()
        .any(|refusal| refusal.finding.is_some() || refusal.code == RefusalCode::UnbackedFigure)
        || (check.verdict.quote.is_some() && !check.verdict.allowed)
}

fn judged(asked: &ParsedCheck, texts: &CheckText, claims: &HashMap<&ClaimKey, &ResolvedClaim>, now: Time) -> Check {
    let Ok(facts) = Facts::gather(asked, None, now, |key| Ok::<_, Infallible>(claims.get(key).copied().cloned()));
    let findings = CURRENT.findings(asked, texts, &facts);
    let verdict = CURRENT.judge(asked, &findings, &facts, now);
    Check {
        rules: CURRENT.version,
        asked: asked.clone().into(),
        findings,
        verdict,
        attempt_of: None,
        origins: Vec::new(),
    }
}

/// Judges a message, with a second look if it needs one. `claims` are the claims that the reading and its rivals name.
/// The verdict is as of `now`, and takes no grant into account.
pub fn look(read: ReadCheck, claims: &[ResolvedClaim], now: Time) -> (Check, CheckText) {
    let ReadCheck { mut asked, mut texts, rivals, .. } = read;
    let claims: HashMap<&ClaimKey, &ResolvedClaim> =
        claims.iter().map(|resolved| (&resolved.claim.key, resolved)).collect();
    let first = judged(&asked, &texts, &claims, now);
    if !is_needed(&first) {
        return (first, texts);
    }
    read_quote_lines(&mut asked, &mut texts, &quote::lines_of(&first, now));
    let is_usable = |resolved: &&ResolvedClaim| {
        resolved.claim.exists_for(asked.customer.as_ref())
            && resolved.claim.is_live()
            && CURRENT.snapshot(&resolved.at(now), asked.purpose(), now).is_usable()
    };
    let rivals: Vec<_> = rivals
        .iter()
        .filter_map(|key| claims.get(key).copied())
        .filter(is_usable)
        .map(|resolved| resolved.at(now))
        .collect();
    for index in judged(&asked, &texts, &claims, now).verdict.unbacked() {
        let (figure, item) = (asked.figures[index], &mut asked.reading.figures[index]);
        let others = rivals.iter().map(|rival| &rival.claim).filter(|claim| !item.used_keys().contains(&&claim.key));
        let has_it = |money| {
            Price { money, is_next: false }.tiers().any(|tier| CURRENT.states(&figure, tier.amount, money.currency))
        };
        let (alike, others): (Vec<_>, Vec<_>) = others.partition(|claim| claim.value.price().is_some_and(has_it));
        let alternatives =
            others.into_iter().filter(|_| !item.is_sure && item.role != Role::Total && item.about.len() == 1);
        item.rivals =
            alike.into_iter().take(1).chain(alternatives).take(ALTERNATIVES).map(|claim| claim.key.clone()).collect();
    }
    (judged(&asked, &texts, &claims, now), texts)
}

/// Gives a line of the message the formula of the quote's line that has exactly the same words.
///
/// Those words are the register's, so whatever the reader found among them is dropped. The amount plays no part.
fn read_quote_lines(asked: &mut ParsedCheck, texts: &mut CheckText, lines: &[TextLine]) {
    let text = texts.text().to_owned();
    let (mut start, mut known): (usize, Vec<(Range<usize>, usize)>) = (0, Vec::new());
    let mut unused: Vec<&TextLine> = lines.iter().collect();
    for written in text.split_inclusive('\n').filter(|_| !lines.is_empty()) {
        let line = start + written.len() - written.trim_start().len()..start + written.trim_end().len();
        start += written.len();
        let last = texts.spans.partition_point(|(_, end)| *end <= line.end).checked_sub(1);
        let Some((index, (from, to))) =
            last.map(|last| (last, texts.spans[last])).filter(|(_, (from, _))| *from >= line.start)
        else {
            continue;
        };
        let is_it = |own: &&TextLine| text[line.start..from] == own.before && text[to..line.end] == own.after;
        // Two lines of a quote may have the same words. They are then matched in the quote's order.
        if let Some(own) = unused.iter().position(is_it).map(|place| unused.remove(place)) {
            let about = own.formula.keys().into_iter().cloned().collect();
            let is_from = own.before.trim_end_matches('−').ends_with("from ");
            asked.reading.figures[index] = Item {
                about,
                meaning: Meaning::Formula(own.formula.clone()),
                role: Role::Other,
                is_sure: true,
                is_from,
                ..Item::default()
            };
            known.push((line, from));
        }
    }
    let is_kept = |(from, _): &(usize, usize)| {
        let line = known.get(known.partition_point(|(line, _)| line.end <= *from));
        line.is_none_or(|(line, figure)| !line.contains(from) || figure == from)
    };
    fn keep<T>(all: &mut Vec<T>, spans: &[(usize, usize)], is_kept: impl Fn(&(usize, usize)) -> bool) {
        let mut spans = spans.iter();
        all.retain(|_| spans.next().is_some_and(&is_kept));
    }
    keep(&mut asked.figures, &texts.spans, is_kept);
    keep(&mut asked.reading.figures, &texts.spans, is_kept);
    keep(&mut asked.reading.terms, &texts.term_spans, is_kept);
    keep(&mut asked.reading.promises, &texts.promise_spans, is_kept);
    [&mut texts.spans, &mut texts.term_spans, &mut texts.promise_spans]
        .into_iter()
        .for_each(|spans| spans.retain(is_kept));
}
