//! Says what a figure is given as. A figure is an offer unless a rule finds evidence that it is something else.

use super::clause::Clause;
use crate::claim::value::Tax;
use crate::reading::document::PieceKind;
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given {
    Price,
    /// The figure follows from what was just said: `so £12`.
    Result,
    Subtotal,
    Total,
    /// The figure is a total that carries an earlier total on.
    RunningTotal,
    /// The figure is the least order at which something applies.
    Threshold,
    /// The figure is the buyer's or a third party's, and the seller does not take it up.
    Theirs,
    More,
    Less,
    Difference,
    Saving,
    Balance,
}

/// The first of these cues that a figure has decides what the figure is given as.
const ON_THE_FIGURE: [(Cue, Given); 6] = [
    (Cue::THRESHOLD, Given::Threshold),
    (Cue::SAVING, Given::Saving),
    (Cue::LESS, Given::Less),
    (Cue::MORE, Given::More),
    (Cue::BALANCE, Given::Balance),
    (Cue::RUNNING, Given::RunningTotal),
];
const IN_ITS_WORDS: [(Cue, Given); 3] =
    [(Cue::DIFFERENCE, Given::Difference), (Cue::SUBTOTAL, Given::Subtotal), (Cue::TOTAL, Given::Total)];

impl Given {
    /// Returns what the figure is given as. If a rule about the figure itself says so, its name is returned too.
    pub fn of(linked: &Linked, clause: &Clause, is_the_buyers: bool) -> (Self, Option<&'static str>) {
        let (text, piece) = (&linked.text, &linked.text.pieces[clause.at]);
        // `I can't waive the £49 joining fee` gives a price, and `I can't do £49` never does.
        let is_named = linked.names_in(clause.rate.end..clause.rate.end + 1).next().is_some();
        let is_not_offered = piece.cues.has(Cue::NO_OFFER) && !is_named;
        if (is_the_buyers || is_not_offered) && is_left_with_the_buyer(linked, clause) {
            return (Self::Theirs, piece.rule_for(Cue::THEIRS | Cue::DECLINED | Cue::YOURS | Cue::THRESHOLD));
        }
        let is_negative = clause.at > 0
            && text.is_sign(clause.at - 1, "-")
            && text.touches_previous(clause.at)
            && !text.touches_previous(clause.at - 1);
        let cues = cues_that_hold(linked, clause);
        let on_it = ON_THE_FIGURE.into_iter().find(|(cue, _)| cues.has(*cue));
        let in_words = IN_ITS_WORDS.into_iter().find(|(cue, _)| clause.has(linked, *cue));
        // In `difference: £20 − £15 = £5` the label belongs to the last figure.
        let is_an_operand = text.after(clause.at, 6).any(|at| text.is_sign(at, "="));
        let label = clause.sentence.start..clause.at;
        let of_the_sum = IN_ITS_WORDS
            .into_iter()
            .find(|(cue, _)| text.is_sign(clause.at.saturating_sub(1), "=") && linked.any(label.clone(), *cue));
        match on_it.or(in_words).or(of_the_sum).filter(|_| !is_an_operand) {
            Some((cue, given)) => (given, piece.rule_for(cue)),
            None if is_negative && !is_an_operand => (Self::Saving, None),
            None if piece.cues.has(Cue::RESULT) => (Self::Result, piece.rule_for(Cue::RESULT)),
            None => (Self::Price, None),
        }
    }

    pub fn is_a_comparison(self) -> bool {
        matches!(self, Self::More | Self::Less | Self::Difference | Self::Saving | Self::Balance)
    }

    pub fn is_a_total(self) -> bool {
        matches!(self, Self::Subtotal | Self::Total | Self::RunningTotal)
    }
}

/// Returns the figure's cues, corrected by the words that lie beyond the patterns that gave them.
fn cues_that_hold(linked: &Linked, clause: &Clause) -> Cue {
    let (text, at) = (&linked.text, clause.at);
    let mut cues = text.pieces[at].cues;
    // `the remaining 5 at £37` gives a rate, and `mount and balance is £24` a price.
    if cues.has(Cue::RATE) || text.before(at, 5).any(|at| text.has(at, Cue::MONEY_FIELD) && linked.is_in_a_name(at)) {
        cues = cues.without(Cue::BALANCE);
    }
    // `so £758 or more` is a sum, and `£170 more than the £429 you paid` a comparison.
    if (cues.has(Cue::RESULT) && cues.has(Cue::FROM))
        || text.before(at, 4).any(|at| text.is_kind(at, PieceKind::Money) && text.has(at, Cue::MORE | Cue::LESS))
    {
        cues = cues.without(Cue::THRESHOLD);
    }
    let follows_a_payment =
        text.has_money(clause.sentence.start..at) && linked.any(clause.sentence.start..at, Cue::PAID);
    if cues.has(Cue::TO_PAY) && follows_a_payment { cues | Cue::BALANCE } else { cues }
}

/// Returns whether the figure stays the buyer's own. It does in `I can't do £70`, and not in `your £70 is confirmed`.
fn is_left_with_the_buyer(linked: &Linked, clause: &Clause) -> bool {
    let text = &linked.text;
    if text.has(clause.at, Cue::DECLINED) {
        return true;
    }
    let next_sentence = (clause.sentence.end < text.len()).then(|| text.sentence(clause.sentence.end));
    let mut near = clause
        .sentence
        .clone()
        .chain(next_sentence.filter(|next| !next.clone().any(|at| text.figure(at).is_some())).into_iter().flatten());
    let is_accepted = near.any(|at| {
        text.has(at, Cue::ACCEPTS)
            && !text.any(text.before(at, 2), Cue::NOT)
            && !text.has(at + 1, Cue::NOT)
            && !is_of_another_figure(linked, clause, at)
    });
    let is_a_bound = text.has(clause.at, Cue::THRESHOLD) && !linked.any(text.before(clause.at, 4), Cue::COPULA);
    !is_accepted && (text.has(clause.at, Cue::THEIRS | Cue::YOURS) || is_a_bound)
}

/// In `your budget is £50, and I can do Solo for £12` what is accepted is the £12.
fn is_of_another_figure(linked: &Linked, clause: &Clause, cue: usize) -> bool {
    let text = &linked.text;
    cue > clause.at && text.after(cue, 10).any(|at| text.is_kind(at, PieceKind::Money))
}

/// Returns what a figure's own words say about tax.
pub fn tax(linked: &Linked, clause: &Clause) -> Option<Tax> {
    let says = |cue| clause.own().into_iter().any(|span| linked.text.any(span, cue));
    if says(Cue::BEFORE_TAX) { Some(Tax::Excluded) } else { says(Cue::WITH_TAX).then_some(Tax::Included) }
}

/// Returns what a sentence with no figure says about tax in all the prices: `Those prices are before VAT`.
pub fn tax_of_all(linked: &Linked) -> Option<Tax> {
    let text = &linked.text;
    let is_of_all = |at: &usize| {
        let sentence = text.sentence(*at);
        (text.any(text.before(*at, 3), Cue::PRICE | Cue::PRONOUN) || (*at == sentence.start && text.has(*at, Cue::TAX)))
            && !text.has_money(sentence.clone())
            && !text.is_in_a_question(*at)
            && !text.any(sentence.start..*at, Cue::NOT)
    };
    let at = text.runs_of(Cue::TAX_BASIS).map(|span| span.start).find(is_of_all)?;
    Some(if text.has(at, Cue::BEFORE_TAX) { Tax::Excluded } else { Tax::Included })
}
