//! Reads a sum that stands before its parts: `That is £7.10: £5.60 for the soup and £1.50 for the drink`.

use crate::limits;
use crate::reading::figure_mention::FigureMention;
use crate::reading::formula::{Reader, item_of};
use crate::reading::lang::cues::Cue;
use crate::reading::order::choice::Basket;
use crate::records::formula::Formula;
use crate::records::reading::Item;

impl<'n> Reader<'_, 'n> {
    pub fn settle_breakdowns(&mut self) {
        for place in 0..self.said.len() {
            let Some(parts) = self.parts_of(place) else { continue };
            let Some(formulas) = parts.iter().map(|part| part.formula().cloned()).collect() else { continue };
            let basket = Basket::of(parts.iter().flat_map(|part| part.basket.lines.clone()).collect());
            let said = &mut self.said[place];
            said.item = Item { rule: said.item.rule.take(), ..item_of(Formula::sum(formulas), said.item.role) };
            said.basket = basket;
        }
    }

    /// Returns the figures that the one at `place` is the sum of.
    /// A figure that is already read as several things keeps that reading, so that the parts cannot leave one out.
    fn parts_of(&self, place: usize) -> Option<&[FigureMention<'n>]> {
        let (linked, text, said) = (self.linked, &self.linked.text, &self.said[place]);
        let opens = said.clause.trail.end;
        (text.is_sign(opens, ":(") && said.basket.lines.len() <= 1 && !said.is_a_part).then_some(())?;
        let rest = &self.said[place + 1..];
        let count =
            rest.iter().take(limits::TIES).take_while(|part| part.clause.sentence == said.clause.sentence).count();
        let parts = rest.get(..count).filter(|parts| parts.len() > 1)?;
        let is_a_term = |part: &FigureMention| {
            part.is_a_price() && part.basket.lines.len() == 1 && !part.is_a_rate && !part.clause.rate.is_each
        };
        let words = opens..parts[count - 1].clause.at;
        let is_added_up =
            linked.any(words.clone(), Cue::AND) && !linked.any(words, Cue::OR | Cue::CONTRAST | Cue::EACH);
        (is_added_up && parts.iter().all(is_a_term)).then_some(parts)
    }
}
