//! Today's claims as a short Markdown table, for an agent's prompt.

use std::fmt::Write;

use serde::Deserialize;
use utoipa::IntoParams;

use super::ClaimQuery;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use domain::answers::claim::{Audience, ClaimView};
use domain::limits;
use domain::types::names::Label;
use domain::types::prose::one_line;
use domain::types::time::Time;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PriceListQuery {
    /// As for `GET /claims`.
    pub q: Option<String>,
    #[param(inline)]
    pub tag: Option<Label>,
    /// Also this customer's own claims.
    #[param(inline)]
    pub customer: Option<Label>,
}

/// Escapes text so that it stays in one cell and opens no tag. A claim's words then cannot pass for the prompt's own.
fn cell(text: &str) -> String {
    let mut cell = String::new();
    for c in one_line(text).chars() {
        cell.extend(matches!(c, '|' | '\\' | '<' | '`').then_some('\\').into_iter().chain([c]));
    }
    cell
}

fn row(claim: &ClaimView, name: &str, display: &str) -> String {
    let next = claim.next.iter().map(|next| format!("; from {}: {}", next.from.in_words(), cell(&next.display)));
    format!("| {name} | {}{} | {} |\n", cell(display), next.collect::<String>(), claim.key)
}

fn markdown(claims: &[ClaimView], now: Time) -> String {
    let (mut rows, mut withheld, mut listed) = (String::new(), String::new(), 0);
    for claim in claims.iter().take(limits::PRICE_LIST_ROWS) {
        let name = cell(&claim.statement)
            + if claim.customer.is_some() { " (this customer's own, in place of any list price)" } else { "" };
        match &claim.display {
            Some(display) => rows += &row(claim, &name, display),
            None => _ = writeln!(withheld, "- {name} ({})", claim.key),
        }
        listed += 1;
        if rows.len() + withheld.len() >= limits::PRICE_LIST_BYTES {
            break;
        }
    }
    let mut list = format!("## Prices and terms on {}\n\n", now.in_words());
    list += &match rows.is_empty() {
        true => "There is none here that may be quoted.\n".to_owned(),
        false => {
            format!("These replace any that you were given before.\n\n| Name | Value | Key |\n|---|---|---|\n{rows}")
        }
    };
    if !withheld.is_empty() {
        _ = write!(list, "\nThese are waiting to be confirmed. Give no figure for them:\n\n{withheld}");
    }
    if listed < claims.len() {
        list += "\nThere are more than fit here. Look up any other before you quote it.\n";
    }
    list
}

impl Register {
    /// The list goes into a prompt, so every caller gets what an agent would.
    pub async fn price_list(&self, _: &Permit<may::ReadClaims>, query: PriceListQuery) -> Result<String> {
        let (PriceListQuery { q, tag, customer }, now) = (query, self.trusted_now()?);
        let query = ClaimQuery { q, tag, customer, ..ClaimQuery::default() };
        let found = self.find_claims(&query, Audience::Agent, now, limits::PRICE_LIST_ROWS + 1).await?;
        Ok(markdown(&Vec::from_iter(found.iter().map(|claim| ClaimView::of(claim, Audience::Agent, now))), now))
    }
}
