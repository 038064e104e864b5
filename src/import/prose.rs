//! Claims that a model proposes from prose, such as a system prompt.
//!
//! The model's answer is untrusted.
//! A value counts only if it stands in the sentence that the model names, and its claim arrives unconfirmed.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::cells::Written;
use super::cells::qualifiers::{Qualified, tax_in};
use super::formats::grid::Grid;
use super::layouts::words::has_money;
use super::{Options, Parsed, Unreadable, interpret};
use domain::limits;
use domain::reading::scan;
use domain::types::names::slug;
use domain::types::prose::excerpt;
use domain::types::time::Time;

pub const INSTRUCTIONS: &str = include_str!("prose_instructions.txt");

pub struct Prose(Vec<String>);

#[derive(Deserialize)]
struct Proposals {
    claims: Vec<Proposal>,
}

#[derive(Deserialize)]
struct Proposal {
    sentence: usize,
    name: String,
    kind: ProposalKind,
    value: String,
    per: Option<String>,
    bound: Option<String>,
    tax: Option<String>,
    r#use: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProposalKind {
    Money,
    Number,
    Text,
}

pub fn schema() -> Json {
    let one_of = |words: &[&str]| json!({"anyOf": [{"type": "string", "enum": words}, {"type": "null"}]});
    let properties = json!({
        "sentence": {"type": "integer"},
        "name": {"type": "string"},
        "kind": {"type": "string", "enum": ["money", "number", "text"]},
        "value": {"type": "string"},
        "per": {"type": ["string", "null"]},
        "bound": one_of(&["from", "up_to"]),
        "tax": one_of(&["included", "excluded"]),
        "use": one_of(&["discount", "surcharge", "deposit", "tax"]),
    });
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(|all| all.keys()).collect();
    let claim =
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
    json!({"type": "object", "properties": {"claims": {"type": "array", "items": claim}}, "required": ["claims"], "additionalProperties": false})
}

impl Proposal {
    /// Returns whether the sentence has the value whole, and not as a piece of a longer amount: `$6` is not in `$65`.
    fn stands_in(&self, sentence: &str) -> bool {
        let (value, figures) = (self.value.trim(), scan(sentence));
        let is_whole = |start: usize| {
            let (end, is_digit) = (start + value.len(), |c: char| c.is_ascii_digit());
            let cuts_a_figure = figures.iter().any(|found| {
                found.span.start < end && start < found.span.end && (found.span.start < start || end < found.span.end)
            });
            !cuts_a_figure
                && !sentence[..start].trim_end_matches(['.', ',']).ends_with(is_digit)
                && !sentence[end..].trim_start_matches(['.', ',']).starts_with(is_digit)
        };
        let is_a_value = self.kind == ProposalKind::Text
            || Written::parse(&Qualified::of(value).amount)
                .is_some_and(|written| self.kind == ProposalKind::Number || written.per().is_ok());
        !value.is_empty() && is_a_value && sentence.match_indices(value).any(|(start, _)| is_whole(start))
    }

    fn cells(&self, key: &str, sentence: &str) -> [(&'static str, String); 9] {
        let given = |text: &Option<String>, fits: bool| text.clone().filter(|_| fits).unwrap_or_default();
        let flag = |bound, fits: bool| (fits && self.bound.as_deref() == Some(bound)).to_string();
        // What the sentence itself says of tax outweighs what the model makes of it.
        let tax = self.tax.as_ref().and(tax_in(sentence)).map(|(tax, _)| tax.to_string());
        let (is_money, has_an_amount) = (self.kind == ProposalKind::Money, self.kind != ProposalKind::Text);
        [
            ("key", key.into()),
            ("statement", self.name.clone()),
            ("value", self.value.clone()),
            (
                "type",
                if is_money {
                    "money"
                } else if has_an_amount {
                    "number"
                } else {
                    "text"
                }
                .into(),
            ),
            ("per", given(&self.per, is_money)),
            ("at_least", flag("from", is_money)),
            ("at_most", flag("up_to", has_an_amount)),
            ("tax", given(&tax.or(self.tax.clone()), is_money)),
            ("use", given(&self.r#use, is_money || (has_an_amount && self.value.contains('%')))),
        ]
    }
}

impl Prose {
    pub fn new(text: &str) -> Result<Self, Unreadable> {
        if text.len() > limits::PROSE_BYTES {
            let most = limits::PROSE_BYTES >> 10;
            return Err(Unreadable::TooLarge(format!(
                "The file is prose, and a model is given {most} KiB of that at most. Split it."
            )));
        }
        let mut sentences: Vec<String> = Vec::new();
        for line in text.lines() {
            for (place, part) in line.trim().split_inclusive(". ").enumerate() {
                // The point of `Rs. 50` or `incl. tax` ends no sentence.
                match sentences.last_mut().filter(|_| place > 0 && !part.starts_with(char::is_uppercase)) {
                    Some(last) => last.push_str(part),
                    None => sentences.push(part.into()),
                }
            }
        }
        Ok(Self(sentences))
    }

    /// Writes the numbered sentences as JSON, so that nothing in the text can pass for our instructions or numbering.
    pub fn question(&self) -> String {
        let numbered =
            self.0.iter().zip(1..).map(|(text, number)| json!({"sentence": number, "text": text.trim()}).to_string());
        numbered.collect::<Vec<_>>().join("\n")
    }

    /// Turns the model's answer into claims. A row's number is its place among the proposals that were kept.
    pub fn claims(&self, answer: &str, options: &Options, now: Time) -> Result<Parsed, Unreadable> {
        let Proposals { claims } = serde_json::from_str(answer)
            .map_err(|_| Unreadable::because("The file is prose, and the model's answer does not follow the JSON schema. Try again, or another model."))?;
        let (mut grid, mut warnings, mut keys, mut sentences) =
            (Grid::with_named_columns(), Vec::new(), HashSet::new(), Vec::new());
        for proposal in &claims {
            let sentence =
                self.0.get(proposal.sentence.wrapping_sub(1)).filter(|sentence| proposal.stands_in(sentence));
            let Some(sentence) = sentence.filter(|_| !proposal.name.trim().is_empty()) else {
                warnings.push(format!(
                    "The model proposed `{}` for `{}`. The text does not have that, so it was left out.",
                    excerpt(&proposal.value),
                    excerpt(&proposal.name)
                ));
                continue;
            };
            sentences.push(sentence.trim());
            let name = Some(slug(&proposal.name))
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("sentence-{}", proposal.sentence));
            let key = format!("{name}{}", if proposal.kind == ProposalKind::Money { ".price" } else { "" });
            let key = (1..)
                .map(|nth| if nth == 1 { key.clone() } else { format!("{key}.{nth}") })
                .find(|key| keys.insert(key.clone()));
            for (column, text) in proposal.cells(&key.unwrap_or_default(), sentence) {
                grid.push_named(sentences.len(), column, &text, false)?;
            }
        }
        if sentences.is_empty() {
            return Err(Unreadable::because(
                "The file is prose, and the model found no price or policy that stands in it.",
            ));
        }
        let mut parsed = interpret(&[grid], options, now)?;
        for row in &mut parsed.rows {
            let sentence: String = sentences[row.number - 1].chars().take(limits::STATEMENT_CHARS).collect();
            row.doubt = format!("A model read it from: “{sentence}”").parse().ok();
        }
        for (text, number) in self.0.iter().zip(1..) {
            let is_taken = |figure: &&str| {
                claims
                    .iter()
                    .any(|claim| claim.sentence == number && claim.value.contains(*figure) && claim.stands_in(text))
            };
            let missed = scan(text)
                .into_iter()
                .map(|found| &text[found.span])
                .filter(|figure| has_money(figure) && !is_taken(figure));
            warnings.extend(
                missed.map(|figure| format!("No claim was proposed for {figure} in `{}`.", excerpt(text.trim()))),
            );
        }
        warnings.into_iter().for_each(|detail| parsed.warnings.about_the_file(detail));
        Ok(parsed)
    }
}
