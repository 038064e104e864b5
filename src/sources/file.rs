//! A price list at an address, in any format that can be imported.

use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use super::{Fetched, Found, Reader, Visit, needs_an_address, parsing};
use crate::import;
use crate::import::{Parsed, Unreadable};
use crate::outbound::http::Failure;
use domain::decide::import::ImportRow;
use domain::limits;
use domain::records::source::{Item, Reading, Seen, Source};
use domain::types::rejection::Rejection;

const DOUBTS_SHOWN: usize = 3;

pub struct File;

impl Reader for File {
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
            // The turn goes with the work, which runs on if its caller gives up.
            parsing(move || Ok(Found { turn, ..readings(import::read(&file.body, &options, now))? })).await
        })
    }
}

/// One wrong row fails the whole read: a file that cannot be trusted confirms nothing.
pub fn readings(parsed: Result<Parsed, Unreadable>) -> Fetched {
    let Parsed { rows, withdrawn, errors, doubts, .. } = parsed.map_err(Failure::because)?;
    if let Some(first) = errors.into_list().first() {
        return Err(Failure::because(first));
    }
    let reading = |row: ImportRow| {
        let ImportRow {
            key,
            value,
            statement,
            subject,
            source_time,
            says_how_it_varies,
            stated,
            r#use,
            conditions,
            customer,
            next,
            identity,
            ..
        } = row;
        let item = Item {
            value,
            statement,
            subject,
            expires_at: row.expires_at.flatten(),
            source_time,
            was_redirected: false,
            says_how_it_varies,
            stated,
            r#use,
            conditions,
            customer,
            next,
        };
        Reading { key, seen: Seen::Item(item), identity }
    };
    let off_sale = withdrawn.into_iter().flat_map(|row| row.keys.into_iter().enumerate());
    let off_sale = off_sale.map(|(index, key)| Reading::new(key, Seen::NotForSale { quiet: index > 0 }));
    let doubts: Vec<String> = doubts.into_list().iter().take(DOUBTS_SHOWN).map(ToString::to_string).collect();
    // Collected alone, the readings take the rows' own memory.
    let mut readings: Vec<Reading> = rows.into_iter().map(reading).collect();
    readings.extend(off_sale);
    readings.shrink_to_fit();
    Ok(Found { readings, remark: (!doubts.is_empty()).then(|| doubts.join(" ")), ..Found::default() })
}
