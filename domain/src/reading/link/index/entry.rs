//! What the reader knows of one claim: what it is called and what kind of thing it says. Never its amount.

use crate::claim::value::Value;
use crate::claim::{Claim, Use};
use crate::reading::cues::{self, Cue};
use crate::reading::options::options_in;
use crate::reading::plain::Plain;
use crate::reading::text::Text;
use crate::reading::tokens::Kind;
use crate::reading::words::Word;
use crate::rules::CURRENT;
use crate::types::currency::Currency;
use crate::types::names::{ClaimKey, Label};
use crate::types::period::Period;

/// No name is looked for beyond this many words.
pub const NAME_WORDS: usize = 24;

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub key: ClaimKey,
    pub shape: Shape,
    /// The name that it shares with its other variants.
    pub family: Word,
    pub subject: Option<Word>,
    pub options: Box<[Word]>,
    /// Each one's phrase, form and number of words.
    pub(in crate::reading) names: Box<[(Word, Form, u8)]>,
    /// Those of all its names, in a row.
    pub(in crate::reading) words: Box<[Word]>,
    /// It may be taken off a price unasked.
    pub is_discount: bool,
    pub is_ceiling: bool,
    /// One that is announced.
    pub has_next: bool,
    pub is_for_one_customer: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Price { currency: Currency, per: Option<Period>, is_one_off: bool, is_per_head: bool },
    Percent(Rate),
    Number { unit: Option<Label> },
    Stock,
    Wording,
}

/// What a percentage is for, going by its `use`, or else by its words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    Discount,
    Surcharge,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// The start of the statement, or an alias.
    Whole,
    /// A SKU, or a key or subject of several words. It picks a variant.
    Code,
    /// One word of a longer name, which may also be an everyday word: the `team` of "Team plan".
    Short,
}

/// A name's words, as `Entry::of` finds them.
type Spelled = (Vec<Word>, Form);

impl Entry {
    pub fn of(claim: &Claim) -> Self {
        let plain = Plain::of(&claim.statement);
        let statement = Text::of(&plain);
        let mut names = statement_names(&statement);
        let family = Word::phrase(names.first().map_or(&[], |(words, _)| words));
        names.extend(claim.aliases.iter().map(|alias| (words_of(alias), Form::Whole)));
        let subject = claim.subject.as_deref().and_then(identifier);
        let (stem, first) = (claim.key.rsplit_once('.'), claim.key.split_once('.'));
        let parts = [stem.map_or(&*claim.key, |(stem, _)| stem), first.map_or(&*claim.key, |(first, _)| first)];
        let of_key =
            parts.into_iter().filter_map(identifier).filter(|(_, form)| *form == Form::Code || subject.is_none());
        names.extend(of_key.chain(subject.clone()));
        names.retain(|(words, _)| (1..=NAME_WORDS).contains(&words.len()));
        names.sort_unstable();
        names.dedup_by(|later, earlier| later.0 == earlier.0);

        let plain = Plain::of(first.map_or("", |(_, rest)| rest));
        let rest_of_key = Text::of(&plain);
        let mut options = options_in(&statement, 0..statement.len(), true);
        options.extend(options_in(&rest_of_key, 0..rest_of_key.len(), true));
        options.sort_unstable();
        options.dedup();
        Self {
            key: claim.key.clone(),
            shape: shape_of(claim),
            is_discount: claim.r#use == Some(Use::Discount),
            is_ceiling: matches!(&claim.value, Value::Number(number) if number.at_most),
            has_next: claim.next.as_ref().is_some_and(|next| next.announced),
            is_for_one_customer: claim.customer.is_some(),
            family,
            subject: subject.map(|(words, _)| Word::phrase(&words)),
            options: options.into(),
            names: names.iter().map(|(words, form)| (Word::phrase(words), *form, words.len() as u8)).collect(),
            words: names.iter().map(|(words, _)| &words[..]).collect::<Vec<_>>().concat().into(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = (Word, &[Word], Form)> {
        let mut words = &self.words[..];
        self.names
            .iter()
            .filter_map(move |(phrase, form, length)| Some((*phrase, words.split_off(..usize::from(*length))?, *form)))
    }

    /// `None` if it is not called so.
    pub fn name(&self, phrase: Word) -> Option<(&[Word], Form)> {
        self.names().find(|(own, ..)| *own == phrase).map(|(_, words, form)| (words, form))
    }

    pub fn is_price(&self) -> bool {
        matches!(self.shape, Shape::Price { .. })
    }

    /// A percentage, or money off.
    pub fn adjusts_prices(&self) -> bool {
        self.is_discount || self.rate().is_some()
    }

    pub fn rate(&self) -> Option<Rate> {
        if let Shape::Percent(rate) = self.shape { Some(rate) } else { None }
    }
}

fn shape_of(claim: &Claim) -> Shape {
    let says = |cue| {
        let labels = [&*claim.statement, &claim.key].into_iter().chain(claim.aliases.iter().map(|alias| &**alias));
        labels.flat_map(|label| label.split(|c: char| !c.is_alphabetic())).any(|word| cues::look_up(word).1.has(cue))
    };
    match &claim.value {
        Value::Money(price) => {
            let per = price.per.as_deref().and_then(|per| CURRENT.period_in(per));
            let plain = Plain::of(&format!("{} per {}", claim.statement, price.per.as_deref().unwrap_or("")));
            let text = Text::of(&plain);
            Shape::Price {
                currency: price.currency,
                per,
                is_one_off: per.is_none() && text.says_one_off(0..text.len()),
                is_per_head: (0..text.len()).any(|at| {
                    text.is(at, "per /") && text.is(at + 1, "seat user person guest head member licence license agent")
                }),
            }
        }
        Value::Number(number) if CURRENT.percentage(&claim.value).is_none() => {
            Shape::Number { unit: number.unit.clone() }
        }
        Value::Number(_) => Shape::Percent(match claim.r#use {
            Some(Use::Discount) => Rate::Discount,
            Some(Use::Tax | Use::Surcharge) => Rate::Surcharge,
            None if says(Cue::TAX) => Rate::Surcharge,
            None if says(Cue::DISCOUNT) => Rate::Discount,
            None if says(Cue::PRICE) => Rate::Surcharge,
            Some(Use::Other | Use::Deposit) | None => Rate::Other,
        }),
        Value::Stock(_) => Shape::Stock,
        Value::Text(_) => Shape::Wording,
    }
}

/// "Pro plan, per seat" is called `Pro plan` and `Pro`.
fn statement_names(text: &Text) -> Vec<Spelled> {
    let ends_name =
        |at: &usize| text.is(*at, "( , : | ; [ per") || (text.is(*at, "- /") && !text.tokens[*at].touches_previous());
    let head: Vec<usize> =
        (0..(1..text.len()).find(ends_name).unwrap_or(text.len())).filter(|at| text.is_in_names(*at)).collect();
    let is_padding = |at: &&usize| text.has(**at, Cue::GENERIC | Cue::FILLER) && text.tokens[**at].text != "A";
    let start = head.iter().take_while(is_padding).count();
    let core = &head[start..head.len() - head[start..].iter().rev().take_while(is_padding).count()];
    let words = |places: &[usize]| places.iter().map(|at| text.words[*at]).collect::<Vec<_>>();
    let mut names = vec![(words(&head), Form::Whole)];
    match core {
        [only] if text.tokens[*only].text.len() < 2 || text.is_kind(*only, Kind::Numeral) => {}
        [_] => names.push((words(core), Form::Short)),
        // `T-Shirt` is also written `tshirt`.
        [one, other] => {
            let joined = Word::of(&[text.tokens[*one].text, text.tokens[*other].text].concat());
            names.extend([(words(core), Form::Whole), (vec![joined], Form::Code)]);
        }
        _ => names.push((words(core), Form::Whole)),
    }
    names
}

fn words_of(label: &str) -> Vec<Word> {
    let plain = Plain::of(label);
    let text = Text::of(&plain);
    (0..text.len()).filter(|at| text.is_in_names(*at)).map(|at| text.words[at]).collect()
}

/// A subject or a part of a key, unless it is too common a word or too small a number to name anything.
fn identifier(label: &str) -> Option<Spelled> {
    let digits = label.bytes().filter(u8::is_ascii_digit).count();
    let is_number = digits == label.len();
    let could_be_a_year = digits == 4 && (label.starts_with("19") || label.starts_with("20"));
    if label.len() < 3
        || (is_number && (digits < 4 || could_be_a_year))
        || cues::look_up(label).1.has(Cue::GENERIC | Cue::FILLER | Cue::CATEGORY)
    {
        return None;
    }
    let words = words_of(&label.replace('_', " "));
    let form = if digits > 0 || words.len() > 1 { Form::Code } else { Form::Short };
    Some((words, form))
}

#[cfg(test)]
impl Entry {
    pub fn called(key: &str, names: &[Spelled]) -> Self {
        Self {
            key: key.parse().unwrap(),
            shape: Shape::Stock,
            family: Word::of(key),
            subject: None,
            options: Box::default(),
            names: names.iter().map(|(words, form)| (Word::phrase(words), *form, words.len() as u8)).collect(),
            words: names.iter().flat_map(|(words, _)| words).copied().collect(),
            is_discount: false,
            is_ceiling: false,
            has_next: false,
            is_for_one_customer: false,
        }
    }
}
