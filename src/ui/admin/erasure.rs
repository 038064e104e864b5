//! The admin page that erases a buyer, after showing what will go. The buyer's name is never put in a URL.

use actix_web::http::header::{CLEAR_SITE_DATA, HeaderValue};
use actix_web::web;
use askama::Template;

use crate::auth::permits::may;
use crate::register::audit::erasure::{Erasure, ErasureReach};
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;
use crate::ui::pages::claims::ROWS;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/admin/erasure").get(|visitor| page(visitor, None)).post(submit));
}

#[derive(Template)]
#[template(path = "admin/erasure.html")]
struct ErasurePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    reach: Option<ErasureReach>,
}

async fn page(visitor: Visitor, reach: Option<ErasureReach>) -> Shown {
    visitor.permit::<may::Administer>()?;
    visitor.form.show(&ErasurePage { frame: &visitor.frame, form: &visitor.form, reach })
}

async fn submit(visitor: Visitor) -> Shown {
    let (Visitor { register, form, .. }, admin) = (&visitor, visitor.permit()?);
    let erasure = || Erasure {
        recipient: Some(form.text("recipient").trim().into()),
        with_conversations: true,
        ..Erasure::default()
    };
    let reach = form.attempt(register.preview_erasure(&admin, erasure(), ROWS.get()).await);
    match (&reach, form.optional::<usize>("seen")) {
        (Some(reach), Some(seen)) if seen == reach.entries => {
            let is_clean = register.erase(&admin, erasure()).await?.files_clean;
            let mut response = done("/ui/admin/erasure", if is_clean { "erased" } else { "erased-later" })?;
            // Without this header, the Back button could show a page that the browser has kept in memory.
            response.headers_mut().insert(CLEAR_SITE_DATA, HeaderValue::from_static("\"cache\""));
            return Ok(response);
        }
        (Some(_), Some(_)) => {
            _ = form.noting::<()>("", Err("Nothing was erased, because the records have changed since you looked."))
        }
        _ => {}
    }
    page(visitor, reach).await
}
