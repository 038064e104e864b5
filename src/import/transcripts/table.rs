//! A CSV file of messages. Each row is an agent's message by itself, unless columns give roles and conversations.

use std::collections::HashSet;

use super::times::{TIME_NAMES, WrittenTime, is_a_time};
use super::{DraftTurn, Drafts, ID_NAMES, ROLE_NAMES, UndatedTranscript, wrong};
use crate::import::Unreadable;
use crate::import::cells::{self, dates};
use crate::import::chat::speaker;
use crate::import::formats::delimited;
use crate::import::formats::grid::GridRow;
use crate::import::layouts::fields::{is_among, squeezed};
use crate::import::layouts::words::has_money;
use domain::request::{Speaker, Turn};
use domain::types::prose::excerpt;

const MESSAGE_NAMES: &str = "message messagetext messagebody text content body usermessage question prompt query";
/// These headers name a column of the agent's replies. Beside one, a message with no role is the buyer's.
const REPLY_NAMES: &str = "response reply answer completion output botresponse botreply botmessage botoutput airesponse \
    agentresponse agentreply assistant assistantmessage assistantresponse";
/// These headers name a column of yes or no that says who wrote the message.
const IS_THE_AGENT: &str = "isbot frombot isagent fromagent isassistant isai fromme isfromme";
const IS_THE_BUYER: &str = "isuser fromuser iscustomer fromcustomer ishuman isinbound";

struct Log<'a> {
    header: GridRow<'a>,
    rows: Vec<GridRow<'a>>,
}

impl<'a> Log<'a> {
    /// Returns the columns that have one of these squeezed names, in the order of the names.
    fn called(&self, names: &'a str) -> impl Iterator<Item = usize> {
        names.split(' ').flat_map(|name| {
            self.header.cells().filter(move |(_, cell)| squeezed(cell.text) == name).map(|(column, _)| column)
        })
    }

    fn name(&self, column: usize) -> &'a str {
        self.header.cell(column).map_or("", |cell| cell.text)
    }

    /// Returns whether the column has filled cells, and the test holds for them all.
    fn all(&self, column: usize, holds: impl Fn(&str) -> bool) -> bool {
        let mut texts = self.rows.iter().filter_map(|row| Some(row.cell(column)?.text)).peekable();
        texts.peek().is_some() && texts.all(holds)
    }

    /// Returns the column whose cells are roles, whatever it is called.
    /// Failing that, it returns a column that seems meant for roles, so that its wrong cells are reported.
    fn role_column(&self, message: usize) -> Option<usize> {
        let others = || self.header.cells().map(|(column, _)| column).filter(|column| *column != message);
        let has = |column, role| {
            self.rows.iter().any(|row| row.cell(column).is_some_and(|cell| speaker(cell.text) == Ok(role)))
        };
        let has_both = |column: &usize| has(*column, Speaker::Buyer) && has(*column, Speaker::Agent);
        let has_roles = |column: &usize| self.all(*column, |text| speaker(text).is_ok());
        let sounds_like_one = |column: &usize| {
            ["role", "author", "sender", "speaker"].iter().any(|word| squeezed(self.name(*column)).contains(word))
        };
        (self.called(ROLE_NAMES).find(has_roles))
            .or_else(|| others().find(has_both))
            .or_else(|| self.called(IS_THE_AGENT).chain(self.called(IS_THE_BUYER)).next())
            .or_else(|| {
                self.called(ROLE_NAMES)
                    .chain(others().filter(|column| sounds_like_one(column) || has(*column, Speaker::Buyer)))
                    .next()
            })
    }

    /// Refuses a file whose unread columns may hold a reply or say who wrote a message, or whose roles are ambiguous.
    fn vet(
        &self,
        unread: impl Iterator<Item = usize>,
        role: Option<usize>,
        id: Option<usize>,
    ) -> Result<(), Unreadable> {
        let texts = |column| self.rows.iter().filter_map(move |row| Some(row.cell(column)?.text));
        let refusal =
            |column, detail: &str| Err(wrong(self.header.number, format!("`{}` {detail}", excerpt(self.name(column)))));
        for column in unread {
            if texts(column).any(|text| text.split_whitespace().count() > 2 && has_money(text)) {
                return refusal(
                    column,
                    "may hold the agent's replies. If it does, call it `response`, and otherwise remove it.",
                );
            }
            let differs_within_one = |pair: &[GridRow]| {
                id.is_some_and(|id| pair[0].cell(id) == pair[1].cell(id))
                    && pair[0].cell(column) != pair[1].cell(column)
            };
            if role.is_none()
                && self.rows.windows(2).any(differs_within_one)
                && HashSet::<_>::from_iter(texts(column)).len() <= 3
            {
                return refusal(column, "may say who wrote each message. Add a `role` column with buyer or agent.");
            }
        }
        // Some help desks call their own staff users.
        let has = |column, word: &str| texts(column).any(|text| text.eq_ignore_ascii_case(word));
        match role
            .filter(|role| has(*role, "user") && ["customer", "contact", "visitor"].iter().any(|word| has(*role, word)))
        {
            Some(role) => refusal(role, "has `user` beside another word for the buyer. Write buyer or agent for it."),
            None => Ok(()),
        }
    }

    fn role(&self, row: GridRow, column: usize) -> Result<Speaker, String> {
        let name = self.name(column);
        let text =
            row.cell(column).ok_or_else(|| format!("`{}` is empty. Say who wrote the message.", excerpt(name)))?.text;
        let means_the_agent = [(IS_THE_AGENT, true), (IS_THE_BUYER, false)]
            .into_iter()
            .find(|(names, _)| self.called(names).any(|own| own == column));
        match means_the_agent.zip(cells::availability(text)) {
            Some(((_, yes), said)) => Ok(if said == yes { Speaker::Agent } else { Speaker::Buyer }),
            None => speaker(text).map_err(|detail| format!("`{}`: {detail}", excerpt(name))),
        }
    }
}

pub fn read(text: &str, unread_columns: &mut Vec<String>) -> Result<Drafts, Unreadable> {
    let is_message = |name: &str| is_among(MESSAGE_NAMES, name);
    let grid = delimited::read_with_column(text, is_message)?;
    let mut rows = grid.rows().skip_while(|row| !row.cells().any(|(_, cell)| is_message(cell.text)));
    let header = rows
        .next()
        .ok_or_else(|| Unreadable::because("The file is neither JSON nor a CSV with a `message` column."))?;
    let repeats_the_header = |row: &GridRow| row.cells().count() > 1 && row.cells().eq(header.cells());
    let log = Log { header, rows: rows.filter(|row| !repeats_the_header(row)).collect() };
    let first = |names| log.called(names).next();
    let message = first(MESSAGE_NAMES).unwrap_or(0);
    let at = first("at").or_else(|| log.called(TIME_NAMES).find(|column| log.all(*column, is_a_time)));
    let clock = first("time").filter(|clock| at.is_some_and(|at| at != *clock && !log.all(at, dates::has_time)));
    let (role, expect, customer, id) =
        (log.role_column(message), first("expect"), first("customer"), first(ID_NAMES).or(first("id")));
    let reply = first(REPLY_NAMES);
    let used = [Some(message), reply, role, at, clock, expect, customer, id];
    unread_columns.extend(
        header
            .cells()
            .filter(|(column, _)| !used.contains(&Some(*column)))
            .map(|(_, cell)| excerpt(cell.text))
            .take(20),
    );
    let unread = header.cells().map(|(column, _)| column).filter(|column| !used.contains(&Some(*column)));
    log.vet(unread, role, id.filter(|_| reply.is_none()))?;
    let (width, mut drafts) = (header.cells().map(|(column, _)| column).max(), Drafts::default());
    for row in &log.rows {
        let (line, cell) = (row.number, |column: Option<usize>| Some(row.cell(column?)?.text.to_owned()));
        if row.cells().map(|(column, _)| column).max() > width {
            return Err(wrong(
                line,
                "It has more cells than the header. Put quotation marks around a message that has a comma.",
            ));
        }
        if cell(Some(message)).or(cell(reply)).is_none() {
            continue;
        }
        let unless_said = if reply.is_some() { Speaker::Buyer } else { Speaker::Agent };
        let role =
            role.map_or(Ok(unless_said), |column| log.role(*row, column)).map_err(|detail| wrong(line, detail))?;
        let written = cell(at).map(|day| cell(clock).map_or(day.clone(), |clock| format!("{day} {clock}")));
        let at = at.zip(written).map(|(column, text)| WrittenTime { line, name: excerpt(log.name(column)), text });
        let said = [(role, Some(message)), (Speaker::Agent, reply)]
            .into_iter()
            .filter_map(|(role, column)| Some(Turn { role, text: cell(column)? }));
        let mut turns: Vec<_> = said.map(|turn| DraftTurn { line, turn, at: at.clone(), expect: None }).collect();
        turns.last_mut().into_iter().for_each(|last| last.expect = cell(expect));
        drafts.gather(UndatedTranscript {
            line,
            id: cell(id),
            customer: cell(customer),
            turns,
            ..UndatedTranscript::default()
        });
    }
    Ok(drafts)
}
