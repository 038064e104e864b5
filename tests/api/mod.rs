//! The JSON API and MCP, a file for each area.

mod audit;
mod backtest;
mod checks;
mod claims;
mod conventions;
mod erasure;
mod escalations;
mod figures;
mod grants;
mod import;
mod litellm;
mod mail;
mod mcp;
mod people;
mod plain_messages;
mod price_book;
mod pushes;
mod revisits;
mod roles;
mod shopify;
mod source_changes;
mod sources;
mod stripe;
mod watches;
mod webhooks;
