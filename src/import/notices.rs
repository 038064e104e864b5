//! Errors and warnings about a file, by row and column.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use domain::limits;

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = ImportNotice)]
pub struct Notice {
    /// As the spreadsheet numbers it. In Markdown, the line. In other formats, the item's place. Null for the file as a whole.
    pub row: Option<usize>,
    pub column: Option<String>,
    pub detail: String,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row, &self.column) {
            (Some(row), Some(column)) => write!(f, "row {row}, {column}: {}", self.detail),
            (Some(row), None) => write!(f, "row {row}: {}", self.detail),
            (None, Some(column)) => write!(f, "{column}: {}", self.detail),
            (None, None) => f.write_str(&self.detail),
        }
    }
}

#[derive(Debug, Default)]
pub struct Notices {
    listed: Vec<Notice>,
    unlisted: usize,
}

impl Notices {
    pub fn add(&mut self, row: usize, column: &str, detail: impl Into<String>) {
        self.push(Notice {
            row: Some(row),
            column: Some(column.to_owned()).filter(|name| !name.is_empty()),
            detail: detail.into(),
        });
    }

    pub fn about_the_file(&mut self, detail: impl Into<String>) {
        self.push(Notice { row: None, column: None, detail: detail.into() });
    }

    pub fn push(&mut self, notice: Notice) {
        if self.listed.len() < limits::IMPORT_NOTICES {
            self.listed.push(notice);
        } else {
            self.unlisted += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// Returns the notices in the order of the rows, and then a count of any that were over the limit.
    pub fn into_list(mut self) -> Vec<Notice> {
        self.listed.sort_by_key(|notice| notice.row);
        if self.unlisted > 0 {
            self.listed.push(Notice { row: None, column: None, detail: format!("And {} more.", self.unlisted) });
        }
        self.listed
    }
}
