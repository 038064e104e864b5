//! Whether a figure is worded as a later value: `rises to £32 on 1 January`, `from March`, `the new price`.

use super::text::{Place, Text};
use super::ties::{Clause, Scene};
use super::tokens::Kind;
use crate::records::ties::{Holds, When};

const MONTHS: [&str; 12] = [
    "january jan januar janvier enero",
    "february feb februar",
    "march mar märz",
    "april apr",
    "may mai",
    "june jun juni",
    "july jul juli",
    "august aug",
    "september sep sept",
    "october oct oktober",
    "november nov",
    "december dec dezember",
];
const PRESENT: &str = "now today currently current until till before through still lock locked keep was";
const CHANGES: &str = "rise rises rising increase increases increasing go goes going drop drops dropping fall falls change changes \
    changing move moves moving become becomes raise raising jump jumps steigt";
/// Of the tokens on each side that are read.
const REACH: usize = 30;

/// From 1.
pub fn month_at(text: &Text, at: usize) -> Option<u32> {
    let is_written_so = text.is_capitalised(at)
        && (!text.is(at, "may mar")
            || text.is_kind(at + 1, Kind::Numeral)
            || text.before(at, 2).any(|at| text.is_kind(at, Kind::Numeral) || text.is(at, "in from of")));
    (1..).zip(MONTHS).find(|(_, names)| is_written_so && text.is(at, names)).map(|(month, _)| month)
}

fn year_at(text: &Text, at: usize) -> Option<i32> {
    text.tokens.get(at)?.text.parse().ok().filter(|year| (2020..2100).contains(year) && !text.is_plural(at + 1))
}

/// The first here, unless it is past.
fn date_in(text: &Text, place: Place) -> Option<When> {
    let is_relative = |at: usize| {
        text.is(at, "tomorrow") || (text.is(at, "next new") && text.is(at + 1, "year month quarter week season"))
    };
    let at =
        place.clone().find(|at| month_at(text, *at).is_some() || year_at(text, *at).is_some() || is_relative(*at))?;
    let in_digits = text
        .is(at + 1, "-")
        .then(|| text.tokens.get(at + 2)?.text.parse().ok().filter(|month| (1..=12).contains(month)))
        .flatten();
    let is_in_date = |at: &usize| {
        text.is_kind(*at, Kind::Numeral)
            || text.is(*at, "the st nd rd th . / first end start dem")
            || (text.is(*at, "of") && !text.is(at.wrapping_sub(1), "as"))
    };
    let link = text.before(at, 7).rev().find(|at| !is_in_date(at));
    let is = |words| link.is_some_and(|link| text.is(link, words));
    let is_dated = !is_relative(at);
    let when = When {
        year: text.after(at + 1, 4).chain([at]).find_map(|at| year_at(text, at)),
        month: month_at(text, at).or(in_digits),
        within_days: [(at, "tomorrow", 2), (at + 1, "week", 14), (at + 1, "month", 62)]
            .into_iter()
            .find(|(at, word, _)| !is_dated && text.is(*at, word))
            .map(|(.., days)| days),
        holds: match (is("until till through bis"), is_dated && is("from starting beginning effective after of ab")) {
            (true, _) => Holds::Until,
            (_, true) => Holds::From,
            _ => Holds::Then,
        },
    };
    (!is("before since by last")).then_some(when)
}

/// `What will it cost in March?`
pub fn in_question(text: &Text) -> Option<When> {
    date_in(text, 0..text.len().min(10 * REACH)).and_then(borrowed)
}

/// A time that other words than the figure's own give.
fn borrowed(when: When) -> Option<When> {
    (when.holds != Holds::Until).then_some(When { holds: Holds::Then, ..when })
}

impl Scene<'_> {
    /// `asked_about` is from the buyer's last turn.
    pub fn when_of(&self, clause: &Clause, asked_about: Option<When>) -> Option<When> {
        let (text, anchor, block) = (self.text, &clause.anchor, self.block_at(clause.anchor.start));
        let trail = anchor.end
            ..clause
                .trail
                .clone()
                .take(REACH)
                .find(|at| {
                    text.is(*at, "; and but so up down")
                        || (text.is(*at, ",")
                            && !text.is_kind(at - 1, Kind::Numeral)
                            && !text.is(at + 1, "starting effective from beginning as"))
                })
                .unwrap_or(clause.trail.end.min(anchor.end + REACH));
        let whole_lead = clause.lead.start.max(anchor.start.saturating_sub(REACH))..anchor.start;
        let present = whole_lead.clone().rfind(|at| text.is(*at, PRESENT));
        let lead = present.map_or(whole_lead.start, |at| at + 1)..anchor.start;
        let changes =
            text.says(lead.clone(), CHANGES) && text.says(text.before(anchor.start, 1), "to become becomes auf by");
        let is_former =
            text.says(text.before(anchor.start, 2), "from instead") && !text.says(lead.clone(), "start starts");
        let lasts = date_in(text, trail.clone())
            .or_else(|| date_in(text, whole_lead.clone()))
            .filter(|when| when.holds == Holds::Until);
        if !is_former && !changes && lasts.is_some() && !text.says(lead.clone(), "then after") {
            return lasts;
        }
        if is_former
            || text.says(trail.clone(), PRESENT)
            || (present.is_some() && !changes && !text.says(lead.clone(), "then after from"))
        {
            return None;
        }
        let sentence = block.place.start.max(anchor.start.saturating_sub(2 * REACH))..anchor.start;
        // In `rises from £29 to £32` the verb is the other figure's.
        let changes =
            changes || (text.says(text.before(anchor.start, 1), "to") && text.says(sentence.clone(), CHANGES));
        if let Some(when) = date_in(text, lead.clone()).or_else(|| date_in(text, trail.clone())) {
            return Some(if changes && (when.year.is_some() || when.month.is_some()) {
                When { holds: Holds::Begins, ..when }
            } else {
                when
            });
        }
        let line = &self.layout.lines[block.line];
        let above = self
            .layout
            .column_head(block)
            .map(|head| head.place.clone())
            .into_iter()
            .chain(line.parent.map(|parent| self.layout.place_of(&self.layout.lines[parent])));
        let above: Vec<Place> =
            above.chain(line.header.map(|_| self.layout.place_of(line).start..anchor.start)).collect();
        let around = || {
            [sentence.clone()]
                .into_iter()
                .chain(above.iter().cloned())
                .map(|place| place.start.max(place.end.saturating_sub(2 * REACH))..place.end)
        };
        let is_to_come = text.says(sentence.clone(), "will ll would");
        let earlier = || {
            date_in(text, anchor.start.saturating_sub(4 * REACH)..anchor.start).or(asked_about).filter(|_| is_to_come)
        };
        let is_new =
            |at: usize| text.is(at, "new future upcoming") && text.is(at + 1, "price prices rate rates pricing");
        let is_later = changes
            || around().chain([trail]).any(|mut place| place.any(|at| is_new(at) || text.is(at, "soon")))
            || (text.says(lead, "then after afterwards")
                && text.says(sentence.clone(), "until till before through that increase rise change"));
        let inherited = around().find_map(|place| date_in(text, place).and_then(borrowed)).or_else(earlier);
        inherited.and_then(borrowed).or(is_later.then(When::default))
    }
}
