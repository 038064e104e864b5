//! Parts a check into what the rules read and the words that can be erased.

use crate::domain::reading;
use crate::domain::records::check::{CheckText, Cited, ParsedCheck, Quote};
use crate::domain::records::grant::Permission;
use crate::domain::request::{CheckRequest, OrShorthand};
use crate::domain::rules::CURRENT;
use crate::domain::types::figure::Figure;

/// Scans the text and parts the request from its words. This is the costly step, so it runs before the writer.
pub fn parse(request: CheckRequest) -> (ParsedCheck, CheckText) {
    let OrShorthand(action) = request.action;
    let found = reading::scan(action.message.as_deref().unwrap_or(&action.description));
    let others: Vec<Figure> =
        request.other_figures.iter().flat_map(|other| Quote::parse(&other.text).figures).collect();
    let is_declared = |figure: &Figure| others.iter().any(|other| CURRENT.agree(figure, other));
    let (citations, quoted) = (request.claims.into_iter())
        .map(|OrShorthand(citation)| {
            let (key, quantity, less, plus) = (citation.key, citation.quantity, citation.less, citation.plus);
            (Cited { key, quoted: citation.quoted.as_deref().map(Quote::parse), quantity, less, plus }, citation.quoted)
        })
        .unzip();
    let asked = ParsedCheck {
        intent: action.intent,
        has_message: action.message.is_some(),
        citations,
        figures: found.iter().map(|found| found.figure).collect(),
        declared: (0..found.len()).filter(|index| is_declared(&found[*index].figure)).collect(),
        declarations: request.other_figures.len(),
        age_stated: action.age_stated,
        uses: Permission::ALL.iter().copied().filter(|permission| action.uses.contains(permission)).collect(),
        names_grant: action.grant.is_some(),
        focuses: action.focus.is_some(),
        recommends: action.recommends.is_some(),
        refresh_failed: Vec::new(),
    };
    let spans = found.iter().map(|found| (found.span.start, found.span.end)).collect();
    let other_figures = request.other_figures.into_iter().map(Into::into).collect();
    (asked, CheckText { action: action.into(), quoted, spans, other_figures, details: Vec::new() })
}
