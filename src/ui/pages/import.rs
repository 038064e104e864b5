//! Importing a file, with a preview first. The preview's page carries the file, so the server keeps nothing in between.

use actix_web::{HttpRequest, web};
use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::account::keepers;
use crate::auth::permits::may;
use crate::domain::limits;
use crate::domain::types::names::Email;
use crate::error::Error;
use crate::import::{LastChecked, Notice, Options};
use crate::register::claims::import::Imported;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::Shown;
use crate::ui::kit::upload::read_upload;
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/import").get(page).post(upload));
}

#[derive(Default)]
struct Upload {
    imported: Option<Imported>,
    errors: Vec<Notice>,
    /// The file in base64, where it is small enough to carry.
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
    let owners = keepers(&visitor.register.colleagues(&visitor.permit()?).await?);
    visitor.form.show(&ImportPage { frame: &visitor.frame, form: &visitor.form, owners, reading })
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::KeepClaims>()?;
    show(&visitor, Upload::default()).await
}

async fn upload(request: HttpRequest, payload: web::Payload) -> Shown {
    let mut visitor = Visitor::signed_in(request).await?;
    let (permit, register) = (visitor.permit()?, visitor.register.clone());
    let turn = register.import_turn().await?;
    let (file, is_newly_chosen) = read_upload(&mut visitor, payload).await?;
    let form = &visitor.form;
    let mut options = Options {
        dry_run: true,
        owner: form.optional("owner"),
        review_interval: form.optional("review_interval"),
        currency: form.optional("currency"),
        // The person's own today may be another day in UTC.
        last_checked: if form
            .has("last_checked", visitor.frame.now.utc().with_timezone(&visitor.frame.zone).date_naive())
        {
            Some(LastChecked::Today)
        } else {
            form.optional("last_checked")
        },
        time_zone: form.optional("time_zone"),
        decimal: form.optional("decimal"),
        date_order: form.optional("date_order"),
        columns: form.optional("columns"),
        sheet: form.optional("sheet"),
        skip_rows: form.optional("skip_rows"),
    };
    // Only what was previewed is imported: another file or another option gets a new preview.
    let fits_in_page = file.len() <= limits::PREVIEW_CARRIES_BYTES;
    let previewed = hex::encode(crate::auth::secret::hmac_sha256(format!("{options:?}").as_bytes(), &file));
    options.dry_run = !form.has("apply", &previewed);
    let mut reading = Upload {
        carried: if fits_in_page { BASE64_STANDARD.encode(&file) } else { String::new() },
        ..Upload::default()
    };
    if file.is_empty() && !is_newly_chosen {
        form.noting::<()>("file", Err("Choose a file that is not empty."));
    } else if form.is_valid() {
        let outcome = register.import(&permit, turn, file, options, drop).await;
        if let Err(Error::BadFile { errors, .. }) = &outcome {
            reading.errors.clone_from(errors);
            form.noting::<()>(
                "",
                Err("Nothing was imported. Mend what is listed below, or set the option that it names."),
            );
        } else {
            reading.imported = form.attempt(outcome);
        }
    }
    visitor.form.set("apply", previewed);
    show(&visitor, reading).await
}
