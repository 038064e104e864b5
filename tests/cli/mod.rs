//! The commands, and the documents that describe them.

mod commands;
mod documents;
mod postgres;
mod sealing;
