//! Hides a request's tokens in what a source answers.
//! An error page may repeat the request, and the answer is quoted in the ledger and in events.

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Fetched, Headers};
use domain::records::source::{Seen, Source};

/// A shorter value is not hidden, since it is likely to be an ordinary word or number.
const SHORTEST_VALUE: usize = 6;
const SHORTEST_PATH_SEGMENT: usize = 12;

/// Returns the parts of the request that may be a token, longest first.
fn tokens(source: &Source, headers: &Headers) -> Vec<String> {
    let url = source.url.as_deref().and_then(|url| Url::parse(url).ok());
    let words = headers.values().flat_map(|value| value.split_whitespace());
    // The scheme is no secret, and our own advice names it.
    let mut written: Vec<&str> = words.filter(|word| !word.eq_ignore_ascii_case("bearer")).collect();
    if let Some(url) = &url {
        let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
        written.extend(pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)));
        written.extend(url.password().into_iter().chain([url.username()]));
        written.extend(url.path().split('/').filter(|segment| segment.len() >= SHORTEST_PATH_SEGMENT));
    }
    let spellings = |token: &str| [token.to_owned(), percent_decode_str(token).decode_utf8_lossy().into_owned()];
    let mut tokens: Vec<String> =
        written.into_iter().flat_map(spellings).filter(|token| token.len() >= SHORTEST_VALUE).collect();
    tokens.sort_by_key(|token| std::cmp::Reverse(token.len()));
    tokens
}

pub fn without_tokens(mut fetched: Fetched, source: &Source, headers: &Headers) -> Fetched {
    let tokens = tokens(source, headers);
    let redact = |text: &mut String| tokens.iter().for_each(|token| *text = text.replace(token, "[hidden]"));
    match &mut fetched {
        Err(failure) => redact(&mut failure.reason),
        Ok(found) => {
            found.remark.iter_mut().for_each(redact);
            for reading in &mut found.readings {
                match &mut reading.seen {
                    Seen::Failed(cause) | Seen::Unsupported(cause) => redact(cause),
                    Seen::Item(item) => {
                        if let Some(mut doubt) = item.doubt.take().map(|doubt| doubt.to_string()) {
                            redact(&mut doubt);
                            item.put_in_doubt(&doubt);
                        }
                    }
                    Seen::Gone { .. } | Seen::NotForSale { .. } => {}
                }
            }
        }
    }
    fetched
}
