//! HTTP, as one caller.

use reqwest::header::HeaderMap;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: String,
    headers: HeaderMap,
    http: reqwest::Client,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        claims_register::harness::choose_tls();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
        Self { url: url.into(), token: token.into(), headers: HeaderMap::new(), http: http.build().unwrap() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    pub fn at(&self, url: &str) -> Self {
        Self { url: url.into(), ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub async fn try_send(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> reqwest::Result<Answer> {
        let request = self.http.request(method.parse().unwrap(), format!("{}{path}", self.url));
        let request = if self.token.is_empty() { request } else { request.bearer_auth(&self.token) };
        let response = request.headers(self.headers.clone()).body(body).send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Answer { status, headers, text: response.text().await? })
    }

    pub async fn send(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> Answer {
        self.try_send(method, path, body).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send("GET", path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        self.send("PATCH", path, body.to_string()).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, "").await
    }

    /// Every item of a list, page by page.
    pub async fn list(&self, path: &str) -> Value {
        let (mut items, mut next) = (Vec::new(), path.to_owned());
        loop {
            let page = self.get(&next).await.ok();
            items.extend(page["items"].as_array().unwrap().clone());
            let Some(cursor) = page["next_cursor"].as_str() else { return items.into() };
            next = format!("{path}{}cursor={cursor}", if path.contains('?') { '&' } else { '?' });
        }
    }

    pub async fn check(&self, request: Value) -> Value {
        self.post("/check_action", request).await.expect(200)
    }

    pub async fn check_message(&self, message: &str, claims: Value) -> Value {
        self.check(json!({"action": {"description": "Reply", "message": message}, "claims": claims})).await
    }

    pub async fn cite(&self, key: &str) -> Value {
        self.check(json!({"action": "Reply", "claims": [key]})).await
    }

    pub async fn report(&self, check: &Value, outcome: Value) -> Answer {
        self.post(&format!("/checks/{}/outcome", super::text(&check["check_id"])), outcome).await
    }

    pub async fn import(&self, options: &str, file: impl Into<reqwest::Body>) -> Answer {
        self.send("POST", &format!("/claims/import?{options}"), file).await
    }
}

impl Answer {
    /// The body, as JSON if it is that.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap_or_else(|_| self.text.clone().into())
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        self.expect(200)
    }

    /// Returns its `detail`.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        super::assert_has(&problem, json!({"status": status, "code": code}));
        super::text(&problem["detail"]).to_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
