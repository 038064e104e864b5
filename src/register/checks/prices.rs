//! The prices that a message is judged against outside the writer: the register's, or those of a price list.

use std::sync::Arc;

use foldhash::HashMap;

use super::names::NamesAt;
use super::second_reader::SecondReader;
use crate::error::{Error, Result};
use crate::import::{self, Options};
use crate::register::Register;
use crate::store::tables::{claims, history};
use domain::claim::Claim;
use domain::claim::state::ResolvedClaim;
use domain::decide::Context;
use domain::decide::claims::import::{ImportRow, plan};
use domain::ledger::state::State;
use domain::records::people::Caller;
use domain::types::interval::Interval;
use domain::types::names::ClaimKey;
use domain::types::time::{DAY, Time};

#[derive(Clone, Copy)]
pub enum Prices<'a> {
    Register(&'a Register),
    List(&'a TrialPrices, Option<&'a SecondReader>),
}

/// A file of claims, each of which counts as owned and just confirmed.
pub struct TrialPrices {
    claims: HashMap<ClaimKey, Arc<Claim>>,
    pub names: NamesAt,
    now: Time,
}

impl TrialPrices {
    pub fn read(file: &[u8], options: &Options, now: Time) -> Result<Self> {
        let mut parsed = import::read(file, options, now)?;
        // A next value is kept as scheduled whatever its date, so that a message of any date can be judged.
        let cx = Context { state: &State::empty(), caller: &Caller::SYSTEM, now: Time(0), seq: 0 };
        let mut claims = Vec::new();
        for row in parsed.rows {
            let review_interval = Some(Interval::seconds(DAY.as_secs()));
            let row = ImportRow { owner: None, last_checked: None, commit_within: None, review_interval, ..row };
            match plan(&cx, &row) {
                Ok(planned) => claims.extend(planned.map(|(claim, _)| Arc::new(claim))),
                Err(fault) => parsed.errors.add(row.number, fault.column, fault.rejection.reason),
            }
        }
        if !parsed.errors.is_empty() {
            return Err(Error::BadFile { errors: parsed.errors.into_list(), warnings: parsed.warnings.into_list() });
        }
        let names = NamesAt::of(&claims);
        Ok(Self { claims: claims.into_iter().map(|claim| (claim.key.clone(), claim)).collect(), names, now })
    }

    fn confirmed(&self, key: &ClaimKey, at: Time) -> Option<ResolvedClaim> {
        let listed = self.claims.get(key)?;
        let claim = Claim { last_checked_at: Some(at), ..listed.at(at).unwrap_or_else(|| Claim::clone(listed)) };
        Some(ResolvedClaim { claim: claim.into(), owner_is_active: true, source_read_at: None })
    }
}

impl Prices<'_> {
    pub fn reader(&self) -> Option<&SecondReader> {
        match self {
            Self::Register(register) => register.reader.get(),
            Self::List(_, reader) => *reader,
        }
    }

    pub fn now(&self) -> Result<Time> {
        match self {
            Self::Register(register) => register.trusted_now(),
            Self::List(list, _) => Ok(list.now),
        }
    }

    pub async fn claims(&self, keys: &[&ClaimKey], as_of: Option<Time>) -> Result<Vec<ResolvedClaim>> {
        Ok(match self {
            _ if keys.is_empty() => Vec::new(),
            Self::Register(register) => claims::get(&mut register.check_db().await?, keys, as_of).await?,
            Self::List(list, _) => {
                keys.iter().filter_map(|key| list.confirmed(key, as_of.unwrap_or(list.now))).collect()
            }
        })
    }

    /// Returns the versions that these claims had up to a moment, newest first. A price list has none.
    pub async fn versions(&self, keys: &[&ClaimKey], until: Time) -> Result<Vec<Claim>> {
        Ok(match self {
            Self::Register(register) => history::versions_until(&mut register.check_db().await?, keys, until).await?,
            Self::List(..) => Vec::new(),
        })
    }
}
