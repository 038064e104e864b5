//! The queries, a file for each table or family of tables.

pub mod append;
pub mod checks;
pub mod claims;
pub mod credentials;
pub mod deliveries;
pub mod escalations;
pub mod events;
pub mod follow_ups;
pub mod index;
pub mod leases;
pub mod ledger;
pub mod loading;
pub mod pending;
pub mod records;
