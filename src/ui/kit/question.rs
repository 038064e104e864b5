//! The page that asks before something is revoked or removed. Its button posts to its own address.

use askama::Template;

use super::frame::Frame;
use super::page::{Shown, show};
use super::visitor::Visitor;
use crate::auth::permits::may;

#[derive(Template)]
#[template(path = "admin/question.html")]
struct QuestionPage<'a> {
    frame: &'a Frame,
    /// The verb names the action, such as `Revoke`.
    verb: &'a str,
    what: &'a str,
    consequence: &'a str,
    back: &'a str,
}

pub fn ask(visitor: &Visitor, verb: &str, what: &str, consequence: &str, back: &str) -> Shown {
    visitor.permit::<may::Administer>()?;
    show(&QuestionPage { frame: &visitor.frame, verb, what, consequence, back })
}
