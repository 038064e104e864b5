//! An imported file's errors, in the form's words: one line for each cause, beside the field that mends it.

use crate::import::Notice;
use crate::ui::kit::form::Form;
use crate::ui::kit::words::in_the_forms_words;

/// Each pair is an option as the importer names it, and the advice to show where that field alone settles the fault.
const FIELDS: [(&str, &str); 4] = [
    ("currency", "Say which currency the file's prices are in, such as GBP."),
    ("review_interval", "Say how often the new claims must be checked, such as 90 days."),
    ("decimal", "A price can be read in two ways. Choose the mark that the file uses."),
    ("date_order", "A date may have the day or the month first. Choose which."),
];

/// Returns the field that a notice asks for, if that field has been left empty.
pub fn field_for(notice: &Notice, form: &Form) -> Option<&'static str> {
    let is_asked_for = |name: &&str| {
        notice.detail.to_lowercase().contains(&format!("give the `{name}`")) && form.text(name).trim().is_empty()
    };
    FIELDS.iter().map(|(name, _)| *name).find(is_asked_for)
}

pub fn put_beside_fields(errors: &[Notice], form: &Form) {
    for (name, advice) in FIELDS {
        if errors.iter().any(|error| field_for(error, form) == Some(name)) {
            form.noting::<()>(name, Err(advice));
        }
    }
}

/// Returns one line for all the notices that differ only in their row and in the text that they quote.
pub fn by_cause<'a>(notices: impl IntoIterator<Item = &'a Notice>) -> Vec<String> {
    const ROWS_NAMED: usize = 5;
    let cause = |notice: &'a Notice| (&notice.column, notice.detail.split('`').step_by(2).collect::<Vec<_>>());
    let mut causes: Vec<(_, &Notice, Vec<String>)> = Vec::new();
    for notice in notices {
        let its_cause = cause(notice);
        match causes.iter_mut().find(|(known, ..)| *known == its_cause).zip(notice.row) {
            Some(((.., rows), row)) => rows.push(row.to_string()),
            None => causes.push((its_cause, notice, Vec::new())),
        }
    }
    let line = |(_, first, rows): (_, &Notice, Vec<String>)| {
        let others = match rows.len() {
            0 => String::new(),
            count if count <= ROWS_NAMED => {
                format!(" Likewise in {}: {}.", if count == 1 { "row" } else { "rows" }, rows.join(", "))
            }
            count => format!(" Likewise in {count} more rows: {}…", rows[..ROWS_NAMED].join(", ")),
        };
        in_the_forms_words(&first.to_string(), false) + &others
    };
    causes.into_iter().map(line).collect()
}
