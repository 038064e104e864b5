//! The queries, a file for each table or family of tables.

pub mod append;
pub mod checks;
pub mod claims;
pub mod clock;
pub mod credentials;
pub mod deliveries;
pub mod erasure;
pub mod escalations;
pub mod events;
pub mod follow_ups;
pub mod head;
pub mod history;
pub mod index;
pub mod leases;
pub mod ledger;
pub mod loading;
pub mod marks;
pub mod pending;
pub mod records;
pub mod reviews;
pub mod scanning;
pub mod schedule;
pub mod subjects;
pub mod unsettled;
pub mod work;
