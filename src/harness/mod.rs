//! Helpers for the tests, the fuzz targets and the measuring tools. They are no API, and may change at any time.

mod fuzz;
mod in_process;

use domain::reading;
use domain::rules::CURRENT;

pub use crate::outbound::choose_tls;
pub use fuzz::{fuzz_figures, fuzz_import, fuzz_json, fuzz_message};
pub use in_process::InProcess;

/// Returns the amount of each money figure in a text, as a check with no citations would list it.
pub fn money_in(text: &str) -> Vec<String> {
    let money = reading::scan(text)
        .into_iter()
        .map(|found| found.figure)
        .filter(|figure| figure.is_money() && !figure.doubtful);
    money.map(|figure| CURRENT.likely_amount(&figure).without_trailing_zeros().to_string()).collect()
}
