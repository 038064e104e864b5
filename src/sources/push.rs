//! A feed that sends its readings itself.

use futures_util::future::BoxFuture;

use super::{Fetched, Reader, Visit, require, takes_no_key};
use crate::domain::records::source::Source;
use crate::domain::types::rejection::Rejection;

pub struct Push;

impl Reader for Push {
    fn settings_fit(&self, source: &Source) -> Result<(), Rejection> {
        require(source.url.is_none(), "url", "a `push` source reads nothing. Leave it out.")?;
        takes_no_key(source)
    }

    fn fetch<'a>(&self, _: Visit<'a>) -> BoxFuture<'a, Fetched> {
        Box::pin(async { Ok(Vec::new()) })
    }
}
