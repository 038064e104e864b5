//! The pages for owners and auditors.

pub mod account;
pub mod alias;
pub mod backtest;
pub mod checks;
pub mod claim;
pub mod claim_form;
pub mod claims;
pub mod confirm;
pub mod history;
pub mod import;
mod import_errors;
pub mod queue;
pub mod raise;
pub mod report;
pub mod review;
pub mod sign_in;
pub mod trial;
mod value_fields;
