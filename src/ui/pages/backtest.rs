//! The page that runs a backtest. It is sent as the work goes on, which shows progress without JavaScript.

use actix_web::{HttpRequest, HttpResponse, web};
use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{FutureExt, StreamExt, stream};

use crate::auth::permits::may;
use crate::http::problem::Problem;
use crate::register::audit::backtest::{Backtest, BacktestOptions, StoppedMessage};
use crate::register::audit::export::csv;
use crate::register::audit::tallies::Tally;
use crate::register::checks::prices::Prices;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, rendered};
use crate::ui::kit::upload::{carried, read_upload};
use crate::ui::kit::visitor::Visitor;

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/backtest").get(page).post(run));
}

/// The page is cut at this mark, and the progress and then the result are sent in the gap.
const GAP: &str = "<!-- result -->";
const ITEMS_SHOWN: usize = 100;

#[derive(Template)]
#[template(path = "backtest.html")]
struct BacktestPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    /// The page carries the file in base64, so that it can be run again. This is empty if the file is too large.
    carried: String,
}

#[derive(Template)]
#[template(path = "parts/backtest.html")]
struct BacktestResult<'a> {
    frame: &'a Frame,
    backtest: Result<Backtest, String>,
}

impl BacktestResult<'_> {
    /// Splits the listed messages into pages, each with the number of its first message.
    fn pages(backtest: &Backtest) -> Vec<(usize, Vec<&StoppedMessage>)> {
        let all: Vec<_> = backtest.missed.iter().chain(&backtest.items).collect();
        (1..).step_by(ITEMS_SHOWN).zip(all.chunks(ITEMS_SHOWN).map(<[_]>::to_vec)).collect()
    }

    /// Returns the listed messages as a CSV file in base64.
    /// The link holds the whole file, since nothing of a backtest is stored.
    fn download(backtest: &Backtest) -> String {
        let row = |item: &StoppedMessage| {
            let why: Vec<&str> = item.refusals.iter().map(|refusal| &*refusal.detail).collect();
            let (id, asked) = (item.id.clone().unwrap_or_default(), item.asked.clone().unwrap_or_default());
            let verdict = if why.is_empty() { "allowed" } else { "refused" };
            vec![
                item.line.to_string(),
                id,
                item.turn.to_string(),
                asked,
                item.message.clone(),
                verdict.into(),
                why.join(" "),
            ]
        };
        let header = ["Line", "Conversation", "Turn", "Buyer", "Message", "Verdict", "Why"].map(String::from).to_vec();
        let rows = csv([header].into_iter().chain(backtest.missed.iter().chain(&backtest.items).map(row)));
        BASE64_STANDARD.encode(["\u{feff}".as_bytes(), &rows.unwrap_or_default()].concat())
    }

    fn tables(Backtest { by_finding, refusals, .. }: &Backtest) -> [(&'static str, &[Tally]); 4] {
        [
            ("Finding", by_finding),
            ("Why", &refusals.by_reason),
            ("Wrong figures", &refusals.by_cause),
            ("Claims", &refusals.by_claim),
        ]
    }
}

async fn page(visitor: Visitor) -> Shown {
    visitor.permit::<may::TryACheck>()?;
    visitor.form.show(&BacktestPage { frame: &visitor.frame, form: &visitor.form, carried: String::new() })
}

async fn run(request: HttpRequest, payload: web::Payload) -> Shown {
    let mut visitor = Visitor::signed_in(request).await?;
    let turn = visitor.register.backtest_turn(&visitor.permit()?).await?;
    let (file, _) = read_upload(&mut visitor, payload).await?;
    let form = &visitor.form;
    let options = BacktestOptions {
        records: form.text("records").to_owned(),
        date_order: form.optional("date_order"),
        time_zone: form.optional("time_zone"),
    };
    if !form.is_valid() {
        return page(visitor).await;
    }
    let carried = carried(&file);
    let Some(prepared) = visitor.form.attempt(visitor.register.prepare_backtest(turn, file, options).await) else {
        return page(visitor).await;
    };
    let html = rendered(&BacktestPage { frame: &visitor.frame, form: &visitor.form, carried })?;
    let (top, bottom) =
        html.split_once(GAP).map(|(top, bottom)| (top.to_owned(), bottom.to_owned())).unwrap_or_default();
    let (send, mut sent) = tokio::sync::mpsc::unbounded_channel::<String>();
    let work = async move {
        let show = |html: String| drop(send.send(html));
        show(top);
        let prices = Prices::Register(&visitor.register);
        if let Some(calls) = prices.calls_foretold(&prepared) {
            show(format!(r#"<p class="soft">{}</p>"#, html_escape::encode_text(&calls)));
        }
        // The style sheet hides each bar that has anything after it.
        let progress = |done: usize, all: usize| {
            if done == 1 || done.is_multiple_of(all.div_ceil(100)) {
                show(format!(
                    r#"<p class="progress"><progress aria-label="Judged" max="{all}" value="{done}"></progress> {done} of {all}</p>"#
                ));
            }
        };
        let backtest = prices.backtest(prepared, progress).await;
        let backtest = backtest.map_err(|error| Problem::from(error).detail);
        show(BacktestResult { frame: &visitor.frame, backtest }.to_string());
        show(bottom);
    };
    // The work runs as part of the response's stream, so it stops when the visitor leaves.
    let parts = stream::select(
        stream::poll_fn(move |context| sent.poll_recv(context)),
        work.into_stream().flat_map(|()| stream::empty()),
    );
    let body = parts.map(|html| Ok::<_, std::convert::Infallible>(web::Bytes::from(html)));
    Ok(HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header(("x-accel-buffering", "no"))
        .streaming(body))
}
