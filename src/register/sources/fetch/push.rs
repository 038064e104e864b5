//! A feed that sends its readings itself.

use futures_util::future::BoxFuture;

use super::{Fetched, FetchedReadings, Fetcher, Visit, require};
use domain::records::source::Source;
use domain::types::rejection::Rejection;

pub struct Feed;

impl Fetcher for Feed {
    fn takes(&self) -> &'static [&'static str] {
        &[]
    }

    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        require(source.url.is_none(), "url", "a `push` source reads nothing. Leave it out.")
    }

    fn fetch<'a>(&self, _: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async { Ok(FetchedReadings::default()) })
    }
}
