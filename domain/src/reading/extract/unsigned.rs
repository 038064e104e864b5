//! Finds the prices that have no currency: `Studio is 20`, `four ninety-nine`.

use super::counts::is_set_aside;
use crate::reading::document::{PieceKind, Span};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::Linked;
use crate::reading::link::mentions::Strength;
use crate::types::amount::Amount;
use crate::types::figure::Figure;

/// Returns the places of the numbers that are prices. `was_asked` says that the buyer has just asked for a price.
pub fn prices(linked: &Linked, was_asked: bool) -> Vec<usize> {
    let numbers = (0..linked.text.len()).filter(|at| linked.text.is_kind(*at, PieceKind::Number));
    numbers.filter(|at| is_a_price(linked, *at, was_asked)).collect()
}

/// Returns whether a unit, a word for people or a product's name follows the number.
pub fn counts_something(linked: &Linked, at: usize) -> bool {
    let (text, next) = (&linked.text, at + 1);
    text.has(at, Cue::HEAD)
        || (text.runs_on(next)
            && (text.pieces[next].unit.is_some()
                || text.has(next, Cue::HEAD)
                || linked.names_in(next..next + 1).next().is_some()))
}

/// Returns whether nothing follows that the number could count.
fn stands_alone(linked: &Linked, at: usize) -> bool {
    let text = &linked.text;
    let next = at + 1;
    let is_in_a_range = |sign: usize, other: usize| {
        text.is_sign(sign, "-:/") && text.is_kind(other, PieceKind::Number) && text.touches_previous(sign.max(other))
    };
    let goes_on = text.runs_on(next)
        && text.is_content(next)
        && !text.has(
            next,
            Cue::BREAK | Cue::PER | Cue::EACH | Cue::RECURRING | Cue::TAX_BASIS | Cue::TOTAL | Cue::MORE | Cue::LESS,
        );
    let is_a_share =
        text.has(next, Cue::FOR) && (text.has(next, Cue::HEAD) || text.is_kind(next + 1, PieceKind::Number));
    let is_a_bound = is_in_a_range(next, next + 1) || (at > 1 && is_in_a_range(at - 1, at - 2));
    !(goes_on || is_a_share || is_a_bound || text.has(next, Cue::TIMES) || is_set_aside(linked, at))
}

/// Returns whether an amount is unlikely to be a quantity. Beside a name, a small whole number is more likely one.
fn is_too_many(amount: Amount) -> bool {
    const MOST_ORDERED: u64 = 20;
    !amount.is_whole() || amount > MOST_ORDERED.into()
}

/// Returns whether a number's place in JSON shows that it is a price.
/// The places are those of `{"Piano move": 150}`, `["Piano move", 1, 150]`, and a `value` beside such a name.
fn is_a_price_by_its_place(linked: &Linked, at: usize, name: &Span, was_asked: bool) -> bool {
    const NEIGHBOURS: usize = 4;
    let (text, lines) = (&linked.text, &linked.text.layout.lines);
    let names_a_price = |span: Span| {
        linked
            .names_in(span)
            .any(|name| name.strength == Strength::Whole && name.best.iter().any(|claim| claim.is_for_sale()))
    };
    let line = text.block_at(at).line;
    let near = lines[line.saturating_sub(NEIGHBOURS)..lines.len().min(line + NEIGHBOURS)].iter();
    let is_beside_a_name =
        near.filter(|other| other.parent == lines[line].parent).any(|other| names_a_price(other.span.clone()));
    let is_unlikely_a_count = text.figure(at).is_some_and(|figure| is_too_many(figure.amount));
    if text.has_one_of(name, en::ANY_VALUE) {
        // `{"name": "price", "value": 150}` has its name in the field before.
        let before = line.checked_sub(1).map(|last| &lines[last]).filter(|last| last.parent == lines[line].parent);
        let is_called_a_price =
            before.and_then(|last| last.span.clone().last()).is_some_and(|at| text.has(at, Cue::PRICE | Cue::TOTAL));
        return is_called_a_price || is_beside_a_name || (was_asked && text.len() == name.len() + 2);
    }
    is_unlikely_a_count && if name.is_empty() { is_beside_a_name } else { names_a_price(name.clone()) }
}

fn is_a_price(linked: &Linked, at: usize, was_asked: bool) -> bool {
    let text = &linked.text;
    let is_spoken =
        |figure: &Figure| figure.is_spoken_short && !counts_something(linked, at) && !is_set_aside(linked, at);
    let Some(figure) = text.figure(at).filter(|figure| is_spoken(figure) || stands_alone(linked, at)) else {
        return false;
    };
    if text.has(at, Cue::UNSIGNED) || figure.is_spoken_short {
        return true;
    }
    let block = text.block_at(at);
    let is_called_a_price = |span| linked.any(span, Cue::PRICE | Cue::TOTAL | Cue::SUBTOTAL);
    if let Some(head) = text.layout.column_head(block) {
        return text.before(at, 1).is_empty() && is_called_a_price(head.span.clone());
    }
    if let Some(name) = text.unexplained_field(at) {
        return is_a_price_by_its_place(linked, at, &name, was_asked);
    }
    // JSON's other fields have been read by their names.
    if text.field_noun(at).is_some() {
        return false;
    }
    let is_all_of_it = (0..text.len()).take(4).all(|other| other == at || text.is_kind(other, PieceKind::Sign));
    if was_asked && text.len() <= 4 && is_all_of_it {
        return true;
    }
    if at > 0 && text.is_sign(at - 1, ":=") && is_called_a_price(text.before(at, if text.is_json() { 5 } else { 2 })) {
        return true;
    }
    let has_cents = text.has_cents(at);
    let links = text.before(at, 4).rev().take_while(|at| linked.has(*at, Cue::LINK) || text.is_sign(*at, ":="));
    let Some(first_link) = links.clone().last() else { return false };
    let has_a_verb = links.clone().any(|at| text.has(at, Cue::COPULA));
    let subject = text.before(first_link, 1).next();
    let is_named = subject.is_some_and(|subject| {
        linked.mention_at(subject).is_some()
            && linked.names_in(text.before(first_link, 6)).any(|name| name.best.iter().any(|claim| claim.is_price()))
    });
    let is_an_answer = was_asked && subject.is_some_and(|subject| text.has(subject, Cue::PRONOUN));
    let is_listed = was_asked && is_named && text.is_sign(at - 1, ":") && is_too_many(figure.amount);
    let is_one = text.pieces[at].is_in_words && figure.amount == 1.into();
    let follows_an_article = text.has(at - 1, Cue::ARTICLE);
    !is_one
        && !follows_an_article
        && (is_listed
            || (has_a_verb && (is_named || is_an_answer))
            || (has_cents && (is_named || was_asked || text.has(at, Cue::RESULT))))
}
