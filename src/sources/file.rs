//! A price list at an address, in any format that can be imported.

use futures_util::future::BoxFuture;

use super::{Fetched, Reader, Visit, needs_an_address, parsing, takes_no_key};
use crate::domain::decide::import::ImportRow;
use crate::domain::limits;
use crate::domain::records::source::{Item, Reading, Seen, Source};
use crate::domain::types::rejection::Rejection;
use crate::import;
use crate::import::{Parsed, Unreadable};
use crate::outbound::http::Failure;

pub struct File;

impl Reader for File {
    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        needs_an_address(source)?;
        takes_no_key(source)
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async move {
            let (file, options, now) =
                (visit.get(visit.url(), limits::IMPORT_BYTES).await?, visit.import_options(), visit.now);
            parsing(move || readings(import::read(&file, &options, now))).await
        })
    }
}

/// One wrong row fails the whole read: a file that cannot be trusted confirms nothing.
pub fn readings(parsed: Result<Parsed, Unreadable>) -> Fetched {
    let Parsed { rows, errors, .. } = parsed.map_err(Failure::because)?;
    if let Some(first) = errors.into_list().first() {
        return Err(Failure::because(first));
    }
    let reading = |row: ImportRow| {
        let item = Item {
            value: row.value,
            statement: row.statement,
            subject: row.subject,
            expires_at: row.expires_at.flatten(),
            source_time: row.source_time,
            r#use: row.r#use,
            customer: row.customer,
            next: row.next,
        };
        Reading { key: row.key, seen: Seen::Item(item) }
    };
    Ok(rows.into_iter().map(reading).collect())
}
