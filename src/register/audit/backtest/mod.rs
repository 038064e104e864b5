//! Finds what would have been stopped in past conversations. Nothing is stored, and nobody is alerted.

mod replies;

use std::pin::pin;

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;
use utoipa::{IntoParams, ToSchema};

use self::replies::{Reply, Stretch, stretches};
use super::tallies::{Objections, Refusals, StoppedCounts, Tally};
use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::error::{Error, Result};
use crate::import::transcripts::{self, Expectation, Transcript, TranscriptHints, Transcripts};
use crate::import::{DateOrder, Unreadable, Zone};
use crate::register::Register;
use crate::register::checks::prices::Prices;
use crate::register::checks::shares::Share;
use crate::store::tables::checks::CheckGroup;
use crate::store::tables::{history, index};
use domain::answers::check::{Answer, LedgerPlace, Refusal};
use domain::answers::claim::{Audience, CitedClaim};
use domain::answers::reading::{FigureAnswer, TermAnswer};
use domain::limits;
use domain::records::check::{Check, CheckText};
use domain::records::outcome::Sending;
use domain::request::Speaker;
use domain::types::prose::{counted, excerpt};
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

const QUESTION_CHARS: usize = 1_000;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct BacktestOptions {
    /// The tools whose results are the buyer's own records, with commas between them.
    #[param(example = "get_order,get_account")]
    pub records: String,
    /// Settles 03/04/2026: "dmy" or "mdy".
    #[param(inline)]
    pub date_order: Option<DateOrder>,
    /// The zone of times that name none, such as "Australia/Sydney". It defaults to UTC.
    #[param(inline)]
    pub time_zone: Option<Zone>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Backtest {
    /// Those of the agent.
    pub messages: usize,
    pub with_figures: usize,
    pub would_have_stopped: usize,
    /// It splits `would_have_stopped` into `wrong`, `unusable`, `unclear` and `other`.
    pub by_finding: Vec<Tally>,
    /// Messages that have an `expect`.
    pub with_expectation: usize,
    /// Those of them that were judged otherwise.
    pub unexpected: usize,
    /// Messages with no `at`, or from before the first claim.
    pub judged_against_today: usize,
    /// Messages that a model was to read, and did not.
    pub reader_failed: usize,
    /// What to know before trusting these numbers.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub refusals: Refusals,
    /// The refused messages, at most 10,000, in the file's order.
    pub items: Vec<StoppedMessage>,
    /// The messages that were allowed although their `expect` is `refused`, likewise.
    pub missed: Vec<StoppedMessage>,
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
    /// What the buyer had last said.
    pub asked: Option<String>,
    pub message: String,
    pub expect: Option<Expectation>,
    pub refusals: Vec<Refusal>,
    pub figures: Vec<FigureAnswer>,
    pub terms: Vec<TermAnswer>,
    pub promises: Vec<TermAnswer>,
    pub claims: Vec<CitedClaim>,
}

/// The right to hold a backtest's file in memory. One backtest runs at a time.
pub struct BacktestTurn(#[expect(dead_code, reason = "held for its drop")] OwnedSemaphorePermit);

/// A file of conversations that has been read and not yet judged.
pub struct Prepared {
    transcripts: Vec<Transcript>,
    notes: Vec<String>,
    _turn: Option<BacktestTurn>,
}

impl Prepared {
    pub fn read(file: &[u8], options: &BacktestOptions) -> Result<Self, Rejection> {
        let records: Vec<&str> = options.records.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        let Transcripts { conversations, tools, unread_columns } = transcripts::read(
            file,
            TranscriptHints { records: &records, date_order: options.date_order, time_zone: options.time_zone },
        )
        .map_err(|unreadable| match unreadable {
            Unreadable::TooLarge(detail) => Rejection::new(Fault::TooLarge, "too_large", detail),
            prose @ Unreadable::Prose(_) => Rejection::new(Fault::Invalid, "invalid_file", prose.to_string()),
            Unreadable::Wrong(notice) => {
                let line = notice.row.map_or(String::new(), |line| format!("Line {line}: "));
                Rejection::new(Fault::Invalid, "invalid_file", line + &notice.detail)
            }
        })?;
        let unseen = records.iter().filter(|name| !tools.contains(**name));
        let mut notes: Vec<String> =
            unseen.map(|name| format!("The file has no result of a tool named `{}`.", excerpt(name))).collect();
        if !tools.is_empty() && notes.len() == records.len() {
            let tools = tools.iter().take(20).map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
            notes.push(format!(
                "No tool's results were taken as the buyer's records, so figures from their orders are refused. The file has: {tools}."
            ));
        }
        if !unread_columns.is_empty() {
            notes.push(format!("These columns were not read: {}.", unread_columns.join(", ")));
        }
        Ok(Self { transcripts: conversations, notes, _turn: None })
    }
}

impl Register {
    /// Waits for the running backtest to end. Call this before the file is read into memory.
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
        blocking(move || Ok(Prepared { _turn: Some(turn), ..Prepared::read(&file, &options)? })).await?
    }
}

impl Prices<'_> {
    /// Returns a warning of how many calls the backtest may make to the model, since calls may cost money.
    pub fn calls_foretold(&self, prepared: &Prepared) -> Option<String> {
        let replies = prepared.transcripts.iter().flat_map(|each| &each.turns).filter(|turn| turn.is_reply()).count();
        Some(format!("This makes at most {} to the model {}.", counted(replies, "call"), self.reader()?.model()))
    }

    /// `progress` is called with the number of messages judged so far, and the number in all.
    pub async fn backtest(&self, prepared: Prepared, progress: impl Fn(usize, usize)) -> Result<Backtest> {
        let Prepared { transcripts, mut notes, _turn } = prepared;
        let now = self.now()?;
        let (known_times, today) = match self {
            Self::Register(register) => {
                let began = history::first_change_at(&mut register.db().await?).await?;
                (began.map(|began| began..=now), register.names().await?)
            }
            Self::List(list, _) => (Some(Time(i64::MIN)..=Time::END), list.names.clone()),
        };
        if known_times.is_none() {
            notes.push("The register has no claims, so every price is refused. Import a price list first.".into());
        }
        let stretches = stretches(transcripts, |at| known_times.as_ref().is_some_and(|known| known.contains(at)));
        let total = stretches.iter().map(Stretch::replies).sum();
        let side_by_side = self.reader().map_or(1, |_| limits::READER_CALLS_OF_A_BACKTEST);
        let share = Share::default();
        let judge = async |Reply { stretch, names, turn, read }| {
            let read = self.with_the_second_reader(read, stretch.at, &share, Instant::now()).await?;
            Ok((self.look_closely(read, &names, stretch.at, &share).await?, stretch, turn))
        };
        let mut judged = pin!(self.replies(stretches, &today).map_ok(judge).try_buffer_unordered(side_by_side));
        let mut count = BacktestSoFar::default();
        while let Some(((check, texts), stretch, turn)) = judged.try_next().await? {
            count.add(&stretch, turn, &check, &texts, now);
            progress(count.backtest.messages, total);
        }
        if let failed @ 1.. = count.backtest.reader_failed {
            let reason = self.reader().and_then(|reader| reader.recent_trouble(now)).map(|trouble| trouble.reason);
            notes.push(format!(
                "The model gave no reading of {}, so the built-in reader's verdict stands there. {}",
                counted(failed, "message"),
                reason.as_deref().unwrap_or("They are too long for it.")
            ));
        }
        if count.backtest.messages < total {
            return Err(Error::Unavailable("a background thread failed".into()));
        }
        if let (Self::Register(_), undated @ 1..) = (self, count.backtest.judged_against_today) {
            notes.push(format!(
                "{} had no `at`, or one from before the first claim, so today's register was used. A price that has changed since counts as wrong.",
                counted(undated, "message")
            ));
        }
        Ok(count.into_backtest(notes))
    }
}

/// The running totals of a backtest.
#[derive(Default)]
struct BacktestSoFar {
    backtest: Backtest,
    objections: Objections,
    findings: StoppedCounts,
}

impl BacktestSoFar {
    fn add(
        &mut self,
        Stretch { transcript, at, .. }: &Stretch,
        turn: usize,
        check: &Check,
        texts: &CheckText,
        now: Time,
    ) {
        let (backtest, verdict, expect) = (&mut self.backtest, &check.verdict, transcript.turns[turn].expect);
        let is_unexpected = expect.is_some_and(|expect| verdict.allowed != (expect == Expectation::Allowed));
        backtest.messages += 1;
        backtest.with_figures += usize::from(!verdict.figures.is_empty());
        backtest.judged_against_today += usize::from(at.is_none());
        backtest.reader_failed += usize::from(check.asked.reading.model_failed);
        backtest.with_expectation += usize::from(expect.is_some());
        backtest.unexpected += usize::from(is_unexpected);
        let listed = match verdict.stopped_as() {
            Some(finding) => {
                let (objections, outcome) = (index::objections(check), Some(Sending::Sent));
                backtest.would_have_stopped += 1;
                self.findings.add(finding, 1, true);
                self.objections.add(&CheckGroup { objections, outcome, checks: 1, ..CheckGroup::default() });
                &mut backtest.items
            }
            None if is_unexpected => &mut backtest.missed,
            None => return,
        };
        if listed.len() < limits::BACKTEST_ITEMS {
            let Answer { refusals, figures, terms, promises, claims, .. } =
                Answer::build(check, &[], Some(texts), Audience::Staff, at.unwrap_or(now), LedgerPlace::default());
            let (id, line, as_of, message) = (transcript.id.clone(), transcript.line, *at, texts.text().to_owned());
            let asked = transcript.turns[..turn].iter().rfind(|earlier| earlier.turn.role == Speaker::Buyer);
            listed.push(StoppedMessage {
                asked: asked.map(|asked| asked.turn.text.chars().take(QUESTION_CHARS).collect()),
                id,
                line,
                turn,
                as_of,
                message,
                expect,
                refusals,
                figures,
                terms,
                promises,
                claims,
            });
        }
    }

    fn into_backtest(self, notes: Vec<String>) -> Backtest {
        let Self { mut backtest, objections, findings } = self;
        for listed in [&mut backtest.items, &mut backtest.missed] {
            listed.sort_by_key(|item| (item.line, item.turn));
        }
        Backtest { refusals: objections.into(), by_finding: findings.into(), notes, ..backtest }
    }
}
