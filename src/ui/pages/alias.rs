//! The page that gives a product one more name, so that messages which use the name are tied to the product.

use actix_web::web;
use askama::Template;

use super::claim::address;
use crate::auth::permits::may;
use crate::register::claims::ClaimQuery;
use crate::register::paging::{Limit, Page};
use crate::ui::kit::form::{Form, FormField};
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, Stop, done};
use crate::ui::kit::visitor::Visitor;
use domain::answers::claim::ClaimView;
use domain::limits;
use domain::types::names::{ClaimKey, Label};
use domain::types::prose::excerpt;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/alias").get(page).post(add));
}

#[derive(Template)]
#[template(path = "alias.html")]
struct AliasPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    claims: Page<ClaimView>,
}

impl AliasPage<'_> {
    /// The field is a list to choose from if the register is small enough, and otherwise takes a typed key.
    fn claim_field(&self) -> FormField<'_> {
        let field = self.form.field("claim", "The claim that was meant").required();
        if self.claims.next_cursor.is_some() {
            return field.hint("Its key, such as pro.price.");
        }
        let claims = self.claims.items.iter();
        claims.fold(field.choice("", "Choose one"), |field, claim| {
            field.choice(&claim.key, format!("{} ({})", excerpt(&claim.statement), claim.key))
        })
    }
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    let claims = visitor
        .register
        .claims(&visitor.permit()?, &ClaimQuery { limit: Limit::of(limits::PAGE_MAX), ..ClaimQuery::default() })
        .await?;
    visitor.form.show(&AliasPage { frame: &visitor.frame, form: &visitor.form, claims })
}

/// Saves the form's alias, and returns the claim's key and the notice to show.
/// The result is `None` if the form must be shown again.
pub async fn save(visitor: &Visitor) -> Result<Option<(ClaimKey, &'static str)>, Stop> {
    let Visitor { register, form, .. } = visitor;
    let (Some(key), Some(alias)) = (form.required("claim"), form.required::<Label>("aliases")) else { return Ok(None) };
    let Some(claim) = form.attempt(register.claim(&visitor.permit()?, &key, &Default::default()).await) else {
        return Ok(None);
    };
    if let Some((_, other)) =
        register.clashes(&visitor.permit()?, &claim, std::slice::from_ref(&alias)).await?.shared.pop()
        && !form.confirms(format!(
            "“{alias}” is also a name of {}, so a message that says only that is refused where their prices differ.",
            other.statement
        ))
    {
        return Ok(None);
    }
    let named = form.attempt(register.add_alias(&visitor.permit()?, &claim, &alias, form.has("variant", "yes")).await);
    Ok(named.map(|claims| (key, if claims > 1 { "named-all" } else { "named" })))
}

async fn add(visitor: Visitor) -> Shown {
    match save(&visitor).await? {
        Some((key, notice)) => done(&address(&key), notice),
        None => page(visitor).await,
    }
}
