//! A form's typed values and their errors. The form is shown again from these, so nothing that was typed is lost.

use std::cell::RefCell;
use std::fmt::Display;
use std::str::FromStr;

use actix_web::ResponseError;
use actix_web::http::StatusCode;
use askama::Template;

use super::page::{Shown, Stop, link, show_as};
use crate::error::{Error, Result};
use crate::http::problem::Problem;
use crate::http::strict;
use domain::types::rejection::Rejection;

#[derive(Debug, Default)]
pub struct Form {
    values: Vec<(String, String)>,
    /// Each error is paired with its field's name. The empty name stands for the form as a whole.
    errors: RefCell<Vec<(String, String)>>,
    status: RefCell<Option<StatusCode>>,
    /// The person must answer this question before the form is saved.
    question: RefCell<Option<String>>,
}

impl Form {
    pub fn from_query(query: &str) -> Result<Self, Rejection> {
        let mut form = Self::default();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            form.add(&name, &value)?;
        }
        Ok(form)
    }

    pub fn add(&mut self, name: &str, value: &str) -> Result<(), Rejection> {
        if value.contains('\0') {
            return Err(strict::nul_in(name));
        }
        // Browsers send a text area's line ends as CRLF.
        self.values.push((name.to_owned(), value.replace("\r\n", "\n")));
        Ok(())
    }

    pub fn set(&mut self, name: &str, value: impl Display) {
        self.values.retain(|(known, _)| known != name);
        self.values.push((name.to_owned(), value.to_string()));
    }

    pub fn set_if(&mut self, name: &str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.set(name, value));
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str, value: impl Display) -> bool {
        self.all(name).any(|sent| sent == value.to_string())
    }

    /// Returns the field's text as it was typed, or an empty string if the field was not sent.
    pub fn text(&self, name: &str) -> &str {
        self.values.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    /// Returns `None` if the field is empty or wrong. A wrong field is noted as an error, which `is_valid` then shows.
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Option<T> {
        let text = Some(self.text(name).trim()).filter(|text| !text.is_empty())?;
        self.noting(name, text.parse())
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Option<T> {
        if self.text(name).trim().is_empty() { self.noting(name, Err("Fill this in.")) } else { self.optional(name) }
    }

    pub fn noting<T>(&self, name: &str, read: Result<T, impl Display>) -> Option<T> {
        let sentence = |error: String| {
            let mut letters = super::words::in_the_forms_words(&error, false).chars().collect::<Vec<_>>();
            letters.iter_mut().take(usize::from(!error.starts_with('`'))).for_each(char::make_ascii_uppercase);
            letters.into_iter().collect()
        };
        read.map_err(|error| self.errors.borrow_mut().push((name.to_owned(), sentence(error.to_string())))).ok()
    }

    /// Fills in the stored values, except in the fields that the person has changed since the form was first shown.
    pub fn fill_from(&mut self, stored: &Self, fields: &[&str]) {
        let is_first_showing = self.text("csrf").is_empty();
        let untouched: Vec<&&str> = fields.iter().filter(|field| is_first_showing || self.is_as_shown(field)).collect();
        untouched.into_iter().for_each(|field| self.set(field, stored.text(field)));
        self.set("shown", url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&stored.values).finish());
    }

    pub fn is_as_shown(&self, field: &str) -> bool {
        !self.text("shown").is_empty()
            && Self::from_query(self.text("shown")).is_ok_and(|shown| shown.text(field) == self.text(field))
    }

    /// Returns whether the person has said yes to this exact question. If they have not, the form will ask it.
    pub fn confirms(&self, question: String) -> bool {
        let is_answered = self.has("sure", &question);
        self.question.replace((!is_answered).then_some(question));
        is_answered
    }

    pub fn question(&self) -> Option<String> {
        self.question.borrow().clone()
    }

    pub fn is_valid(&self) -> bool {
        self.errors.borrow().is_empty()
    }

    /// Returns an operation's result, or notes its error on the field that the error names, or else on the whole form.
    pub fn attempt<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.reject(error)).ok()
    }

    fn reject(&self, error: Error) {
        let on_a_field = match &error {
            Error::Rejected(Rejection { field: Some(field), reason, .. }) if self.all(field).next().is_some() => {
                Some((field.clone(), reason.clone()))
            }
            _ => None,
        };
        let problem = Problem::from(error);
        self.status.replace(Some(problem.status_code()));
        if let Some(cause) = &problem.cause {
            tracing::error!(cause, "a form failed");
        }

        let (field, detail) = match problem.code {
            "stale_version" => (
                "",
                "Someone changed this claim while you were looking at it. Nothing was saved. See what changed, then try again.",
            ),
            _ => on_a_field.as_ref().map_or(("", &*problem.detail), |(field, reason)| (field, reason)),
        };
        self.noting::<()>(field, Err(detail));
    }

    pub fn error_on(&self, name: &str) -> Option<String> {
        self.errors.borrow().iter().find(|(field, _)| field == name).map(|(_, error)| error.clone())
    }

    /// Returns the error message to show above the form.
    pub fn problem(&self) -> Option<String> {
        self.error_on("").or_else(|| Some(format!("That did not work. {}", self.errors.borrow().first()?.1)))
    }

    pub fn show(&self, page: &impl Template) -> Shown {
        show_as(
            self.status.borrow().unwrap_or(if self.is_valid() {
                StatusCode::OK
            } else {
                StatusCode::UNPROCESSABLE_ENTITY
            }),
            page,
        )
    }

    /// Fails if any field is wrong. This is for a page that has no form to show the error in.
    pub fn insist_on_valid(&self) -> Result<(), Stop> {
        self.problem().map_or(Ok(()), |detail| {
            Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_field", detail).into())
        })
    }

    /// Builds a link whose query is the form's values, with some replaced. An empty replacement removes a value.
    pub fn link(&self, path: &str, changes: &[(&str, &str)]) -> String {
        let kept = self
            .values
            .iter()
            .map(|(name, value)| (&**name, &**value))
            .filter(|(name, _)| *name != "done" && changes.iter().all(|(changed, _)| changed != name));
        link(path, kept.chain(changes.iter().copied()))
    }

    pub fn field<'a>(&self, name: &'a str, label: &'a str) -> FormField<'a> {
        let value = self.text(name).to_owned();
        FormField {
            name,
            label,
            value,
            error: self.error_on(name),
            kind: "text",
            hint: "",
            complete: "off",
            required: false,
            choices: Vec::new(),
        }
    }
}

#[derive(Template)]
#[template(path = "parts/field.html")]
pub struct FormField<'a> {
    name: &'a str,
    label: &'a str,
    value: String,
    error: Option<String>,
    /// The kind is an HTML input's type, `textarea` or `select`.
    kind: &'a str,
    hint: &'a str,
    complete: &'a str,
    required: bool,
    choices: Vec<(String, String)>,
}

impl askama::filters::HtmlSafe for FormField<'_> {}

impl<'a> FormField<'a> {
    fn has_another_value(&self) -> bool {
        !self.value.is_empty() && self.choices.iter().all(|(choice, _)| *choice != self.value)
    }

    pub fn kind(self, kind: &'a str) -> Self {
        Self { kind, ..self }
    }

    pub fn hint(self, hint: &'a str) -> Self {
        Self { hint, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn complete(self, complete: &'a str) -> Self {
        Self { complete, ..self }
    }

    /// A password is never sent back to the browser.
    pub fn password(self, complete: &'a str) -> Self {
        Self { kind: "password", value: String::new(), complete, required: true, ..self }
    }

    pub fn choice(mut self, value: impl Display, label: impl Display) -> Self {
        self.choices.push((value.to_string(), label.to_string()));
        self.kind("select")
    }

    /// Adds choices that are named as in the API, and labels each with spaces in place of `_`.
    pub fn choices_in_words(self, values: impl IntoIterator<Item: Display>) -> Self {
        values.into_iter().fold(self, |field, value| field.choice(&value, value.to_string().replace('_', " ")))
    }

    pub fn choices(self, values: impl IntoIterator<Item: Display>) -> Self {
        values.into_iter().fold(self.kind("select"), |field, value| field.choice(&value, &value))
    }
}
