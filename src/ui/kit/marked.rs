//! A message with its figures, terms and promises marked, and how each was read.

use askama::Template;

use super::frame::Frame;
use super::page::link;
use domain::answers::claim::CitedClaim;
use domain::answers::for_people::{Explained, for_people};
use domain::answers::reading::{FigureAnswer, TermAnswer};
use domain::types::names::{ClaimKey, Label};

#[derive(Template)]
#[template(path = "parts/marked.html")]
pub struct Marked<'a> {
    frame: &'a Frame,
    /// The text is `None` once it has been erased.
    text: Option<&'a str>,
    explained: Vec<Explained>,
    names_rules: bool,
    names_readers: bool,
    offers_mends: bool,
}

impl askama::filters::HtmlSafe for Marked<'_> {}

impl Frame {
    pub fn marked<'a>(
        &'a self,
        text: Option<&'a str>,
        figures: &[FigureAnswer],
        terms: &[TermAnswer],
        promises: &[TermAnswer],
        claims: &[CitedClaim],
    ) -> Marked<'a> {
        Marked {
            frame: self,
            text,
            explained: for_people(figures, [terms, promises], claims, self.zone),
            names_rules: false,
            names_readers: false,
            offers_mends: true,
        }
    }

    /// Returns links to the two ways of teaching the register a price that it could not tie to a claim.
    pub fn ways_to_mend(&self, price: &str, claim: &Option<ClaimKey>) -> Vec<(&'static str, String)> {
        let alias = link("/ui/alias", [("claim", claim.as_deref().unwrap_or(""))]);
        let ways = [("Add an alias", alias), ("Add a claim", link("/ui/new-claim", [("value", price)]))];
        ways.into_iter().filter(|_| self.keeps_claims()).collect()
    }
}

impl Marked<'_> {
    /// If a model has read the message too, each line says which reader's reading was used.
    pub fn read_with(self, model: &Option<Label>) -> Self {
        Self { names_readers: model.is_some(), ..self }
    }

    /// Leaves out the links that add an alias or a claim.
    /// This is for a page that has its own forms for those, or that shows words which were never checked.
    pub fn mended_here(self) -> Self {
        Self { offers_mends: false, ..self }
    }

    /// Names the rule that read each item, for someone who is finding out why a message is read as it is.
    pub fn with_rules(self) -> Self {
        Self { names_rules: true, ..self }
    }

    /// Splits the text into pieces. A piece that is a figure, a term or a promise comes with its explanation.
    fn pieces(&self) -> Vec<(String, Option<&Explained>)> {
        let (mut chars, mut pieces, mut at) = (self.text.unwrap_or("").chars(), Vec::new(), 0);
        for explained in &self.explained {
            if let Some((start, end)) = explained.place.filter(|(start, _)| *start >= at) {
                pieces.push((chars.by_ref().take(start - at).collect(), None));
                pieces.push((chars.by_ref().take(end - start).collect(), Some(explained)));
                at = end;
            }
        }
        pieces.push((chars.collect(), None));
        pieces
    }
}
