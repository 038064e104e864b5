//! What a message gives a figure as: a price, a total, a difference or someone else's.

use super::cues::Cue;
use super::mentions::Mention;
use super::text::Place;
use super::ties::{Clause, Nearness, Scene, Subject};
use crate::types::figure::Figure;

/// How many tokens before a figure its cue may stand.
const REACH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Price,
    Total,
    Difference,
    /// A budget, a competitor's price, a limit, or a price that is being declined.
    Theirs,
    Unknown,
}

impl Scene<'_> {
    pub fn role_of(&self, figure: &Figure, clause: &Clause, subject: &Subject) -> Role {
        let (text, start) = (self.text, clause.anchor.start);
        let is_tight = subject.nearness == Nearness::Tight;
        let lead = clause.lead.start.max(start.saturating_sub(REACH))..start;
        let is_offered = |at: usize| text.has(at, Cue::OFFER) || (text.is(at, "get") && text.is(at + 1, "you"));
        let is_a_limit = text.says(text.before(start, 4), "within under below inside");
        let offers = !is_a_limit && lead.clone().any(is_offered) && text.says(lead.clone(), "i we let yes sure happy");
        let denies = text
            .before(start, if offers { 6 } else { 3 })
            .rev()
            .take_while(|at| !text.is(*at, ", : ( - but"))
            .any(|at| text.has(at, Cue::NEGATION));
        let has_sign = start > 0
            && text.is(start - 1, "+ -")
            && text.tokens[start].touches_previous()
            && !text.tokens[start - 1].touches_previous();
        let after = self.role_after(clause);
        let is_threshold = text.before(start, 1).any(|at| text.has(at, Cue::THRESHOLD)) && after != Some(Role::Price);
        match after.filter(|role| *role != Role::Price).or_else(|| self.role_before(&lead, is_tight)) {
            _ if denies => Role::Theirs,
            _ if has_sign => Role::Difference,
            _ if self.is_anothers(clause, subject) => Role::Theirs,
            _ if self.is_derived(&lead) => Role::Total,
            Some(Role::Theirs) | None if offers => Role::Price,
            Some(Role::Price | Role::Total) | None if is_threshold => Role::Theirs,
            Some(Role::Price) | None if self.joins_several(clause) && !self.is_said_of_each(clause) => Role::Total,
            _ if self.joins_several(clause) && self.is_said_of_each(clause) => Role::Price,
            Some(Role::Price) | None
                if !is_tight
                    && text.any(lead.clone(), Cue::CHANGE)
                    && (figure.per.is_none() || text.says(lead.clone(), "from"))
                    && !subject.is_narrowed =>
            {
                Role::Difference
            }
            Some(role) => role,
            None => {
                let is_described = subject.nearness >= Nearness::Clause || subject.is_narrowed || subject.is_unknown;
                match self.role_above(clause) {
                    Some(role) if !is_tight => role,
                    _ if is_described
                        || after.is_some()
                        || (figure.per.is_some() && !text.says(text.before(start, 2), "so or")) =>
                    {
                        Role::Price
                    }
                    _ => Role::Unknown,
                }
            }
        }
    }

    /// `works out at £24`, `with SSO it would be £498`.
    fn is_derived(&self, lead: &Place) -> bool {
        let text = self.text;
        let says_so =
            |at: usize| text.is(at, "equivalent effectively") || (text.is(at, "work works") && text.is(at + 1, "out"));
        let is_added = |name: &Mention| {
            name.is_sure()
                && text.says(text.before(name.place.start, 2), "with including")
                && text.says(text.after(name.place.end, 2), "it that")
        };
        lead.clone().any(says_so) || self.mentions_in(lead).iter().any(is_added)
    }

    /// `Acme's Pro plan is £45`, `you pay £45 with Acme`.
    fn is_anothers(&self, clause: &Clause, subject: &Subject) -> bool {
        let text = self.text;
        let name = self.mentions_in(&clause.lead).iter().rfind(|mention| mention.is_sure());
        let owner = name.map_or(0..0, |name| text.before(name.place.start, 3));
        let has_an_owner = owner.len() == 3
            && text.is(owner.start + 1, "'")
            && text.is_capitalised(owner.start)
            && !text.has(owner.start, Cue::FILLER)
            && !text.is(owner.start, "here there today let what");
        let pays = text.says(text.before(clause.anchor.start, 2), "pay paying")
            && text.says(clause.place(), "with currently elsewhere")
            && !text.says(clause.lead.clone(), "ll will would d");
        has_an_owner
            || (text.is(clause.anchor.end, "you") && text.is(clause.anchor.end + 1, "pay mentioned saw"))
            || (pays && subject.nearness < Nearness::Clause)
    }

    /// `A and B are £30 each`.
    pub fn is_said_of_each(&self, clause: &Clause) -> bool {
        let text = self.text;
        text.says(text.after(clause.anchor.end, 1), "each apiece")
            || (text.says(text.before(clause.anchor.start, 3), "both each")
                && !text.says(text.before(clause.anchor.start, 3), "for together"))
    }

    /// A word of a name is no cue: `Extra storage`, `Total Care`.
    fn cue_at(&self, at: usize) -> Option<Role> {
        let cues = [
            (Cue::DIFFERENCE, Role::Difference),
            (Cue::TOTAL, Role::Total),
            (Cue::THEIRS, Role::Theirs),
            (Cue::PRICE, Role::Price),
        ];
        let (_, role) = cues.into_iter().find(|(cue, _)| self.text.has(at, *cue))?;
        let is_in_a_price_name = |mention: &Mention| mention.is_sure() && mention.names[0].claims[0].is_price();
        let text = self.text;
        let is_idiom = text.is(at + 1, "card") || (text.is(at, "back") && text.says(text.before(at, 2), "set sets"));
        (!is_idiom && !self.mentions_in(&(at..at + 1)).iter().any(is_in_a_price_name)).then_some(role)
    }

    /// `$5 more`, `$490 a month in all`, `$500 monthly budget`.
    fn role_after(&self, clause: &Clause) -> Option<Role> {
        let text = self.text;
        let is_between =
            |at: &usize| text.is(*at, "a is per / in ( seat user month mo year yr night monthly annual price");
        let at = clause.trail.clone().take(7).find(|at| !is_between(at))?;
        match self.cue_at(at) {
            _ if text.is(at, "all") => Some(Role::Total),
            _ if text.is(at, "each") => Some(Role::Price),
            _ if text.is(at, "charge") => Some(Role::Difference),
            _ if text.is(at, "= they") => None,
            role => role,
        }
    }

    /// The nearest cue decides, but in `total price` the first does.
    fn role_before(&self, lead: &Place, is_tight: bool) -> Option<Role> {
        let text = self.text;
        // In `To fit your budget, Pro is £25` the first clause says nothing of the figure.
        let name = self
            .mentions_in(lead)
            .iter()
            .rfind(|mention| mention.is_sure())
            .map_or(lead.start, |mention| mention.place.start);
        let own = lead.clone().rev().take_while(|at| !is_tight || *at >= name || !text.is(*at, ", : ; so"));
        let mut cues = own
            .filter_map(|at| Some((at, self.cue_at(at)?)))
            .filter(|(at, role)| !(is_tight && *role == Role::Theirs && *at + 1 < name));
        let (at, nearest) = cues.next()?;
        let qualifier = cues.next().filter(|(before, _)| {
            nearest == Role::Price && (before + 3 >= at || (self.cue_at(*before) == Some(Role::Theirs) && !is_tight))
        });
        Some(qualifier.map_or(nearest, |(_, role)| role))
    }

    /// What the row, the column or the heading calls it.
    fn role_above(&self, clause: &Clause) -> Option<Role> {
        let (layout, block) = (self.layout, self.block_at(clause.anchor.start));
        let line = &layout.lines[block.line];
        let role_in =
            |place: Place| self.role_before(&(place.start.max(place.end.saturating_sub(REACH))..place.end), false);
        if line.header.is_none() {
            return role_in(layout.place_of(&layout.lines[line.parent?])).filter(|role| *role != Role::Price);
        }
        let labels = layout.blocks[line.blocks.clone()]
            .iter()
            .take(2)
            .filter(|cell| cell.column < block.column)
            .chain(layout.column_head(block));
        let roles: Vec<Role> = labels.filter_map(|cell| role_in(cell.place.clone())).collect();
        roles.iter().find(|role| **role != Role::Price).or(roles.first()).copied()
    }
}
