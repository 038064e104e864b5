//! What is wrong with a file: one line for each cause, in the form's words, beside the field that mends it.

use crate::import::Notice;
use crate::ui::kit::form::Form;

/// An option as the importer names it, its field's label, and what to say where the field alone settles it.
const FIELDS: [(&str, &str, Option<&str>); 8] = [
    ("currency", "Currency", Some("Say which currency the file's prices are in, such as GBP.")),
    ("review_interval", "Review interval", Some("Say how often the new claims must be checked, such as 90 days.")),
    ("decimal", "Decimal mark", Some("A price can be read in two ways. Choose the mark that the file uses.")),
    ("date_order", "Date order", Some("A date may have the day or the month first. Choose which.")),
    ("columns", "Columns", None),
    ("sheet", "Sheet", None),
    ("skip_rows", "Skip rows", None),
    ("time_zone", "Time zone", None),
];

/// The field that a notice asks for, if it has been left empty.
pub fn field_for(notice: &Notice, form: &Form) -> Option<&'static str> {
    let is_asked_for = |name: &&str| {
        notice.detail.to_lowercase().contains(&format!("give the `{name}`")) && form.text(name).trim().is_empty()
    };
    FIELDS.iter().filter(|(.., advice)| advice.is_some()).map(|(name, ..)| *name).find(is_asked_for)
}

pub fn put_beside_fields(errors: &[Notice], form: &Form) {
    for (name, _, advice) in FIELDS {
        if let Some(advice) = advice.filter(|_| errors.iter().any(|error| field_for(error, form) == Some(name))) {
            form.noting::<()>(name, Err(advice));
        }
    }
}

/// Notices that differ only in their row and in the text that they quote are one line.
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
        let in_our_words = FIELDS.iter().fold(first.to_string(), |text, (name, label, _)| {
            text.replace(&format!("`{name}` option"), &format!("“{label}” field"))
        });
        let others = match rows.len() {
            0 => String::new(),
            count if count <= ROWS_NAMED => {
                format!(" Likewise in {}: {}.", if count == 1 { "row" } else { "rows" }, rows.join(", "))
            }
            count => format!(" Likewise in {count} more rows: {}…", rows[..ROWS_NAMED].join(", ")),
        };
        in_our_words.replace('`', "") + &others
    };
    causes.into_iter().map(line).collect()
}
