//! As much of a browser as the pages need: cookies, and forms with their token.

use std::collections::BTreeMap;

use super::{Answer, Client, PASSWORD, between};

pub struct Browser {
    client: Client,
    cookies: BTreeMap<String, String>,
    /// From the last page that had a form.
    pub form_token: String,
}

impl Browser {
    pub fn new(url: &str) -> Self {
        Self { client: Client::new(url, ""), cookies: BTreeMap::new(), form_token: String::new() }
    }

    pub async fn signed_in(url: &str, email: &str) -> Self {
        let mut browser = Self::new(url);
        browser.sign_in(email, "").await.expect(303);
        browser.page("/ui/account").await;
        browser
    }

    pub async fn sign_in(&mut self, email: &str, next: &str) -> Answer {
        self.page("/ui/sign-in").await;
        self.submit("/ui/sign-in", &[("email", email), ("password", PASSWORD), ("next", next)]).await
    }

    /// With the cookies as they are now.
    pub fn client(&self) -> Client {
        let cookies: Vec<String> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        self.client.with_header("cookie", &cookies.join("; "))
    }

    fn taking_in(&mut self, answer: Answer) -> Answer {
        for cookie in answer.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
        if answer.text.contains(r#"name="csrf""#) {
            self.form_token = between(&answer.text, r#"name="csrf" value=""#, "\"").into();
        }
        answer
    }

    pub async fn get(&mut self, path: &str) -> Answer {
        let answer = self.client().get(path).await;
        self.taking_in(answer)
    }

    pub async fn page(&mut self, path: &str) -> String {
        let answer = self.get(path).await;
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        answer.text
    }

    /// What the form in a page's `main` would send as it stands, but for its token.
    pub fn fields_in(page: &str) -> Vec<(String, String)> {
        let (page, select) = (scraper::Html::parse_document(page), |css| scraper::Selector::parse(css).unwrap());
        let field = |element: scraper::ElementRef| {
            let value = match element.value().name() {
                "textarea" => element.text().collect(),
                "select" => element
                    .select(&select("[selected]"))
                    .chain(element.select(&select("option")))
                    .next()?
                    .attr("value")?
                    .into(),
                _ => element.attr("value")?.into(),
            };
            Some((element.attr("name").filter(|name| *name != "csrf")?.to_owned(), value))
        };
        page.select(&select("main :is(input:not([type=checkbox]), [checked], textarea, select)"))
            .filter_map(field)
            .collect()
    }

    pub async fn submit(&mut self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let body = serde_urlencoded::to_string([fields, &[("csrf", &self.form_token)]].concat()).unwrap();
        let answer = self.client().send("POST", path, body).await;
        self.taking_in(answer)
    }
}
