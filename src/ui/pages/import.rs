//! The pages that preview and import a file.
//! The preview's page carries the file, so the server keeps nothing between the two steps.

use actix_web::{HttpRequest, web};
use askama::Template;

use super::account::owners_for_new_claims;
use super::import_errors::{by_cause, field_for, put_beside_fields};
use crate::auth::permits::may;
use crate::error::Error;
use crate::import::{LastChecked, Options, Zone};
use crate::register::claims::import::{Care, Imported};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, redirect};
use crate::ui::kit::upload::{carried, read_upload};
use crate::ui::kit::visitor::Visitor;
use domain::limits;
use domain::types::currency::Currency;
use domain::types::names::Email;
use domain::types::numeral::DecimalMark;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/import").get(page).post(upload)).route("/import/done", web::get().to(result));
}

const CHANGES_SHOWN: usize = 100;

#[derive(Default)]
struct Upload {
    imported: Option<Imported>,
    /// This many changes are on the preview's earlier pages.
    skipped: usize,
    errors: Vec<String>,
    warnings: Vec<String>,
    /// The page carries the file in base64. This is empty if the file is too large.
    carried: String,
}

#[derive(Template)]
#[template(path = "import.html")]
struct ImportPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    owners: Vec<Email>,
    reading: Upload,
}

async fn show(visitor: &Visitor, reading: Upload) -> Shown {
    let owners = owners_for_new_claims(visitor).await?;
    visitor.form.show(&ImportPage { frame: &visitor.frame, form: &visitor.form, owners, reading })
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    show(&visitor, Upload::default()).await
}

async fn upload(request: HttpRequest, payload: web::Payload) -> Shown {
    let mut visitor = Visitor::signed_in(request).await?;
    let (permit, register) = (visitor.permit()?, visitor.register.clone());
    let mut turn = register.import_turn().await?;
    let (file, is_newly_chosen) = read_upload(&mut visitor, payload).await?;
    let form = &visitor.form;
    let mut options = Options {
        dry_run: true,
        owner: form.optional("owner"),
        review_interval: form.optional("review_interval"),
        currency: form.optional("currency"),
        // The person's own date may differ from the date in UTC.
        last_checked: if form
            .has("last_checked", visitor.frame.now.utc().with_timezone(&visitor.frame.zone).date_naive())
        {
            Some(LastChecked::Today)
        } else {
            form.optional("last_checked")
        },
        time_zone: form.optional("time_zone").or(Some(Zone(visitor.frame.zone))),
        decimal: form.optional("decimal"),
        date_order: form.optional("date_order"),
        columns: form.optional("columns"),
        sheet: form.optional("sheet"),
        skip_rows: form.optional("skip_rows"),
        prune: None,
    };
    let mut care = Care::default();
    if !form.has("overwrite", "yes") {
        (care.owner, care.review_interval) = (options.owner.take(), options.review_interval.take());
    }
    // Only what was previewed is imported: another file, another option or a changed claim gets a new preview.
    let asked = hex::encode(crate::auth::secret::hmac_sha256(format!("{options:?} {care:?}").as_bytes(), &file));
    care.previewed = form.text("apply").strip_prefix(&asked).and_then(|claims| hex::decode_to_array(claims).ok());
    options.dry_run = care.previewed.is_none();
    let skipped = form.text("skip").parse().unwrap_or(0).min(limits::IMPORT_ROWS);
    (care.lists_largest, care.zone) = (Some(skipped + CHANGES_SHOWN), Some(visitor.frame.zone));
    let fits_in_page = file.len() <= limits::PREVIEW_CARRIES_BYTES;
    let mut reading = Upload { carried: carried(&file), ..Upload::default() };
    if file.is_empty() && !is_newly_chosen {
        form.noting::<()>("file", Err("Choose a file that is not empty."));
    } else if form.is_valid() {
        let again = fits_in_page.then(|| (file.clone(), options.clone(), care.clone()));
        match register.import(&permit, &mut turn, file, (options, care), drop).await {
            Ok(imported) if !imported.dry_run => return Ok(redirect(&address_of_result(&imported))),
            Err(Error::BadFile { mut errors, .. }) => {
                // A row with no currency is not read further, so a second reading finds what else it lacks.
                if let Some((file, options, care)) =
                    again.filter(|_| errors.iter().any(|error| field_for(error, form).is_some()))
                    && let Err(Error::BadFile { errors: later, .. }) =
                        register.import(&permit, &mut turn, file, (with_stand_ins(options), care), drop).await
                {
                    errors.extend(later.into_iter().filter(|error| field_for(error, form).is_some()));
                }
                form.noting::<()>("", Err("Nothing was imported. Mend what is marked below."));
                put_beside_fields(&errors, form);
                let others = errors.iter().filter(|error| field_for(error, form).is_none());
                let rows_have_errors =
                    others.clone().any(|error| error.row.is_some()) || errors.len() <= limits::IMPORT_NOTICES;
                reading.errors = by_cause(others.filter(|_| rows_have_errors));
            }
            outcome => reading.imported = form.attempt(outcome),
        }
    }
    if let Some(imported) = &mut reading.imported {
        reading.skipped = imported.changes.drain(..skipped.min(imported.changes.len())).count();
        if !form.text("apply").is_empty() {
            let why = "Nothing was imported, because the file, an option or a claim has changed since the preview. Here is a new one.";
            form.noting::<()>("", Err(why));
        }
        reading.warnings = by_cause(&imported.warnings);
        visitor.form.set("apply", asked + &hex::encode(imported.fingerprint));
    }
    show(&visitor, reading).await
}

/// Fills the missing options with stand-ins, for a dry run that is only made to find more errors.
fn with_stand_ins(options: Options) -> Options {
    Options {
        dry_run: true,
        currency: options.currency.or(Currency::from_code("USD")),
        decimal: options.decimal.or(Some(DecimalMark::Point)),
        date_order: options.date_order.or("dmy".parse().ok()),
        ..options
    }
}

/// The result has a page of its own, so that reloading it imports nothing.
fn address_of_result(
    Imported { created, updated, unchanged, unconfirmed, unowned, overdue, entries: (after, last), .. }: &Imported,
) -> String {
    let needs_a_look = unconfirmed + unowned + overdue > 0;
    format!(
        "/ui/import/done?created={created}&updated={updated}&unchanged={unchanged}&after={after}&last={last}&needs_a_look={needs_a_look}"
    )
}

#[derive(Template)]
#[template(path = "imported.html")]
struct ResultPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
}

impl ResultPage<'_> {
    fn number(&self, name: &str) -> u64 {
        self.form.text(name).parse().unwrap_or(0)
    }
}

async fn result(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    visitor.form.show(&ResultPage { frame: &visitor.frame, form: &visitor.form })
}
