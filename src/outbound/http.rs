//! Makes requests to addresses that users give. Each request is guarded, and limited in time and size.

use std::error::Error;
use std::io::ErrorKind;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::{Client, Response, StatusCode, redirect};
use url::Url;

use super::guard::{AddressRefused, Guard};
use domain::limits;
use domain::types::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The reason never holds the address, which may be a secret.
    pub reason: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn because(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), ..Self::default() }
    }

    fn answered(response: &Response, now: Time) -> Self {
        let wait = |text: &str| {
            let until = || {
                u64::try_from(Time::from(chrono::DateTime::parse_from_rfc2822(text).ok()?).0 - now.0)
                    .ok()
                    .map(Duration::from_micros)
            };
            text.trim().parse().ok().map(Duration::from_secs).or_else(until)
        };
        Self {
            reason: format!("The server answered {}.", response.status()),
            status: Some(response.status().as_u16()),
            retry_after: response.headers().get(RETRY_AFTER).and_then(|value| wait(value.to_str().ok()?)),
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::because("The server did not answer in time.");
        }
        let error = error.without_url();
        Self::because(format!("The request failed: {}.", cause_in_words(&error)))
    }
}

/// Describes an error's root cause, without the operating system's own words and numbers.
pub fn cause_in_words(error: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    match cause.downcast_ref::<std::io::Error>() {
        Some(error) if error.kind() == ErrorKind::ConnectionRefused => "nothing answers at that address".into(),
        Some(error) if error.kind() == ErrorKind::TimedOut => "the server did not answer in time".into(),
        Some(error) if error.raw_os_error().is_some() => "the connection could not be made, or broke off".into(),
        Some(error) if error.to_string().starts_with("failed to lookup address") => "no server has that name".into(),
        _ => cause.to_string(),
    }
}

impl From<AddressRefused> for Failure {
    fn from(refused: AddressRefused) -> Self {
        Self::because(format!("The request was not made: {refused}."))
    }
}

pub fn headers<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<HeaderMap, String> {
    let header = |(name, value): (&str, &str)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let ours = ["host", "content-length", "transfer-encoding", "connection", "accept-encoding"];
        parsed
            .filter(|(name, _)| !ours.contains(&name.as_str()))
            .ok_or_else(|| format!("`{name}` cannot be sent as a header, or its value cannot."))
    };
    pairs.into_iter().map(header).collect()
}

pub struct Download {
    pub body: Vec<u8>,
    pub charset: Option<String>,
    /// This is the address that answered, after any redirects.
    pub url: Url,
}

pub struct Web {
    guard: Guard,
    /// The client is made on first use: loading the system's certificates takes memory that many registers never need.
    client: OnceLock<Result<Client, Failure>>,
}

impl Web {
    pub fn new(allow_private: bool) -> Self {
        Self { guard: Guard { allow_private }, client: OnceLock::new() }
    }

    fn client(&self) -> Result<&Client, Failure> {
        let build = || {
            crate::outbound::choose_tls();
            // A proxy would resolve names itself, past the guard.
            let builder =
                Client::builder().no_proxy().dns_resolver(Arc::new(self.guard)).redirect(redirect::Policy::none());
            Ok(builder
                .user_agent(concat!("claims-register/", env!("CARGO_PKG_VERSION")))
                .pool_max_idle_per_host(0)
                .build()?)
        };
        self.client.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    pub fn allows_private(&self) -> bool {
        self.guard.allow_private
    }

    /// Parses an address, and makes those checks on it that need no lookup of its name.
    pub fn vet(&self, address: &str) -> Result<Url, Failure> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Failure::because("The address is not http or https."))?;
        self.guard.permits_url(&url)?;
        Ok(url)
    }

    /// Follows redirects. `headers` are sent only to the origin of the first address.
    pub async fn get(
        &self,
        address: &str,
        headers: &HeaderMap,
        most_bytes: usize,
        now: Time,
    ) -> Result<Download, Failure> {
        let mut url = self.vet(address)?;
        let origin = url.origin();
        for _ in 0..=limits::REDIRECTS {
            let own = if url.origin() == origin { headers.clone() } else { HeaderMap::new() };
            let response = self.client()?.get(url.clone()).headers(own).timeout(limits::FETCH_TIME).send().await?;
            let location = response.headers().get(LOCATION).and_then(|location| url.join(location.to_str().ok()?).ok());
            match location {
                Some(next) if response.status().is_redirection() => url = self.vet(next.as_str())?,
                _ if response.status() == StatusCode::OK => return answer(response, most_bytes).await,
                _ => return Err(Failure::answered(&response, now)),
            }
        }
        Err(Failure::because(format!("The server redirected more than {} times.", limits::REDIRECTS)))
    }

    /// Posts a form, or gets the address if there is none. Any status counts as an answer, and no redirect is followed.
    pub async fn exchange(
        &self,
        address: &str,
        headers: HeaderMap,
        form: Option<String>,
        most_bytes: usize,
    ) -> Result<(StatusCode, Vec<u8>), Failure> {
        let (client, url) = (self.client()?, self.vet(address)?);
        let request = match form {
            Some(form) => client.post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form),
            None => client.get(url),
        };
        let response = request.headers(headers).timeout(limits::DELIVERY_TIME).send().await?;
        Ok((response.status(), answer(response, most_bytes).await?.body))
    }

    /// Posts to an address that has been vetted, and gives the answer's body. It has no time limit of its own.
    pub async fn ask(
        &self,
        url: Url,
        headers: HeaderMap,
        body: String,
        most_bytes: usize,
        now: Time,
    ) -> Result<Vec<u8>, Failure> {
        let response = self.client()?.post(url).headers(headers).body(body).send().await?;
        if response.status().is_success() {
            Ok(answer(response, most_bytes).await?.body)
        } else {
            Err(Failure::answered(&response, now))
        }
    }

    /// Returns the status if it is 2xx. Any other status is a failure, even a redirect.
    pub async fn post(&self, address: &str, headers: HeaderMap, body: String, now: Time) -> Result<u16, Failure> {
        let response = self
            .client()?
            .post(self.vet(address)?)
            .headers(headers)
            .body(body)
            .timeout(limits::DELIVERY_TIME)
            .send()
            .await?;
        if response.status().is_success() {
            Ok(response.status().as_u16())
        } else {
            Err(Failure::answered(&response, now))
        }
    }
}

/// Reads an answer's body. `most_bytes` limits its size after decompression.
async fn answer(mut response: Response, most_bytes: usize) -> Result<Download, Failure> {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_lowercase);
    let charset = header(CONTENT_TYPE)
        .and_then(|kind| Some(kind.split_once("charset=")?.1.split(';').next()?.trim_matches(['"', ' ']).to_owned()));
    // The client removes this header from an answer that it has decompressed, so this one is still compressed.
    if let Some(packing) = header(CONTENT_ENCODING).filter(|packing| ["br", "zstd", "compress"].contains(&&**packing)) {
        return Err(Failure::because(format!(
            "The answer is compressed with `{packing}`, which was not asked for. Serve it plain or with gzip."
        )));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > most_bytes {
            return Err(Failure::because(format!("The answer is over {} MiB.", most_bytes >> 20)));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Download { body, charset, url: response.url().clone() })
}
