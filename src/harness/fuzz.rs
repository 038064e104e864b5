//! What the fuzz targets call.

use crate::domain::decide::checks::evaluate;
use crate::domain::decide::claims::{ClaimPatch, NewClaim};
use crate::domain::ledger::state::State;
use crate::domain::reading::{self, check};
use crate::domain::records::check::Check;
use crate::domain::request::CheckRequest;
use crate::domain::rules::CURRENT;
use crate::domain::types::stored;
use crate::domain::types::time::Time;
use crate::http::strict;
use crate::import::{self, Options};
use crate::register::admin::source_settings::NewSource;
use crate::register::claims::pushes::Push;

/// These three must not panic, whatever the bytes.
pub fn fuzz_figures(text: &str) {
    let found = reading::scan(text);
    assert!(found.iter().all(|found| text.get(found.span.clone()).is_some()), "a span is not part of the text");
}

pub fn fuzz_json(body: &[u8]) {
    if let Ok(request) = strict::json::<CheckRequest>(body) {
        let check::ReadCheck { asked, texts, .. } = check::read(&request, Default::default(), true);
        let text = evaluate(CURRENT, &State::empty(), &asked.into(), &texts, Time(0))
            .map(|check| serde_json::to_string(&check));
        assert!(
            matches!(text, Ok(Ok(text)) if stored::from_json::<Check>(&text).is_ok()),
            "a check's record cannot be read back"
        );
    }
    drop((
        strict::json::<NewClaim>(body),
        strict::json::<ClaimPatch>(body),
        strict::json::<Push>(body),
        strict::json::<NewSource>(body),
    ));
}

pub fn fuzz_import(file: &[u8]) {
    let options = Options { currency: "GBP".parse().ok(), ..Options::default() };
    drop((import::read(file, &options, Time(0)), import::page::read(file, &Default::default(), Time(0))));
}
