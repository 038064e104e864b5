//! What the words around a figure offer to work with.

use std::sync::Arc;

use crate::reading::cues::Cue;
use crate::reading::mentions::{Mention, Strength};
use crate::reading::names::{Entry, Shape};
use crate::reading::quantities::Quantity;
use crate::reading::sizes::Size;
use crate::reading::terms::FoundTerm;
use crate::reading::text::{Place, within};
use crate::reading::ties::{Clause, Scene};
use crate::records::ties::Says;
use crate::types::amount::Amount;

const MOST: usize = 6;
const MARGINAL: &str = "next extra additional add adding added another further remaining rest other then after beyond above over overage past included more onward onwards";

/// How near to a figure a size stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Clause,
    /// Or its row, its column's head or its heading.
    Sentence,
    /// A sentence with no figure of its own.
    Message,
    Buyer,
    Elsewhere,
}

/// All that a message has besides its figures.
pub struct Numbers<'a> {
    pub counts: &'a [Quantity],
    pub sizes: &'a [Size],
    pub terms: &'a [FoundTerm],
    pub figures: &'a [Place],
}

#[derive(Default)]
pub struct Surroundings {
    /// In its sentence or row, and in the rest of the message. The nearest are first.
    pub near: Vec<Quantity>,
    pub far: Vec<Quantity>,
    /// Each thing that its sentence names, with how many.
    pub parts: Vec<(Option<Amount>, Vec<Arc<Entry>>)>,
    /// Each percentage claim, with the amount that the message gives it.
    pub rates: Vec<(Arc<Entry>, Option<Amount>)>,
    /// How many its own clause says that it is for.
    pub ordered: Option<Amount>,
    pub is_for_one: bool,
    pub is_before_tax: bool,
    pub is_shared: bool,
    pub says_year: bool,
    pub sizes: Vec<(Scope, Size)>,
    /// Its sentence speaks of units that are added to others: `extra`, `the next 10`, `beyond`.
    pub is_marginal: bool,
    /// It is what the buyer would pay otherwise: `instead of £5,340`.
    pub is_contrast: bool,
    pub follows_a_figure: bool,
    /// The number claims that say how many units are included.
    pub allowances: Vec<Arc<Entry>>,
}

impl Scene<'_> {
    /// `each`, `per seat`.
    pub fn is_for_one(&self, clause: &Clause) -> bool {
        let text = self.text;
        let is_a_unit = |at: usize| {
            text.is(at, "per / a")
                && text.is(at + 1, "seat user unit item licence license room ticket person guest head member agent")
        };
        text.says(text.after(clause.anchor.end, 3), "each apiece") || text.after(clause.anchor.end, 4).any(is_a_unit)
    }

    pub fn surroundings_of(&self, clause: &Clause, claims: &[Arc<Entry>], numbers: &Numbers) -> Surroundings {
        let Numbers { counts, terms, .. } = *numbers;
        let (text, block) = (self.text, self.block_at(clause.anchor.start));
        let line = &self.layout.lines[block.line];
        let sentence = if line.header.is_some() { self.layout.place_of(line) } else { block.place.clone() };
        let sentence =
            sentence.start.max(clause.anchor.start.saturating_sub(100))..sentence.end.min(clause.anchor.end + 100);
        let mut counts = counts.to_vec();
        counts.sort_by_key(|count| count.at.abs_diff(clause.anchor.start));
        let (near, far): (Vec<_>, Vec<_>) =
            counts.into_iter().take(MOST).partition(|count| sentence.contains(&count.at));
        let named =
            || self.mentions_in(&sentence).iter().filter(|mention| mention.strength > Strength::Hint).take(MOST);

        let part = |mention: &Mention| {
            let mut claims = self.claims_of(mention, &|claim| claim.is_price() && !claim.is_discount);
            self.narrow_by(&mut claims, &sentence, &[], false);
            let count = near
                .iter()
                .filter(|count| count.out_of.is_none() && count.at < mention.place.start)
                .max_by_key(|count| count.at);
            (1..=MOST).contains(&claims.len()).then(|| (count.map(|count| count.amount), claims))
        };
        let mut stated: Vec<&FoundTerm> =
            terms.iter().filter(|found| matches!(found.term.says, Says::Percent { .. })).collect();
        stated.sort_by_key(|found| found.place.start.abs_diff(clause.anchor.start));
        let stated = stated
            .into_iter()
            .take(3)
            .flat_map(|found| found.claims.iter().map(|claim| (claim.clone(), found.term.says.amount())));
        let only_named = named()
            .flat_map(|mention| self.claims_of(mention, &Entry::adjusts_prices))
            .filter(|claim| !stated.clone().any(|(given, _)| given.key == claim.key))
            .map(|claim| (claim, None));
        let is_marginal = text.says(sentence.clone(), MARGINAL);
        Surroundings {
            is_marginal,
            sizes: self.sizes_around(clause, &sentence, numbers),
            is_contrast: text.says(
                text.before(clause.anchor.start, 8),
                "instead rather than versus vs compared list normally usually usual standard otherwise without",
            ) || text.says(text.before(clause.anchor.start, 1), "from")
                || text.says(text.after(clause.anchor.end, 6), "list without"),
            follows_a_figure: numbers.figures.first().is_some_and(|first| *first != clause.anchor),
            allowances: if is_marginal { self.allowances(claims, terms) } else { Vec::new() },
            is_for_one: self.is_for_one(clause),
            is_before_tax: text.after(clause.anchor.end, 7).any(|at| {
                text.is(at, "plus + excluding excl ex before zzgl") && text.any(text.after(at + 1, 4), Cue::TAX)
            }),
            ordered: near
                .iter()
                .filter(|count| count.is_ordered && clause.place().contains(&count.at))
                .map(|count| count.amount)
                .next(),
            is_shared: text.says(text.after(clause.anchor.end, 2), "person head guest")
                || text.says(sentence.clone(), "split instalments installments payments"),
            says_year: text.says(sentence.clone(), "year annual annually yearly")
                || self
                    .layout
                    .column_head(block)
                    .is_some_and(|head| text.says(head.place.clone(), "year annual annually yearly")),
            parts: named().filter_map(part).collect(),
            rates: stated
                .clone()
                .chain(only_named)
                .filter(|(claim, _)| claim.adjusts_prices())
                .take(2 * MOST)
                .collect(),
            near,
            far,
        }
    }

    fn sizes_around(&self, clause: &Clause, sentence: &Place, numbers: &Numbers) -> Vec<(Scope, Size)> {
        let (layout, block) = (self.layout, self.block_at(clause.anchor.start));
        let heading = layout.lines[block.line].parent.map(|parent| layout.place_of(&layout.lines[parent]));
        let is_above = |at: &usize| {
            layout.column_head(block).is_some_and(|head| head.place.contains(at))
                || heading.as_ref().is_some_and(|heading| heading.contains(at))
        };
        let scope = |size: &Size| match &size.at {
            at if clause.place().contains(at) => Scope::Clause,
            at if sentence.contains(at) => Scope::Sentence,
            at if layout.lines[block.line].header.is_some() && is_above(at) => Scope::Sentence,
            at if is_above(at)
                || (layout.lines[self.block_at(*at).line].header.is_none()
                    && within(numbers.figures, &self.block_at(*at).place, |figure| figure).is_empty()) =>
            {
                Scope::Message
            }
            _ => Scope::Elsewhere,
        };
        let mut sizes = numbers.sizes.to_vec();
        sizes.sort_by_key(|size| size.at.abs_diff(clause.anchor.start));
        sizes.iter().take(2 * MOST).map(|size| (scope(size), *size)).collect()
    }

    /// The limits that the message states, and those of what the figure is about.
    fn allowances(&self, claims: &[Arc<Entry>], terms: &[FoundTerm]) -> Vec<Arc<Entry>> {
        let of_subject = claims
            .iter()
            .take(2)
            .filter_map(|claim| claim.subject)
            .flat_map(|subject| self.names.called(subject).iter().take(4 * MOST));
        let stated = terms.iter().take(MOST).flat_map(|found| found.claims.iter().take(2));
        stated
            .chain(of_subject)
            .filter(|claim| matches!(claim.shape, Shape::Number { .. }))
            .take(MOST)
            .cloned()
            .collect()
    }
}
