//! Says what a model may make of a figure. Its answer is untrusted, so each freedom needs evidence in the words.

use super::Reader;
use super::subject::SubjectOrigin;
use crate::claim::value::Tax;
use crate::limits;
use crate::reading::classify::given::{self, Given};
use crate::reading::figure_mention::FigureMention;
use crate::reading::lang::cues::Cue;
use crate::reading::order::things::things_in;
use crate::records::ties::When;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::Unit;
use crate::types::names::ClaimKey;

const ADJUSTS: Cue = Cue::TAX.or(Cue::DISCOUNT).or(Cue::DEPOSIT).or(Cue::SURCHARGE).or(Cue::REFUND);

#[derive(Default)]
pub struct Leeway {
    /// This is the figure's amount, if the buyer gave that amount and the words could leave it as theirs.
    pub buyers: Option<Amount>,
    /// The figure is worded as a difference, a saving or a balance.
    pub is_compared: bool,
    /// The figure follows another and is not plainly a thing's price, so it may be worked out from the others.
    pub may_be_a_step: bool,
    pub is_before_tax: bool,
    /// The figure may be only a part of a price, as when its words speak of a tax, a discount, a deposit or a
    /// surcharge.
    pub may_be_a_part: bool,
    /// The figure says by how much something is over, so the buyer's own sum may be what is taken away.
    pub is_an_excess: bool,
    /// The figure may be a starting price, because something hedges it or its language is not known.
    pub may_be_from: bool,
    pub is_prorated: bool,
    pub is_zero: bool,
    /// The figure is given for this period.
    pub period: Option<Unit>,
    /// The figure is given for each of several, or for a period.
    pub is_shared_out: bool,
    /// The figure offers something that has a claim, or accepts the buyer's figure, so no record can back it.
    pub is_an_offer: bool,
    /// The figure stands straight after the exact name of one of these claims.
    pub named: Vec<ClaimKey>,
    pub when: Option<When>,
}

impl Leeway {
    pub fn widest(&self) -> Self {
        Self {
            is_compared: true,
            is_shared_out: true,
            is_before_tax: true,
            may_be_a_part: true,
            is_an_excess: true,
            may_be_a_step: true,
            period: self.period,
            when: self.when,
            ..Self::default()
        }
    }
}

impl Reader<'_, '_> {
    /// `is_stated` says whether an earlier turn has a number, since a buyer often gives a sum with no currency sign.
    pub fn leeway(&self, said: &FigureMention, is_stated: impl Fn(&Amount) -> bool) -> Leeway {
        let (linked, text, clause) = (self.linked, &self.linked.text, &said.clause);
        let is_a_price = self.is_plainly_a_price(clause, said.given);
        let is_accepted = text.any(clause.sentence.clone(), Cue::ACCEPTS | Cue::YES);
        let lead = self.phrase_at(clause.at).start..clause.at;
        let is_set_apart = linked.any(lead, Cue::NOT | Cue::ELSEWHERE | Cue::THAN | Cue::HEDGE) && !is_accepted;
        let amount = text.figure(clause.at).map(|figure| CURRENT.likely_amount(&figure));
        let buyers = amount.filter(|amount| self.past.buyers_amounts.contains(amount) || is_stated(amount));
        let is_foreign = !text.any(clause.sentence.clone(), Cue::FILLER);
        let mut things = if is_a_price || is_foreign { self.own_things(clause) } else { Vec::new() };
        things.retain(|thing| is_a_price || text.before(clause.at, 3).contains(&(thing.span.end - 1)));
        let may_be_a_step = !is_a_price && text.has_money(0..clause.at);
        let is_one_of_several = may_be_a_step || (!is_a_price && text.has_money(clause.at + 1..clause.sentence.end));
        let names_an_adjustment = self.question().is_some_and(|(asked, span)| !is_a_price && asked.any(span, ADJUSTS))
            || !self.marks_in(&clause.sentence).is_empty()
            || linked.any(clause.sentence.clone(), ADJUSTS);
        let is_prorated = linked.any(0..clause.sentence.end, Cue::PRORATED);
        let is_compared = said.given.is_a_comparison();
        let named = match &things[..] {
            [only] if only.is_exact => only.all.iter().take(limits::VARIANTS).map(|claim| claim.key.clone()).collect(),
            _ => Vec::new(),
        };
        let has_a_record = said.formula().is_some_and(|formula| formula.uses_a_record());
        let is_of_claims = !has_a_record && {
            let subject = self.subject(clause);
            subject.source != SubjectOrigin::Unknown && subject.lines.iter().any(|line| !line.claims.is_empty())
        };
        let asks_of_their_own = self.question().is_some_and(|(asked, span)| asked.any(span, Cue::OWN));
        let is_shopping = self.question().is_none_or(|(asked, span)| {
            things_in(asked, span).iter().any(|thing| thing.is_core && thing.is_for_sale())
        });
        let is_worded_as_an_offer = !has_a_record && linked.any(clause.near.start..clause.at, Cue::OFFERED);
        let is_offered = !asks_of_their_own && (is_shopping || !named.is_empty());
        Leeway {
            buyers: buyers.filter(|_| said.given == Given::Theirs || (is_set_apart && !is_a_price)),
            is_compared,
            may_be_a_step,
            may_be_a_part: names_an_adjustment || is_compared || (is_one_of_several && !said.given.is_a_total()),
            is_an_excess: matches!(said.given, Given::More | Given::Difference)
                || text.any(text.after(clause.at, 3), Cue::BOUND | Cue::MORE | Cue::THAN),
            may_be_from: is_foreign
                || self.said.iter().chain(&self.past.said).any(|said| said.item.is_from)
                || linked.any(clause.sentence.clone(), Cue::HEDGE | Cue::MINIMUM | Cue::LOWEST),
            is_zero: amount == Some(Amount::ZERO),
            is_before_tax: given::tax(linked, clause) == Some(Tax::Excluded),
            period: clause.rate.time.map(|time| time.unit),
            is_shared_out: clause.rate.is_each
                || clause.rate.time.is_some()
                || clause.has(linked, Cue::EACH)
                || text.has(clause.at, Cue::RATE)
                || is_prorated,
            is_prorated,
            is_an_offer: (is_accepted && buyers.is_some())
                || ((is_worded_as_an_offer || (is_of_claims && is_offered))
                    && !is_compared
                    && said.given == Given::Price
                    && !self.is_own(clause)),
            named,
            when: said.basis.when,
        }
    }
}
