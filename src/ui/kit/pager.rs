//! The links to the pages before and after this one. They keep the list's filters.

use askama::Template;

use super::form::Form;
use super::frame::Frame;

/// A cursor only leads forward, so this parameter carries the cursors of the earlier pages, with dots between them.
const TRAIL: &str = "back";
const TRAIL_BYTES: usize = 2_000;

#[derive(Template)]
#[template(path = "parts/pager.html")]
pub struct Pager {
    previous: Option<String>,
    next: Option<String>,
}

impl askama::filters::HtmlSafe for Pager {}

impl Frame {
    pub fn pager(&self, next_cursor: &Option<String>) -> Pager {
        let (path, query) = self.address.split_once('?').unwrap_or((&self.address, ""));
        let form = Form::from_query(query).unwrap_or_default();
        let (cursor, trail) = (form.text("cursor"), form.text(TRAIL));
        let to = |cursor: &str, trail: &str| form.link(path, &[("cursor", cursor), (TRAIL, trail)]);
        let (earlier, before) = trail.rsplit_once('.').unwrap_or(("", trail));
        let mut longer = format!("{trail}.{cursor}");
        while longer.len() > TRAIL_BYTES {
            longer = longer.split_once('.').map_or("", |(_, rest)| rest).to_owned();
        }
        Pager {
            previous: (!cursor.is_empty()).then(|| to(before, earlier)),
            next: next_cursor.as_ref().map(|next| to(next, longer.trim_start_matches('.'))),
        }
    }
}
