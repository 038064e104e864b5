//! The web UI, which is rendered on the server, escaped automatically, and has no JavaScript.
//! No GET changes anything, except the return from single sign-on.

pub mod admin;
pub mod kit;
pub mod pages;

use actix_web::http::header;
use actix_web::middleware::DefaultHeaders;
use actix_web::{HttpResponse, web};
use pages::{confirm, history, raise, review};

use admin::{erasure, follow_ups, keys, people, source_form, sources, webhooks};
use domain::types::rejection::{Fault, Rejection};
use kit::page;
use pages::{account, alias, backtest, checks, claim, claim_form, claims, import, queue, report, sign_in, trial};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn routes(config: &mut web::ServiceConfig) {
    let headers = DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, POLICY))
        .add((header::REFERRER_POLICY, "same-origin"));
    let areas = [
        sign_in::routes,
        queue::routes,
        claims::routes,
        claim::routes,
        claim_form::routes,
        import::routes,
        confirm::routes,
        raise::routes,
        history::routes,
        erasure::routes,
        trial::routes,
        backtest::routes,
        alias::routes,
        report::routes,
        checks::routes,
        review::routes,
        account::routes,
        people::routes,
        keys::routes,
        webhooks::routes,
        sources::routes,
        source_form::routes,
        follow_ups::routes,
    ];
    let scope = web::scope("/ui")
        .route(
            "/style.css",
            web::get().to(|| asset("text/css; charset=utf-8", include_str!("../../web/static/style.css"))),
        )
        .route("/icon.svg", web::get().to(|| asset("image/svg+xml", include_str!("../../web/static/icon.svg"))))
        .default_service(web::to(no_such_page));
    config
        .service(
            areas
                .into_iter()
                .fold(scope, actix_web::Scope::configure)
                .wrap(actix_web::middleware::from_fn(kit::once::only_once))
                .wrap(headers),
        )
        .service(web::redirect("/", "/ui").see_other());
}

async fn asset(content_type: &'static str, body: &'static str) -> HttpResponse {
    HttpResponse::Ok().content_type(content_type).insert_header((header::CACHE_CONTROL, "max-age=600")).body(body)
}

async fn no_such_page() -> page::Shown {
    Err(Rejection::new(Fault::Missing, "not_found", "There is no such page.").into())
}
