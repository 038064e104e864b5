//! Looks around each number for what makes it money.

use std::ops::Range;

use super::number::{self, ScannedNumber};
use crate::reading::lang::currencies::{self as units, Unit, UnitSpelling};
use crate::reading::lang::numbers::NumberWord;
use crate::reading::lang::{Language, en};
use crate::reading::text::tokens::{Gap, Token, TokenKind, is_at};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::figure::Figure;

const VIDEO_LINES: &str = "144 240 360 480 540 576 720 1080 1440 2160 4320";

#[derive(Clone, Debug)]
pub struct ScannedFigure {
    pub figure: Figure,
    pub tokens: Range<usize>,
    /// A doubtful sign may mean any of these currencies, whose codes have commas between them.
    pub codes: &'static str,
}

/// A number with its unit, as a range of tokens.
struct NumberWithUnit {
    number: ScannedNumber,
    unit: Unit,
    tokens: Range<usize>,
    unit_leads: bool,
}

struct Scanner<'a> {
    tokens: &'a [Token<'a>],
    language: Language,
    /// Tokens before this one belong to a figure already found.
    free: usize,
    /// The last number that had no unit is kept, since it may be the low end of `10–20 €`.
    last_bare: Option<(usize, ScannedNumber)>,
    found: Vec<ScannedFigure>,
}

pub fn figures(tokens: &[Token], language: Language) -> Vec<ScannedFigure> {
    let mut scanner = Scanner { tokens, language, free: 0, last_bare: None, found: Vec::new() };
    let mut at = 0;
    while at < tokens.len() {
        at = scanner.read(at);
    }
    scanner.found
}

impl Scanner<'_> {
    /// Reads whatever starts at this token, and returns the next one to look at.
    fn read(&mut self, at: usize) -> usize {
        let starting = number::starting(&self.tokens[at..], false, self.language);
        let Some(bare) = starting.or_else(|| self.one_with_cents(at)) else { return at + 1 };
        let leading = if bare.in_words { None } else { self.with_leading_unit(at) };
        let priced = match leading {
            Some(leading) if leading.unit.form == UnitSpelling::Doubtful => {
                self.with_trailing_unit(at, bare).or(Some(leading))
            }
            Some(leading) => Some(leading),
            None => self.with_trailing_unit(at, bare),
        };
        let Some(mut priced) = priced else {
            self.last_bare = Some((at, bare));
            return at + bare.length;
        };
        self.add_cents(&mut priced);
        let (low, high) = match (self.low_end(&priced), self.high_end(&mut priced)) {
            (Some(low), _) => (Some(low), priced),
            (None, Some(high)) => (Some(priced), high),
            (None, None) => (None, priced),
        };
        for each in low.iter().chain([&high]) {
            let scaled =
                |amount: Amount| if each.unit.minor { Some(amount.hundredth()) } else { amount.times(each.unit.scale) };
            let mut figure = Figure::new(each.number.readings.map(scaled), each.unit.denomination);
            figure.is_spoken_short = each.number.is_spoken_short;
            figure.doubtful = self.is_doubtful(each);
            self.found.push(ScannedFigure { figure, tokens: each.tokens.clone(), codes: each.unit.codes });
        }
        self.free = high.tokens.end;
        self.free
    }

    /// Reads the `a` of `a dollar ten` as one. Without the cents, `a dollar` is as often a figure of speech.
    fn one_with_cents(&self, at: usize) -> Option<ScannedNumber> {
        (self.language.numbers().get(self.tokens[at].form)? == NumberWord::Article).then_some(())?;
        let (_, length) = self.unit_at(at + 1).filter(|(unit, _)| unit.form == UnitSpelling::Word && !unit.minor)?;
        let cents = at + 1 + length + usize::from(is_at(self.tokens, at + 1 + length, en::AND));
        number::starting(self.tokens.get(cents..)?, false, self.language)
            .filter(|cents| cents.in_words)
            .map(|_| ScannedNumber::spoken(Amount::ONE, 1))
    }

    fn with_leading_unit(&self, at: usize) -> Option<NumberWithUnit> {
        let before = &self.tokens[self.free.min(at)..at];
        // A sign or a code may stand as a label: `USD: 12.99`.
        let as_a_label = || {
            let (_, label) = before.split_last().filter(|(colon, _)| colon.text == ":" && colon.touches_previous())?;
            let (unit, length) = units::ending(label)
                .filter(|(unit, _)| matches!(unit.form, UnitSpelling::Sign | UnitSpelling::Code))?;
            let ends_a_price = label.len() > length && label[label.len() - length - 1].kind == TokenKind::Numeral;
            let after = at + number::starting(&self.tokens[at..], true, self.language)?.length;
            let is_alone = self.unit_at(after).is_none() && !counts_things(self.tokens, after);
            (is_alone && !ends_a_price).then_some((unit, length + 1))
        };
        let (mut unit, length) = units::ending(before).or_else(as_a_label)?;
        // A sign may sit in a table cell of its own; a code at the end of a line is more likely a heading.
        if self.tokens[at].gap == Gap::Line && unit.form != UnitSpelling::Sign {
            return None;
        }
        let number = number::starting(&self.tokens[at..], true, self.language)?;
        let mut end = at + number.length;
        if unit.form == UnitSpelling::Code && is_at(self.tokens, end, "%") {
            return None;
        }
        // A second unit may follow: `$29 CAD`, `$10 dollars`. Another currency's code makes the figure that currency.
        if let Some((second, length)) = self.unit_at(end)
            && !second.minor
            && second.form != UnitSpelling::DoubtfulWord
            && second.denomination != Denomination::Percent
            && !self.leads_next_number(end, second, length)
            && (second.form == UnitSpelling::Code || CURRENT.overlap(unit.denomination, second.denomination))
        {
            end += length;
            if second.denomination.currency().is_some() {
                unit.denomination = second.denomination;
            }
        }
        Some(NumberWithUnit { number, unit, tokens: at - length..end, unit_leads: true })
    }

    fn with_trailing_unit(&self, at: usize, number: ScannedNumber) -> Option<NumberWithUnit> {
        let tokens = self.tokens;
        let mut unit_at = at + number.length;
        // A dash may stand before the unit, as in `50,- Kč` and `a 29-dollar plan`.
        if is_at(tokens, unit_at, ", .") && is_at(tokens, unit_at + 1, "-") && tokens[unit_at + 1].touches_previous() {
            unit_at += 2;
        } else if is_at(tokens, unit_at, "-") && is_at(tokens, unit_at + 1, en::HYPHENATED_CURRENCIES) {
            unit_at += 1;
        }
        let (unit, length) = self.unit_at(unit_at)?;
        let (first, end) = (&tokens[unit_at], unit_at + length);
        let part_of_a_name = at > 0
            && tokens[at].touches_previous()
            && tokens[at - 1].text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let runs_on = tokens.get(end).is_some_and(|next| next.touches_previous() && next.kind == TokenKind::Numeral);
        let not_money = self.leads_next_number(unit_at, unit, length)
            || (first.kind == TokenKind::Word && (part_of_a_name || runs_on))
            || (unit.form == UnitSpelling::DoubtfulWord && first.text.len() <= 5 && counts_things(self.tokens, end))
            || (number.in_words && (unit.is_doubtful() || first.text.len() == 1))
            || (first.text == "p" && !self.is_pence(at, unit_at))
            || (first.is(en::POUNDS) && length == 1 && self.is_weight(at, end))
            || (first.text == "Ft" && is_at(tokens, end, en::LENGTHS))
            || (first.is(en::EURO) && is_at(tokens, end, en::PALLETS));
        (!not_money).then_some(NumberWithUnit { number, unit, tokens: at..end, unit_leads: false })
    }

    fn unit_at(&self, at: usize) -> Option<(Unit, usize)> {
        let first = self.tokens.get(at)?;
        let (unit, mut length) = units::starting(&self.tokens[at..])?;
        let alone_in_its_cell =
            first.kind == TokenKind::Sign && self.tokens.get(at + length).is_none_or(|next| next.gap == Gap::Line);
        // The full stop of `29 kr.` ends the sentence as well.
        length -= usize::from(length == 2 && self.tokens[at + 1].text == ".");
        (first.gap != Gap::Line || alone_in_its_cell).then_some((unit, length))
    }

    /// In `2 $29 plans` the sign belongs to the number after it.
    fn leads_next_number(&self, at: usize, unit: Unit, length: usize) -> bool {
        let next = at + length;
        let Some(numeral) =
            self.tokens.get(next).filter(|next| next.kind == TokenKind::Numeral && next.gap != Gap::Line)
        else {
            return false;
        };
        if matches!(unit.form, UnitSpelling::Word | UnitSpelling::DoubtfulWord) {
            return false;
        }
        let after_next =
            next + number::starting(&self.tokens[next..], true, self.language).map_or(1, |number| number.length);
        let counts_things = counts_things(self.tokens, after_next);
        let has_its_own = self.unit_at(after_next).is_some_and(|(own, _)| own.form == unit.form || own.minor);
        match (self.tokens[at].touches_previous(), numeral.touches_previous()) {
            (true, true) => numeral.text.len() != 2,
            (true, false) => false,
            (false, true) => true,
            (false, false) => !has_its_own && (self.tokens[at].kind == TokenKind::Sign || !counts_things),
        }
    }

    /// The `p` is pence in `99p`, but not in `1080p` or `5p.m.`.
    fn is_pence(&self, number: usize, p: usize) -> bool {
        let time_of_day = is_at(self.tokens, p + 1, ".") && is_at(self.tokens, p + 2, "m");
        self.tokens[p].touches_previous() && !self.tokens[number].is(VIDEO_LINES) && !time_of_day
    }

    fn is_weight(&self, start: usize, end: usize) -> bool {
        let nearest = self.words_before(start, 6).find(|word| word.is(en::WEIGHT_BEFORE) || word.is(en::PRICE_WORDS));
        let per_square = is_at(self.tokens, end + 1, en::SQUARE);
        let after = is_at(self.tokens, end, en::WEIGHT_AFTER) && (per_square || !is_at(self.tokens, end, en::PER));
        // One word may stand between, as in `of store credit`.
        let of_money =
            is_at(self.tokens, end, en::OF) && (1..=2).any(|step| is_at(self.tokens, end + step, en::MONEY_NOUNS));
        !of_money && nearest.map_or(after, |word| word.is(en::WEIGHT_BEFORE))
    }

    /// Returns the tokens before `at`, nearest first, back to the start of the sentence or to the last figure.
    fn words_before(&self, at: usize, most: usize) -> impl Iterator<Item = &Token<'_>> {
        self.tokens[self.free.min(at)..at].iter().rev().take(most).take_while(|token| !token.is(". ! ? ;"))
    }

    fn is_doubtful(&self, priced: &NumberWithUnit) -> bool {
        let Range { start, end } = priced.tokens;
        // A number after a code may be a year, as in `The CAD 2024 files`.
        let is_a_year = |number: u64| (1990..2050).contains(&number) && number != 2000 && !priced.number.price_like;
        let dates_something = priced.unit.form == UnitSpelling::Code
            && priced.unit_leads
            && priced.number.readings.point.count().is_some_and(is_a_year)
            && counts_things(self.tokens, end);
        if !priced.unit.is_doubtful() && !dates_something {
            return false;
        }
        let is_tight = priced.number.price_like && self.tokens[start + 1..end].iter().all(Token::touches_previous);
        let whole_text = start == 0 && self.tokens[end..].iter().all(|token| token.text == ".");
        let is_code = self.tokens[if priced.unit_leads { start } else { end - 1 }].text.parse::<Denomination>().is_ok();
        let after_price_word = self.words_before(start, 3).any(|word| word.is(en::PRICE_WORDS));
        let firm = match (is_code, priced.unit_leads) {
            (true, true) => priced.number.price_like || (after_price_word && !counts_things(self.tokens, end)),
            (true, false) => priced.number.price_like || !counts_things(self.tokens, end),
            (false, true) => (is_tight || after_price_word) && !counts_things(self.tokens, end),
            (false, false) => whole_text || (after_price_word && !counts_things(self.tokens, end)),
        };
        !firm
    }

    /// Adds the cents that follow the unit: `13 dollars and 45 cents`, `twenty-nine pounds fifty`, `35€99`.
    fn add_cents(&self, priced: &mut NumberWithUnit) {
        if priced.unit_leads || priced.unit.minor || priced.unit.denomination == Denomination::Percent {
            return;
        }
        let end = priced.tokens.end;
        let at = end + usize::from(is_at(self.tokens, end, en::AND));
        let Some(first) = self.tokens.get(at).filter(|first| first.gap != Gap::Line) else { return };
        let Some(cents) = number::starting(&self.tokens[at..], false, self.language) else { return };
        let after = at + cents.length;
        let named = self.unit_at(after).filter(|(unit, _)| unit.minor);
        let ends_there = self.tokens.get(after).is_none_or(|next| next.is(". ! ?"));
        let implied = (cents.in_words || first.text.len() == 2)
            && self.unit_at(after).is_none()
            && (ends_there || first.touches_previous() || (at == end && cents.in_words));
        let amount = cents.readings.point;
        if (named.is_some() || implied)
            && amount.count().is_some_and(|count| count < 100)
            && priced.number.readings.point.is_whole()
            && !priced.number.is_spoken_short
        {
            priced.number.readings = priced.number.readings.map(|whole| whole.plus(amount.hundredth()));
            priced.tokens.end = after + named.map_or(0, |(_, length)| length);
        }
    }

    /// Returns the low end of a range whose unit comes last: the `10` of `10–20 €`.
    fn low_end(&self, high: &NumberWithUnit) -> Option<NumberWithUnit> {
        let (start, number) = self.last_bare.filter(|(start, _)| *start >= self.free && !high.unit_leads)?;
        let end = start + number.length;
        let linked = end + 1 == high.tokens.start && self.links_range(end, start);
        let number = scaled_like(number, high.number);
        (linked && number.readings.point < high.number.readings.point).then_some(NumberWithUnit {
            number,
            unit: high.unit,
            tokens: start..end,
            unit_leads: false,
        })
    }

    /// Returns the high end of a range whose unit comes first: the `20` of `£10–20`.
    fn high_end(&self, low: &mut NumberWithUnit) -> Option<NumberWithUnit> {
        let link = low.tokens.end;
        if !low.unit_leads || !self.links_range(link, low.tokens.start) {
            return None;
        }
        let number =
            number::starting(&self.tokens[link + 1..], true, self.language).filter(|number| !number.in_words)?;
        let end = link + 1 + number.length;
        let tight = self.tokens[link].touches_previous() && self.tokens[link + 1].touches_previous();
        let has_its_own = self.unit_at(end).is_some_and(|(unit, _)| !unit.is_doubtful());
        let low_number = scaled_like(low.number, number);
        if has_its_own
            || (!tight && (counts_things(self.tokens, end) || number.readings.point <= low_number.readings.point))
        {
            return None;
        }
        low.number = low_number;
        Some(NumberWithUnit { number, unit: low.unit, tokens: link + 1..end, unit_leads: true })
    }

    fn links_range(&self, link: usize, low_start: usize) -> bool {
        let between = low_start > 0 && self.tokens[low_start - 1].is(en::BETWEEN);
        let even_dash = is_at(self.tokens, link, "-")
            && self.tokens.get(link + 1).is_some_and(|next| next.gap == self.tokens[link].gap);
        // `Option 2 - 29 €` names a thing and then its price.
        let labelled = low_start > 0
            && !self.tokens[link.min(self.tokens.len() - 1)].touches_previous()
            && self.tokens[low_start].kind == TokenKind::Numeral
            && self.tokens[low_start - 1].kind == TokenKind::Word
            && !self.tokens[low_start - 1].is(en::BEFORE_A_RANGE);
        (even_dash && !labelled) || is_at(self.tokens, link, en::TO) || (between && is_at(self.tokens, link, en::AND))
    }
}

/// In `£10–20k` the `k` applies to both ends.
fn scaled_like(low: ScannedNumber, high: ScannedNumber) -> ScannedNumber {
    let readings = low.readings.map(|amount| amount.times(high.scale));
    if low.scale == 1 && readings.point < high.readings.point { ScannedNumber { readings, ..low } } else { low }
}

/// Returns whether the token at `at` is what the number before it counts.
pub fn counts_things(tokens: &[Token], at: usize) -> bool {
    let counted = |next: &Token| (next.kind == TokenKind::Word && !next.is(en::AFTER_A_PRICE)) || next.text == "%";
    tokens.get(at).is_some_and(|next| next.gap != Gap::Line && counted(next))
}
