//! The words of a sentence that belong to one of its figures.

use super::Scene;
use crate::reading::cues::Cue;
use crate::reading::mentions::Mention;
use crate::reading::text::Place;
use crate::reading::tokens::Kind;

/// No clause is read further from its figure than this many tokens.
const LONGEST: usize = 80;

pub struct Clause {
    pub lead: Place,
    pub anchor: Place,
    pub trail: Place,
}

impl Clause {
    pub fn place(&self) -> Place {
        self.lead.start..self.trail.end
    }
}

impl Scene<'_> {
    /// `anchors` are the figures, or the terms of one kind.
    pub fn clause(&self, anchors: &[Place], index: usize) -> Clause {
        let anchor = anchors[index].clone();
        let block = &self.block_at(anchor.start).place;
        let previous =
            index.checked_sub(1).map(|before| &anchors[before]).filter(|previous| previous.end > block.start);
        let start = previous.map_or(block.start, |previous| self.parting(previous.end..anchor.start));
        let end = match anchors.get(index + 1).filter(|next| next.start < block.end) {
            Some(next) => self.parting(anchor.end..next.start),
            None => block.end,
        };
        let trail = anchor.end..end.clamp(anchor.end, anchor.end + LONGEST);
        let end = trail
            .clone()
            .find(|at| self.text.has(*at, Cue::CONTRAST) || self.text.is(*at, "; which"))
            .unwrap_or(trail.end);
        Clause {
            lead: start.clamp(anchor.start.saturating_sub(LONGEST), anchor.start)..anchor.start,
            trail: anchor.end..end,
            anchor,
        }
    }

    /// Where the words between two figures pass from the first to the second.
    fn parting(&self, between: Place) -> usize {
        let (text, mut depth, mut comma, mut closed) = (self.text, 0_i32, None, None);
        for at in between.clone().take(LONGEST) {
            match text.tokens[at].text {
                "(" => depth += 1,
                ")" => {
                    depth -= 1;
                    closed = closed.or((depth < 0).then_some(at + 1));
                }
                "," if depth <= 0 => comma = comma.or(Some(at)),
                _ if depth > 0 => {}
                _ if self.mentions_in(&(at..at + 1)).iter().any(Mention::is_sure) => {
                    if let Some(place) = closed.or(comma) {
                        return place;
                    }
                }
                // `50+` and `50 or more` end no clause.
                _ if text.is_kind(at - 1, Kind::Numeral)
                    && text.is(at, "+")
                    && text.tokens[at].touches_previous()
                    && at > between.start => {}
                _ if text.is(at, "or and") && text.is(at + 1, "more above over up") => {}
                _ if text.has(at, Cue::BREAK) => return closed.unwrap_or(at),
                _ => {}
            }
        }
        closed.or(comma).unwrap_or(between.start)
    }

    /// Whether nothing but words such as `is now` and brackets stand between a name and a figure.
    pub fn is_tight(&self, mention: &Mention, anchor: &Place) -> bool {
        let (text, mut depth) = (self.text, 0);
        let is_link = |at: usize| {
            depth += i32::from(text.tokens[at].text == "(") - i32::from(text.tokens[at].text == ")");
            depth > 0 || text.has(at, Cue::LINK)
        };
        // `Storage for Pro is £5` is not Pro's price, but `The price for Pro is £29` is.
        let before: Vec<usize> =
            text.before(mention.place.start, 4).rev().filter(|at| !text.is(*at, "the a an our your")).collect();
        let is_an_aside = before.first().is_some_and(|at| text.has(*at, Cue::PREPOSITION))
            && !before.get(1).is_some_and(|at| text.has(*at, Cue::PRICE));
        mention.place.end <= anchor.start && !is_an_aside && (mention.place.end..anchor.start).all(is_link)
    }

    /// Whether a name is what its clause is about, as it is not in `the plan above Solo` or `cancelling Solo`.
    pub fn leads_its_clause(&self, mention: &Mention) -> bool {
        let text = self.text;
        let mut before = text.before(mention.place.start, 4).rev().filter(|at| !text.is(*at, "the a an our your"));
        let Some(at) = before.next() else { return true };
        text.is_kind(at, Kind::Sign)
            || text.has(at, Cue::BREAK)
            || text.is(at, "that yes")
            || before.next().is_some_and(|at| text.has(at, Cue::PRICE))
    }

    /// The words with capitals that a price is said of, where they are no whole name: `The Green Shirt is £30`.
    pub fn unknown_name(&self, clause: &Clause, follows_a_figure: bool) -> Place {
        let text = self.text;
        let links = clause
            .lead
            .clone()
            .rev()
            .take_while(|at| text.has(*at, Cue::LINK | Cue::GENERIC) && !text.is(*at, ": , ) ("))
            .count();
        let end = clause.lead.end - links;
        let start = end
            - (clause.lead.start..end)
                .rev()
                .take_while(|at| text.is_capitalised(*at) && !text.has(*at, Cue::FILLER))
                .count();
        // A sentence's first word has a capital anyway.
        let is_a_name = follows_a_figure || end - start > 1 || text.before(start, 1).any(|at| text.is(at, "the our"));
        let is_known = self.mentions_in(&clause.lead).iter().any(|mention| mention.is_whole && mention.is_sure());
        if is_a_name && !is_known && text.says(end..clause.lead.end, "is are costs") { start..end } else { end..end }
    }

    /// The names that a figure's own clause gives it.
    pub fn named_in(&self, clause: &Clause) -> Vec<&Mention> {
        let text = self.text;
        let is_set_against = |mention: &&Mention| {
            let mut before =
                text.before(mention.place.start, 3).rev().skip_while(|at| text.is(*at, "the your our of to item"));
            before.next().is_some_and(|at| text.has(at, Cue::CONTRAST) && !text.is(at, "but while whereas"))
        };
        let (all, after) = (self.mentions_in(&clause.lead), self.mentions_in(&clause.trail));
        let has_the_figure = |mention: &Mention| {
            (mention.place.end..clause.anchor.start).all(|at| text.has(at, Cue::LINK) && !text.is(at, ","))
        };
        let mut named: Vec<&Mention> =
            all.iter().filter(|mention| !is_set_against(mention) || has_the_figure(mention)).collect();
        let is_named_before = named.iter().any(|mention| mention.is_sure());
        let follows_closely = |mention: &&Mention| {
            let link = clause.anchor.end..mention.place.start;
            !is_named_before
                || (link.len() <= 8 && text.says(link.clone(), "for on (") && !text.says(link, ", and ; )"))
        };
        named.extend(after.iter().filter(follows_closely));
        named
    }

    /// `Team and SSO`, `10 seats plus onboarding`.
    pub fn joins_several(&self, clause: &Clause) -> bool {
        let sure: Vec<&Mention> = self.mentions_in(&clause.lead).iter().filter(|mention| mention.is_sure()).collect();
        matches!(sure[..], [.., one, other] if (one.place.end..other.place.start).len() <= 5
            && self.text.any(one.place.end..other.place.start, Cue::JOIN)
            && !one.families().any(|family| other.families().any(|theirs| theirs == family)))
    }
}
