//! A quote, which is a check that has citations and no message.

use serde::Deserialize;

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use domain::answers::check::Answer;
use domain::records::verdict::GapCode;
use domain::request::{Action, CheckRequest, Citation, OrShorthand};
use domain::types::names::Label;
use domain::types::rejection::Rejection;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuoteRequest {
    claims: Vec<OrShorthand<Citation>>,
    customer: Option<Label>,
}

impl Register {
    pub async fn quote(
        &self,
        permit: &Permit<may::Check>,
        request: QuoteRequest,
        trace_id: Option<String>,
    ) -> Result<Answer> {
        let QuoteRequest { claims, customer } = request;
        if claims.is_empty() {
            return Err(Rejection::invalid("claims", "give the key of at least one price.").into());
        }
        let action = OrShorthand(Action { description: "Work out a quote".into(), customer, ..Action::default() });
        let request = CheckRequest { action, claims: Some(claims), trace_id, ..CheckRequest::default() };
        let answer = self.check(permit, request, None).await?;
        if answer.not_evaluated.iter().any(|gap| gap.code == GapCode::Arithmetic && gap.key.is_none()) {
            return Err(
                Rejection::invalid("claims", "they are in several currencies. Ask for one quote in each.").into()
            );
        }
        Ok(answer)
    }
}
