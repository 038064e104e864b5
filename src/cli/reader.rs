//! The settings of the second reader.

use std::time::Duration;

use super::Result;
use crate::outbound::chat::ChatEndpoint;
use crate::register::checks::second_reader::{ReaderWhen, SecondReader};
use domain::types::names::Label;

const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct ReaderSettings {
    /// Has a model read each message too, at an endpoint that speaks OpenAI's chat completions, such as http://127.0.0.1:11434/v1.
    #[arg(long, global = true, env = "CLAIMS_READER_URL", hide_env_values = true, value_name = "URL")]
    reader_url: Option<String>,
    /// The model's name at that endpoint.
    #[arg(long, global = true, env = "CLAIMS_READER_MODEL", value_name = "NAME")]
    reader_model: Option<Label>,
    /// The endpoint's API key.
    #[arg(long, global = true, env = "CLAIMS_READER_KEY", hide_env_values = true, value_name = "KEY")]
    reader_key: Option<String>,
    /// Which messages the model reads.
    #[arg(long, global = true, env = "CLAIMS_READER_WHEN", default_value = "always", value_name = "WHEN")]
    reader_when: ReaderWhen,
    /// How long a check waits for the model, such as 15s or 500ms. After that the built-in reader's verdict stands.
    #[arg(long, global = true, env = "CLAIMS_READER_TIMEOUT", default_value = "15s", value_parser = timeout, value_name = "TIME")]
    reader_timeout: Duration,
}

/// A number without a unit means seconds.
fn timeout(text: &str) -> Result<Duration, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("", 1.0), ("s", 1.0), ("ms", 0.001), ("min", 60.0)];
    let seconds = units.iter().find(|(known, _)| *known == unit).zip(number.trim().parse::<f64>().ok());
    let time = seconds.and_then(|((_, length), count)| Duration::try_from_secs_f64(length * count).ok());
    time.filter(|time| !time.is_zero() && *time <= LONGEST_TIMEOUT)
        .ok_or_else(|| "give a time of up to an hour, such as 15s, 500ms or 2min".into())
}

impl ReaderSettings {
    pub fn open(&self) -> Result<Option<SecondReader>> {
        let Some(url) = self.reader_url.as_deref().filter(|url| !url.is_empty()) else {
            let is_half_set =
                self.reader_model.is_some() || self.reader_key.as_ref().is_some_and(|key| !key.is_empty());
            return if is_half_set { Err("a model as reader needs `--reader-url`".into()) } else { Ok(None) };
        };
        // A server with one model, such as llama.cpp's, takes any name.
        let model = self.reader_model.clone().map_or_else(|| "default".parse(), Ok)?;
        let endpoint = ChatEndpoint::new(url, model, self.reader_key.as_deref())?;
        Ok(Some(SecondReader::new(endpoint, self.reader_when, self.reader_timeout)))
    }
}
