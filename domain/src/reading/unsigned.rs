//! Prices that only the register's names show to be prices: `Starter costs 25 a month`, `SSO is free`, `Pro is R273`.

use super::cues::Cue;
use super::mentions::{Mention, Strength};
use super::names::{Entry, Shape};
use super::text::{Place, within};
use super::ties::{Nearness, Scene};
use super::tokens::Kind;
use super::words::Word;
use super::{Found, number, period, scan, units};
use crate::limits;
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;
use crate::types::numeral::Readings;

impl Scene<'_> {
    /// Adds those that have no currency, and settles those whose currency is in doubt.
    pub fn complete(&self, figures: &mut Vec<Found>, infers: bool) {
        for found in figures.iter_mut().filter(|found| found.figure.is_money()).take(limits::TIED_FIGURES) {
            self.settle_currency(found, infers);
        }
        // With citations only a clear contradiction counts, and that takes a name.
        if !infers && self.mentions.iter().all(|mention| mention.strength == Strength::Hint) {
            return;
        }
        let (text, mut added, mut tried, mut at) = (self.text, Vec::new(), 0, 0);
        while at < text.len() && tried < limits::TIED_FIGURES {
            let is_new = |(place, _): &(Place, _)| {
                within(figures, place, |found| &found.tokens).is_empty()
                    && !self.mentions_in(place).iter().any(|mention| mention.is_sure())
            };
            let is_figure =
                text.is_kind(at, Kind::Numeral) && !within(figures, &(at..at + 1), |found| &found.tokens).is_empty();
            let unsigned = if is_figure { None } else { self.bare_price(at).or_else(|| self.free(at)) };
            let Some((place, figure)) = unsigned.filter(is_new) else {
                at += 1;
                continue;
            };
            (at, tried) = (place.end, tried + 1);
            let is_free = !text.is_kind(place.start, Kind::Numeral);
            let anchors = [place.clone()];
            let clause = self.clause(&anchors, 0);
            let subject = self.tie(&anchors, 0, &clause, &Entry::is_price, &[]);
            let is_worded_so = text.any(text.before(place.start, 4), Cue::PRICE) || self.is_under_price(place.start);
            let counts = match subject.nearness {
                Nearness::Tight if !is_free => true,
                _ if is_free => self.is_said_to_be_free(&clause.lead, &place),
                _ => is_worded_so && subject.nearness > Nearness::Nowhere,
            };
            // `Shipping is free` may rest on a policy, which is left to the wording.
            let has_a_policy = || {
                let is_a_policy =
                    |claim: &Entry| claim.shape == Shape::Wording || claim.options.contains(&Word::of("free"));
                let mut named = self.mentions_in(&clause.place()).iter().filter(|mention| {
                    mention.strength > Strength::Hint
                        && !mention.place.clone().all(|at| place.contains(&at) || text.is(at, "included"))
                });
                named.any(|mention| !self.claims_of(mention, &is_a_policy).is_empty())
            };
            if counts && !(is_free && has_a_policy()) {
                added.push(Found { figure, span: text.original(&place), tokens: place, codes: "" });
            }
        }
        if !added.is_empty() {
            figures.extend(added);
            figures.sort_by_key(|found| found.tokens.start);
        }
    }

    fn settle_currency(&self, found: &mut Found, infers: bool) {
        let (text, figure) = (self.text, &mut found.figure);
        if figure.doubtful {
            let may_mean =
                |currency: &Currency| CURRENT.admits(figure.unit, *currency) || found.codes.contains(currency.code());
            let used = self.names.currencies().find(may_mean);
            let is_of_a_subject = || {
                let name = self.mentions_in(&text.before(found.tokens.start, 6)).last();
                let is_linked = |mention: &&Mention| {
                    mention.is_sure() && mention.place.end < found.tokens.start && self.is_tight(mention, &found.tokens)
                };
                name.filter(is_linked).is_some()
                    && !scan::counts_things(&text.tokens, found.tokens.end)
                    && !text.is_kind(found.tokens.start, Kind::Numeral)
            };
            figure.doubtful = !(infers && (used.is_some() || is_of_a_subject()));
        }
        if !found.codes.is_empty() && !self.names.currencies().any(|currency| CURRENT.admits(figure.unit, currency)) {
            figure.unit = self
                .names
                .currencies()
                .find(|currency| found.codes.contains(currency.code()))
                .map_or(figure.unit, Denomination::One);
        }
        // `$49 a month in Canadian dollars`.
        let is_shared = figure.unit.currency().is_none();
        let named = text
            .after(found.tokens.end, if is_shared { 8 } else { 0 })
            .take_while(|at| !text.is(*at, ". ; or ( not"))
            .filter(|at| text.is(*at, "in"));
        let named = named.filter_map(|at| units::starting(&text.tokens[at + 1..])?.0.denomination.currency()).next();
        if let Some(currency) = named.filter(|currency| CURRENT.admits(figure.unit, *currency)) {
            figure.unit = Denomination::One(currency);
        }
    }

    fn is_under_price(&self, at: usize) -> bool {
        let block = self.block_at(at);
        block.place.start == at
            && self.layout.column_head(block).is_some_and(|head| self.text.any(head.place.clone(), Cue::PRICE))
    }

    fn bare_price(&self, at: usize) -> Option<(Place, Figure)> {
        let text = self.text;
        if !text.is_kind(at, Kind::Numeral) || (text.tokens[at].touches_previous() && !text.is(at - 1, ": ( |")) {
            return None;
        }
        let number = number::starting(&text.tokens[at..], false)?;
        let end = at + number.length;
        let per = period::after(&text.tokens[end..]);
        let link = text
            .before(at, 5)
            .rev()
            .find(|at| !text.is(*at, "only just now currently still is are be will would of at : \""));
        let is_linked = link.is_none_or(|link| link + 1 < at);
        // `price in GBP: 25`.
        let link = link.map(|link| {
            if link > 1 && text.is(link - 1, "in") && units::starting(&text.tokens[link..]).is_some() {
                link - 2
            } else {
                link
            }
        });
        let is_priced =
            link.is_some_and(|link| text.has(link, Cue::PRICE) && !text.is(link, "rate")) || self.is_under_price(at);
        let goes_on =
            text.tokens.get(end).is_some_and(|next| next.touches_previous()) && !text.is(end, ". , ; ! ) / | }");
        let is_a_range_or_date = text.is(end, "- to") || (text.is(end, "/") && text.is_kind(end + 1, Kind::Numeral));
        let is_alone = !(goes_on || is_a_range_or_date || scan::counts_things(&text.tokens, end));
        let is_for_each = per.is_some() || text.is(end, "each");
        (is_alone && (is_priced || (is_linked && (is_for_each || number.price_like))))
            .then(|| (at..end, Figure { per, ..Figure::new(number.readings, Denomination::Bare) }))
    }

    /// Not `feel free`, `gluten-free`, `a free trial`, `free for 14 days` or `free over £50`.
    fn free(&self, at: usize) -> Option<(Place, Figure)> {
        let text = self.text;
        let first = text.tokens[at].text.as_bytes()[0].to_ascii_lowercase();
        let length = match first {
            b'f' | b'c' | b'g' | b'k' if text.is(at, "free complimentary gratis kostenlos") => 1,
            b'n' if text.is(at, "no") && text.is(at + 1, "cost charge") => 2,
            b'n' if text.is(at, "no") && text.is(at + 1, "extra additional") && text.is(at + 2, "cost charge") => 3,
            _ => return None,
        };
        let (end, block) = (at + length, self.block_at(at).place.clone());
        let sentence = block.start.max(at.saturating_sub(20))..block.end.min(end + 20);
        let names_next = self
            .mentions_in(&text.after(end, 1))
            .iter()
            .any(|mention| mention.strength > Strength::Hint && mention.names[0].claims[0].is_price());
        let describes_a_thing =
            text.runs_on(end) && text.is_kind(end, Kind::Word) && !text.has(end, Cue::FILLER) && !names_next;
        let is_qualified = text.says(sentence.clone(), "try trial if when unless over above until first after ?")
            || text.is(end, "to from -")
            || (text.is(end, "of") && !text.is(end + 1, "charge"))
            || (text.is(end, "for on with")
                && text
                    .after(end + 1, 2)
                    .any(|at| text.is_kind(at, Kind::Numeral) || text.is(at, "orders month year")));
        let is_denied = text.any(text.before(at, 3), Cue::NEGATION)
            || text
                .before(at, 1)
                .any(|before| text.is(before, "feel") || (text.is(before, "-") && text.tokens[at].touches_previous()));
        (!describes_a_thing && !is_qualified && !is_denied)
            .then(|| (at..end, Figure::new(Readings::exactly(Amount::ZERO), Denomination::Bare)))
    }

    /// `SSO is included free`, `free onboarding`, `no charge for SSO`.
    fn is_said_to_be_free(&self, lead: &Place, free: &Place) -> bool {
        let text = self.text;
        let is_a_price = |mention: &&Mention| {
            (mention.is_sure() || mention.could_be_sure())
                && mention.names[0].claims.iter().any(|claim| claim.is_price())
        };
        let is_link = |at: usize| text.has(at, Cue::LINK) || text.is(at, "included comes completely totally entirely");
        let is_given = |name: &Mention| text.says(text.before(name.place.start, 3), "throw include add get give");
        let is_its_subject = |name: &Mention| {
            (name.place.end..free.start).all(is_link) && (self.leads_its_clause(name) || is_given(name))
        };
        let next = text.after(free.end, 3).find(|at| !(free.len() > 1 && text.is(*at, "for the")));
        self.mentions_in(lead)
            .iter()
            .rfind(|name| is_a_price(name) && !name.place.clone().all(is_link))
            .is_some_and(is_its_subject)
            || next.is_some_and(|at| {
                self.mentions_in(&(at..at + 1)).iter().any(|mention| is_a_price(&mention) && mention.is_sure())
            })
    }
}
