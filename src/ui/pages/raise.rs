//! The page that raises or cuts the prices that match a search, from a date and after a preview.

use actix_web::web;
use askama::Template;

use super::account::owners_for_new_claims;
use super::claims;
use super::confirm::ticked_claims;
use crate::auth::permits::may;
use crate::import::cells::Written;
use crate::register::claims::ClaimQuery;
use crate::register::paging::Limit;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::claim::Use;
use domain::claim::value::Value;
use domain::decide::claims::raise::{RaisePrices, Rise, Rounding};
use domain::limits;
use domain::types::amount::Amount;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/raise").get(page).post(apply));
}

#[derive(Template)]
#[template(path = "raise.html")]
struct RaisePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    rise: Option<Rise>,
    /// Each claim comes with its new price, or with the reason why it is left out.
    prices: Vec<(ClaimView, Result<Value, &'static str>)>,
    next_cursor: Option<String>,
}

impl RaisePage<'_> {
    /// Returns the real change, if rounding takes it over one percentage point away from what was asked.
    fn rounded_far(&self, claim: &ClaimView, raised: &Value) -> Option<String> {
        let (old, new) = (claim.value.get()?.magnitude()?.approximate(), raised.magnitude()?.approximate());
        let percent = 100.0 * (new - old) / old;
        ((percent - self.rise?.percent.approximate()).abs() > 1.0).then(|| format!("{percent:+.1}%"))
    }

    fn changing(&self) -> usize {
        self.prices.iter().filter(|(_, raised)| raised.is_ok()).count()
    }
}

fn percent(text: &str) -> Result<Amount, &'static str> {
    let written = Written::parse(text).filter(|written| written.sign.is_none() && ["", "%"].contains(&&*written.rest));
    let percent = written.and_then(|written| written.amount(None).ok());
    let is_sound =
        |percent: &Amount| *percent != Amount::ZERO && percent.negated() < 100.into() && *percent <= 1000.into();
    percent.filter(is_sound).ok_or("Write a percentage such as 5, or -10 for a cut. It is over -100 and at most 1000.")
}

fn rise(Visitor { form, frame, .. }: &Visitor) -> Option<Rise> {
    form.all("percent").next()?;
    let percent = form.noting("percent", percent(form.text("percent")));
    let from = frame.required_time_in(form, "from");
    let from = form.noting("from", from.filter(|from| *from > frame.now).ok_or("Give a time that is still to come."));
    let rounding = form.optional("rounding").unwrap_or(Rounding::Least);
    Some(Rise { percent: percent?, rounding, from: from?, announced: form.has("announced", "yes") })
        .filter(|_| form.is_valid())
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let (Visitor { frame, form, register, .. }, rise) = (&visitor, rise(&visitor));
    let (mut prices, mut next_cursor) = (Vec::new(), None);
    if let Some(rise) = &rise {
        let owners = Some(owners_for_new_claims(&visitor).await?).filter(|_| !frame.is_admin());
        let query = ClaimQuery {
            kept_by: owners.clone(),
            as_of: None,
            limit: Limit::of(limits::BULK_CONFIRM),
            ..claims::query(&visitor)
        };
        let found = register.claims(&visitor.permit()?, &query).await?;
        let sources: Vec<_> = register.live_sources().await?.filter(|source| source.is_an_authority()).collect();
        for claim in found.items.into_iter().filter(|claim| claim.retired_at.is_none()) {
            let Some(value) = claim.value.get().filter(|value| value.price().is_some()) else { continue };
            let is_theirs =
                owners.as_ref().is_none_or(|owners| claim.owner.as_ref().is_some_and(|owner| owners.contains(owner)));
            let raised = match claim.r#use {
                _ if !is_theirs => Err("It is not yours."),
                _ if claim.next.is_some() => Err("It has a scheduled change."),
                _ if sources.iter().any(|source| claim.source.as_ref() == Some(&source.name)) => {
                    Err("A source sets it.")
                }
                Some(Use::Discount | Use::Tax | Use::Deposit | Use::Other) => Err("It is not the price of anything."),
                _ => rise.of(value).ok_or("Rounding undoes the change."),
            };
            prices.push((claim, raised));
        }
        next_cursor = found.next_cursor;
    }
    form.show(&RaisePage { frame, form, rise, prices, next_cursor })
}

/// The form posts to the preview's address, so the query says how the prices change.
async fn apply(mut visitor: Visitor) -> Shown {
    let (claims, next_cursor) = (ticked_claims(&visitor.form), visitor.form.text("next_cursor").to_owned());
    visitor.form = Form::from_query(visitor.request.query_string())?;
    let (Visitor { form, register, frame, .. }, ticked) = (&visitor, claims.len());
    if ticked == 0 {
        form.noting::<()>("", Err("Nothing was ticked, so nothing was scheduled."));
    }
    if let Some(rise) = rise(&visitor)
        && let Some(scheduled) =
            form.attempt(register.raise_prices(&visitor.permit()?, RaisePrices { rise, claims }).await)
    {
        return match &*next_cursor {
            _ if scheduled < ticked => done(&frame.address, "scheduled-some"),
            "" => done("/ui/claims?scheduled=true", "scheduled"),
            cursor => done(&form.link("/ui/raise", &[("cursor", cursor)]), "scheduled"),
        };
    }
    page(visitor).await
}
