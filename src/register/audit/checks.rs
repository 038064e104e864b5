//! Finds past checks.

use serde::Serialize;
use utoipa::ToSchema;

use super::check_query::CheckQuery;
use super::check_record::{CheckRecord, attach_reviews};
use super::text_search::TextSearch;
use super::viewer::Viewer;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::{Cursor, Page};
use crate::store::tables::checks::{self, SeqRange};
use crate::store::tables::ledger;
use domain::answers::claim::Audience;
use domain::limits;
use domain::types::ids::{CHECK_PREFIX, id_number};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Debug, Serialize, ToSchema)]
pub struct FoundChecks {
    pub items: Vec<CheckRecord>,
    /// After a text search, or where checks are very large, a page may be short and still have a next one.
    pub next_cursor: Option<String>,
    /// The period that was covered. Null where it is open.
    pub from: Option<Time>,
    pub to: Option<Time>,
}

impl Register {
    /// Returns the matching checks, newest first.
    pub async fn checks(&self, permit: &Permit<may::ReadChecks>, query: &CheckQuery) -> Result<FoundChecks> {
        self.find_checks(query, &self.viewer(permit).await?).await
    }

    pub(crate) async fn find_checks(&self, query: &CheckQuery, viewer: &Viewer) -> Result<FoundChecks> {
        viewer.may_ask(query)?;
        let needle = TextSearch::of(query);
        let to = query.to.or_else(|| needle.as_ref().map(|_| self.end_of_now()));
        let from = query.from.or(to.filter(|_| needle.is_some()).map(|to| to - limits::DEFAULT_PERIOD));
        period_fits(from, to)?;
        let before = query.cursor.number()?.unwrap_or(u64::MAX);
        let period = checks::span(&mut self.db().await?, from, query.to).await?;
        let mut span = period.map(|span| SeqRange { last: span.last.min(before.saturating_sub(1)), ..span });
        let (mut filter, mut found, mut looked_at) = (query.filter(period), Vec::new(), 0);
        if viewer.is_an_owner() {
            span = span.filter(|_| query.allowed != Some(true));
            filter.allowed = Some(false);
        }
        let mut bytes_found = 0;
        while let Some(left) = span.filter(|left| left.first <= left.last && found.len() < query.limit.probe()) {
            if looked_at >= limits::SEARCH_CHECKS || bytes_found >= limits::PAGE_BYTES {
                return Ok(FoundChecks {
                    items: found,
                    next_cursor: Some(Cursor::at(&(left.last + 1).to_string())),
                    from,
                    to,
                });
            }
            let wanted = if needle.is_some() || viewer.is_an_owner() {
                limits::SCAN_PAGE
            } else {
                limits::SCAN_PAGE.min(query.limit.probe() - found.len())
            };
            let mut db = self.db().await?;
            let matching = checks::find(&mut db, &filter, left, wanted).await?;
            let ((seqs, bytes), found_before) = (ledger::newest_that_fit(&mut db, &matching).await?, found.len());
            let stored = checks::load(&mut db, &seqs).await?.into_iter();
            let stored = stored.filter(|stored| needle.as_ref().is_none_or(|needle| needle.may_find(stored)));
            let records = stored.filter_map(|stored| CheckRecord::of(stored, viewer.audience()).transpose());
            let mut records = records.collect::<Result<Vec<_>>>()?;
            // This comes before the text search, which must not find what the viewer may not see.
            viewer.narrow(&mut db, &mut records).await?;
            records.retain(|record| needle.as_ref().is_none_or(|needle| needle.finds(record)));
            if viewer.audience() == Audience::Staff {
                attach_reviews(&mut db, &mut records).await?;
            }
            found.append(&mut records);
            looked_at += seqs.len();
            bytes_found += bytes * (found.len() - found_before) as u64 / seqs.len().max(1) as u64;
            span = seqs
                .last()
                .filter(|_| matching.len() == wanted || seqs.len() < matching.len())
                .map(|oldest| SeqRange { last: oldest - 1, ..left });
        }
        let Page { items, next_cursor } = Page::cut(found, query.limit, |record| record.answer.ledger.seq.to_string());
        Ok(FoundChecks { items, next_cursor, from, to })
    }

    /// Counts the matches on all pages. Returns `None` for a text search, which would have to read every check.
    pub async fn count_checks(&self, _: &Permit<may::Audit>, query: &CheckQuery) -> Result<Option<u64>> {
        let mut db = self.db().await?;
        Ok(match checks::span(&mut db, query.from, query.to).await? {
            _ if TextSearch::of(query).is_some() => None,
            Some(span) => Some(checks::count(&mut db, &query.filter(Some(span)), span).await?),
            None => Some(0),
        })
    }

    /// Returns the end of a period that ends now. An end is exclusive, so it lies just after this microsecond.
    pub(crate) fn end_of_now(&self) -> Time {
        Time(self.now().0 + 1)
    }

    pub async fn check_record(&self, permit: &Permit<may::ReadChecks>, id: &str) -> Result<CheckRecord> {
        let viewer = self.viewer(permit).await?;
        let check = self.find_check(&viewer, id).await?;
        if viewer.is_an_owner() && check.answer.allowed {
            return Err(Rejection::forbidden("An owner may read only the checks that were refused.").into());
        }
        Ok(check)
    }

    pub(super) async fn find_check(&self, viewer: &Viewer, id: &str) -> Result<CheckRecord> {
        let (missing, mut db) = (|| Rejection::missing("check", id), self.db().await?);
        let stored = checks::load(&mut db, &[id_number(CHECK_PREFIX, id).ok_or_else(missing)?]).await?.pop();
        let mut found = vec![CheckRecord::of(stored.ok_or_else(missing)?, Audience::Staff)?.ok_or_else(missing)?];
        viewer.narrow(&mut db, &mut found).await?;
        attach_reviews(&mut db, &mut found).await?;
        Ok(found.pop().ok_or_else(|| Rejection::forbidden("This check concerns none of your claims."))?)
    }
}

pub(crate) fn period_fits(from: Option<Time>, to: Option<Time>) -> Result<(), Rejection> {
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        Err(Rejection::invalid("from", "it is later than `to`, the end of the period. Swap them."))
    } else {
        Ok(())
    }
}
