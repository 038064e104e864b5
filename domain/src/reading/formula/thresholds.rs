//! Reads a figure that a claim gives in words, and one that says from what order something applies.

use super::subject::{Subject, SubjectOrigin};
use super::{Reader, item_of, keys_of};
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::PieceKind;
use crate::reading::figure_mention::FigureMention;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, NamePart, Shape, Shelf, TextFigure};
use crate::reading::order::things::things_in;
use crate::records::formula::{Formula, Line};
use crate::records::reading::{Item, Role};
use crate::rules::CURRENT;

impl<'n> Reader<'_, 'n> {
    /// Finds the figure in a claim's words that `fits`.
    /// Of several, it takes the one whose neighbouring words are most like the clause's.
    pub fn text_figure(
        &self,
        claim: &IndexedClaim,
        clause: &Clause,
        fits: impl Fn(&TextFigure) -> bool,
    ) -> Option<Formula> {
        let (wording, text) = (claim.wording.as_ref()?, &self.linked.text);
        let near: Vec<_> = (clause.near.start..clause.trail.end)
            .filter(|at| text.is_content(*at))
            .map(|at| text.pieces[at].word)
            .collect();
        let likeness = |figure: &TextFigure| figure.near.iter().filter(|word| near.contains(word)).count();
        let figures = || wording.figures.iter().filter(|figure| fits(figure));
        let most = figures().map(likeness).max()?;
        let in_text = |figure: &TextFigure| Formula::InText {
            key: claim.key.clone(),
            version: wording.version,
            amount: CURRENT.likely_amount(&figure.figure),
        };
        Some(Formula::agreed(
            figures().filter(|figure| likeness(figure) == most).take(limits::TIES).map(in_text).collect(),
        ))
    }

    /// Returns whether a figure in a claim's words is money of the same currency and period as the clause's figure.
    fn is_like(&self, own: &TextFigure, clause: &Clause) -> bool {
        let said = self.linked.text.figure(clause.at);
        own.kind == PieceKind::Money
            && said.is_some_and(|said| {
                CURRENT.overlap(said.unit, own.figure.unit)
                    && said.per.zip(own.figure.per).is_none_or(|(one, other)| one == other)
            })
    }

    /// Returns the least order at which a claim applies, whether it gives that in a field, in words or as its value.
    pub fn threshold_of(&self, claim: &IndexedClaim, clause: &Clause) -> Option<Formula> {
        let is_one = claim.is_price() && claim.is_called_with(Cue::FREE | Cue::MINIMUM);
        let is_money = |figure: &TextFigure| {
            figure.kind == PieceKind::Money
                && (!self.linked.text.is_kind(clause.at, PieceKind::Money) || self.is_like(figure, clause))
        };
        (claim.has_min_order.then(|| Formula::MinOrder(claim.key.clone())))
            .or_else(|| self.text_figure(claim, clause, |figure| figure.is_threshold && is_money(figure)))
            .or_else(|| is_one.then(|| Line::of(claim.key.clone()).into()))
    }

    /// Reads a threshold that is a claim of its own, where the words before the figure are that claim's whole name.
    pub fn named_threshold(&self, clause: &Clause) -> Option<FigureMention<'n>> {
        let text = &self.linked.text;
        let start = (clause.sentence.start..clause.at)
            .rfind(|at| text.is_kind(*at, PieceKind::Money))
            .map_or(clause.sentence.start, |at| at + 1);
        let last = (start..clause.at).rfind(|at| text.is_distinctive(*at))?;
        let evidence = self.linked.evidence([start..clause.at]);
        let is_meant = |claim: &&IndexedClaim| {
            let is_one = claim.is_a_threshold
                || (claim.is_price() && claim.is_called_with(Cue::FREE) && claim.is_called_with(Cue::MINIMUM));
            let mut name = claim.words.iter().filter(|name| name.zone != NamePart::Spare && !name.is_alias());
            is_one
                && claim.has(text.pieces[last].word)
                && name.clone().count() > 2
                && name.all(|name| evidence.contains(&name.word) || (name.is_weak && name.zone != NamePart::Lead))
        };
        let mut with_the_word = self.linked.names.with(Shelf::Prices, text.pieces[last].word).take(limits::TIES);
        let claim = with_the_word.find(is_meant)?;
        Some(FigureMention::new(clause, Given::Threshold, item_of(Line::of(claim.key.clone()).into(), Role::Other)))
    }

    pub fn threshold(&self, clause: &Clause) -> FigureMention<'n> {
        let has_one = |claim: &IndexedClaim, _| self.threshold_of(claim, clause).is_some();
        let claims = self.topic(clause, Shelf::Prices, |_, _| true, has_one).map(|topic| topic.claims);
        let earlier = || {
            self.marks
                .iter()
                .rev()
                .take(limits::TIES)
                .map(|mark| &mark.adjusting)
                .chain(&self.open.adjustments)
                .flat_map(|each| each.claims.clone())
                .chain(self.cited.iter().copied())
        };
        let claims =
            claims.unwrap_or_else(|| earlier().filter(|claim| self.threshold_of(claim, clause).is_some()).collect());
        let formulas: Vec<Formula> =
            claims.iter().take(limits::TIES).filter_map(|claim| self.threshold_of(claim, clause)).collect();
        let item = if formulas.is_empty() {
            Item { role: Role::Other, ..Item::default() }
        } else {
            item_of(Formula::agreed(formulas), Role::Other)
        };
        FigureMention::new(clause, Given::Threshold, item)
    }

    /// Reads a figure that is about a text claim, or that is a part of a price's statement: `per £1,000 of value`.
    pub fn in_a_text(&self, clause: &Clause, subject: &Subject<'n>) -> Option<FigureMention<'n>> {
        let fits = |figure: &TextFigure| !figure.is_threshold && self.is_like(figure, clause);
        let text = &self.linked.text;
        let mut claims: Vec<&IndexedClaim> = match subject.source {
            _ if clause.at > 0 && text.has(clause.at - 1, Cue::PER) && !text.has(clause.at - 1, Cue::ARTICLE) => {
                subject.lines.iter().flat_map(|line| line.claims.clone()).collect()
            }
            SubjectOrigin::Own if !subject.lines.is_empty() => return None,
            _ => {
                let named = things_in(self.linked, clause.lead.start..clause.trail.end)
                    .into_iter()
                    .filter(|thing| !thing.is_refused)
                    .flat_map(|thing| thing.claims);
                let cited = self.cited.iter().copied().filter(|_| subject.lines.is_empty());
                let asked =
                    self.question().filter(|_| subject.lines.is_empty()).into_iter().flat_map(|(asked, span)| {
                        asked.names_in(span).flat_map(|name| name.best.iter().copied()).collect::<Vec<_>>()
                    });
                named.chain(cited).chain(asked).filter(|claim| claim.shape == Shape::Text).take(limits::TIES).collect()
            }
        };
        self.narrow_by(&mut claims, clause.own());
        let formulas: Vec<Formula> = claims.iter().filter_map(|claim| self.text_figure(claim, clause, fits)).collect();
        match formulas.is_empty() {
            true if claims.is_empty() || !subject.lines.is_empty() => None,
            true => Some(FigureMention::new(
                clause,
                Given::Price,
                Item { about: keys_of(claims), role: Role::Other, ..Item::default() },
            )),
            false => Some(FigureMention::new(clause, Given::Price, item_of(Formula::agreed(formulas), Role::Other))),
        }
    }
}
