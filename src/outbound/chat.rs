//! One call to an endpoint that speaks OpenAI's chat completions, for an answer under a JSON schema.

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::http::{Failure, Web};
use domain::limits;
use domain::types::names::Label;
use domain::types::time::Time;

pub struct ChatEndpoint {
    pub model: Label,
    url: Url,
    headers: HeaderMap,
    web: Web,
}

#[derive(Deserialize)]
pub struct Completion {
    choices: Vec<ModelChoice>,
    /// The usage is only counted, so any JSON is accepted here: an odd shape must not make the answer unreadable.
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct ModelChoice {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

impl Completion {
    /// `kind` is `prompt` or `completion`.
    pub fn tokens(&self, kind: &str) -> u64 {
        self.usage[format!("{kind}_tokens")].as_u64().unwrap_or(0)
    }

    /// Returns the model's answer, which is empty if the model has refused.
    pub fn content(&self) -> &str {
        self.choices.first().and_then(|choice| choice.message.content.as_deref()).unwrap_or("")
    }
}

impl ChatEndpoint {
    /// The operator chose the address, so it may be a private one. An error never repeats the address or the key.
    pub fn new(base: &str, model: Label, key: Option<&str>) -> Result<Self, String> {
        const PATH: &str = "/chat/completions";
        let web = Web::new(true);
        let mut url = web.vet(base).map_err(|failure| format!("`--reader-url`: {}", failure.reason))?;
        url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/').trim_end_matches(PATH)));
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        if let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) {
            let mut bearer = HeaderValue::try_from(format!("Bearer {key}"))
                .map_err(|_| "`--reader-key` has a character that cannot be sent in a header")?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        Ok(Self { model, url, headers, web })
    }

    /// The caller sets the time limit.
    pub async fn complete(
        &self,
        instructions: &str,
        question: &str,
        schema: &Value,
        now: Time,
    ) -> Result<Completion, Failure> {
        // OpenAI's reasoning models refuse `temperature` and `max_tokens`, so neither is sent.
        let request = json!({
            "model": self.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": question}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "reading", "strict": true, "schema": schema}},
            "max_completion_tokens": limits::READER_ANSWER_TOKENS,
        });
        let (url, headers) = (self.url.clone(), self.headers.clone());
        let body = self.web.ask(url, headers, request.to_string(), limits::READER_ANSWER_BYTES, now).await?;
        serde_json::from_slice(&body).map_err(|_| Failure::because("The answer is not a chat completion."))
    }
}
