//! What would have been stopped in past conversations. Nothing is stored, and nobody is alerted.

use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;
use utoipa::{IntoParams, ToSchema};

use super::tallies::{Objections, Refusals};
use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::error::{Error, Result};
use crate::import::Unreadable;
use crate::import::transcripts::{self, Transcript, Transcripts};
use crate::register::Register;
use crate::register::checks::names::NamesAt;
use crate::store::tables::checks::Group;
use crate::store::tables::{history, index};
use domain::answers::check::{Answer, LedgerPlace, Refusal};
use domain::answers::claim::{Audience, CitedClaim};
use domain::answers::reading::{FigureAnswer, TermAnswer};
use domain::limits;
use domain::reading::check::{ReadCheck, read_after};
use domain::reading::conversation::Conversation;
use domain::records::outcome::Sending;
use domain::request::{Action, CheckRequest, OrShorthand, Speaker, Turn};
use domain::types::prose::{counted, excerpt};
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

/// Of one conversation, read at a time.
const TURNS: usize = 50;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct BacktestOptions {
    /// The tools whose results are the buyer's own records, with commas between them.
    #[param(example = "get_order,get_account")]
    pub records: String,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Backtest {
    /// Those of the agent.
    pub messages: usize,
    pub with_figures: usize,
    pub would_have_stopped: usize,
    /// Messages with no `at`, or from before the first claim.
    pub judged_against_today: usize,
    /// What to know before trusting these numbers.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub refusals: Refusals,
    /// The refused messages, at most 10,000, in the file's order.
    pub items: Vec<StoppedMessage>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StoppedMessage {
    /// Its conversation's.
    pub id: Option<String>,
    /// Where that starts in the file.
    pub line: usize,
    /// Its place among the turns or messages, from 0.
    pub turn: usize,
    /// Null where it was judged against today's register.
    pub as_of: Option<Time>,
    pub message: String,
    pub refusals: Vec<Refusal>,
    pub figures: Vec<FigureAnswer>,
    pub terms: Vec<TermAnswer>,
    pub claims: Vec<CitedClaim>,
}

/// The right to hold a file in memory. One backtest runs at a time.
pub struct BacktestTurn(#[expect(dead_code, reason = "held for its drop")] OwnedSemaphorePermit);

/// A file that has been read and not yet judged.
pub struct Prepared {
    transcripts: Vec<Transcript>,
    notes: Vec<String>,
    _turn: BacktestTurn,
}

fn is_reply(turn: &Turn) -> bool {
    turn.role == Speaker::Agent && !turn.text.trim().is_empty()
}

/// Each reply among these turns, with its place.
fn read_replies(conversation: &mut Conversation, turns: Vec<(usize, Turn)>) -> Vec<(usize, ReadCheck)> {
    let mut replies = Vec::new();
    for (place, turn) in turns {
        if is_reply(&turn) {
            let action = OrShorthand(Action { message: Some(turn.text.clone()), ..Action::default() });
            replies.push((place, read_after(&CheckRequest { action, ..CheckRequest::default() }, conversation)));
        }
        conversation.add(&turn);
    }
    replies
}

impl Register {
    /// Taken before the file is read.
    pub async fn backtest_turn(&self, _: &Permit<may::TryACheck>) -> Result<BacktestTurn> {
        let turn = tokio::time::timeout(limits::WRITE_LOCK_WAIT, self.backtesting.clone().acquire_owned()).await;
        let busy = Error::Limited {
            detail: "Another backtest is running. Try again when it has finished.",
            retry_after: limits::WRITE_LOCK_WAIT,
        };
        turn.ok().and_then(Result::ok).map(BacktestTurn).ok_or(busy)
    }

    pub async fn prepare_backtest(
        &self,
        turn: BacktestTurn,
        file: Vec<u8>,
        options: BacktestOptions,
    ) -> Result<Prepared> {
        blocking(move || {
            let records: Vec<&str> = options.records.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
            let Transcripts { conversations, tools, unread_columns } = transcripts::read(&file, &records).map_err(|unreadable| match unreadable {
                Unreadable::TooLarge(detail) => Rejection::new(Fault::TooLarge, "too_large", detail),
                Unreadable::Wrong(notice) => Rejection::new(Fault::Invalid, "invalid_file", notice.row.map_or(String::new(), |line| format!("Line {line}: ")) + &notice.detail),
            })?;
            let unseen = records.iter().filter(|name| !tools.contains(**name));
            let mut notes: Vec<String> = unseen.map(|name| format!("The file has no result of a tool named `{}`.", excerpt(name))).collect();
            if !tools.is_empty() && notes.len() == records.len() {
                let tools: Vec<String> = tools.iter().take(20).map(|name| excerpt(name)).collect();
                notes.push(format!("No tool's results were taken as the buyer's records, so figures from their orders are refused. The file has: {}.", tools.join(", ")));
            }
            notes.extend((!unread_columns.is_empty()).then(|| format!("These columns were not read: {}.", unread_columns.join(", "))));
Ok(Prepared { transcripts: conversations, notes, _turn: turn })
        })
        .await?
    }

    /// `progress` is given the messages done, and the messages in all.
    pub async fn backtest(&self, prepared: Prepared, progress: impl Fn(usize, usize)) -> Result<Backtest> {
        let Prepared { mut transcripts, notes, _turn } = prepared;
        let (now, began) = (self.trusted_now()?, history::first_change_at(&mut self.db().await?).await?);
        transcripts
            .iter_mut()
            .for_each(|each| each.at = each.at.filter(|at| began.is_some_and(|began| began <= *at) && *at <= now));
        // In order of time, so that the names of the past are built up once.
        transcripts.sort_by_key(|each| each.at);
        let total = transcripts.iter().flat_map(|each| &each.turns).filter(|turn| is_reply(turn)).count();
        let (mut backtest, mut objections) = (Backtest { notes, ..Backtest::default() }, Objections::default());
        let (today, mut then) = (self.names().await?, NamesAt::default());
        for Transcript { line, id, at, customer, turns } in transcripts {
            if let Some(at) = at {
                then = self.names_until(then, at).await?;
            }
            let mut conversation = Conversation::new(
                if at.is_some() { &then } else { &today }.for_customer(customer.as_ref()).await?,
                true,
            );
            let mut turns = turns.into_iter().enumerate();
            while turns.len() > 0 {
                let some = turns.by_ref().take(TURNS).collect();
                let replies;
                (replies, conversation) =
                    blocking(move || (read_replies(&mut conversation, some), conversation)).await?;
                for (turn, read) in replies {
                    let (check, texts) = self.look_closely(read, at).await?;
                    backtest.messages += 1;
                    backtest.with_figures += usize::from(!check.verdict.figures.is_empty());
                    backtest.judged_against_today += usize::from(at.is_none());
                    progress(backtest.messages, total);
                    if check.verdict.allowed {
                        continue;
                    }
                    backtest.would_have_stopped += 1;
                    objections.add(&Group {
                        objections: index::objections(&check),
                        outcome: Some(Sending::Sent),
                        checks: 1,
                        ..Group::default()
                    });
                    if backtest.items.len() < limits::BACKTEST_ITEMS {
                        let answer = Answer::build(
                            &check,
                            &[],
                            Some(&texts),
                            Audience::Staff,
                            at.unwrap_or(now),
                            LedgerPlace::default(),
                        );
                        let Answer { refusals, figures, terms, claims, .. } = answer;
                        let message = texts.text().to_owned();
                        backtest.items.push(StoppedMessage {
                            id: id.clone(),
                            line,
                            turn,
                            as_of: at,
                            message,
                            refusals,
                            figures,
                            terms,
                            claims,
                        });
                    }
                }
            }
        }
        backtest.items.sort_by_key(|item| (item.line, item.turn));
        backtest.notes.extend(
            began
                .is_none()
                .then(|| "The register has no claims, so every price is refused. Import a price list first.".into()),
        );
        backtest.notes.extend((backtest.judged_against_today > 0).then(|| {
            format!("{} had no `at`, or one from before the first claim, so today's register was used. A price that has changed since counts as wrong.", counted(backtest.judged_against_today, "message"))
        }));
        Ok(Backtest { refusals: objections.into(), ..backtest })
    }
}
