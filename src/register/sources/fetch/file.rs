//! A price list at an address, in any format that can be imported.

use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use super::{Fetched, FetchedReadings, Fetcher, Visit, needs_an_address, parsing};
use crate::import;
use crate::import::{Parsed, Unreadable};
use crate::outbound::http::Failure;
use domain::decide::claims::import::ImportRow;
use domain::limits;
use domain::records::source::{Seen, Source, SourceItem, SourceReading};
use domain::types::prose::excerpt;
use domain::types::rejection::Rejection;

pub struct File;

impl Fetcher for File {
    fn takes(&self) -> &'static [&'static str] {
        &["columns", "decimal", "date_order", "sheet", "time_zone"]
    }

    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        needs_an_address(source)
    }

    fn fetch<'a>(&self, visit: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async move {
            let (file, options, now) =
                (visit.get(visit.url(), limits::IMPORT_BYTES).await?, visit.import_options(), visit.now);
            static LARGE_FILES: Semaphore = Semaphore::const_new(1);
            let turn = if file.body.len() > limits::SMALL_FILE_BYTES { LARGE_FILES.acquire().await.ok() } else { None };
            // The turn moves into the parsing work, because that work runs on even if its caller gives up.
            parsing(move || Ok(FetchedReadings { turn, ..readings(import::read(&file.body, &options, now))? })).await
        })
    }
}

/// One wrong row fails the whole read: a file that cannot be trusted confirms nothing.
pub fn readings(parsed: Result<Parsed, Unreadable>) -> Fetched {
    let Parsed { rows, withdrawn, errors, .. } = parsed.map_err(|unreadable| match unreadable {
        Unreadable::Prose(text) => {
            Failure::because(format!("The answer is prose, not a table: `{}`.", excerpt(text.trim())))
        }
        other => Failure::because(other),
    })?;
    if let Some(first) = errors.into_list().first() {
        return Err(Failure::because(first));
    }
    let reading = |row: ImportRow| {
        let item = SourceItem {
            value: row.value,
            statement: row.statement,
            subject: row.subject,
            expires_at: row.expires_at.flatten(),
            source_time: row.source_time,
            was_redirected: false,
            doubt: row.doubt,
            states_its_type: row.states_its_type,
            says_how_it_varies: row.says_how_it_varies,
            stated: row.stated,
            r#use: row.r#use,
            conditions: row.conditions,
            customer: row.customer,
            next: row.next,
        };
        SourceReading { key: row.key, seen: Seen::Item(item), identity: row.identity }
    };
    let off_sale = withdrawn.into_iter().flat_map(|row| row.keys.into_iter().enumerate());
    let off_sale = off_sale.map(|(index, key)| SourceReading::new(key, Seen::NotForSale { quiet: index > 0 }));
    // The rows are collected on their own first, so that the readings reuse the rows' memory.
    let mut readings: Vec<SourceReading> = rows.into_iter().map(reading).collect();
    readings.extend(off_sale);
    readings.shrink_to_fit();
    Ok(FetchedReadings { readings, ..FetchedReadings::default() })
}
