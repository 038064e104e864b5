//! Reads and searches claims.

pub mod aliases;
pub mod changes;
pub mod first_steps;
pub mod history;
pub mod import;
pub mod price_list;
pub mod queue;
mod search;
pub mod subject_index;
pub mod value_changes;

use serde::Deserialize;
use utoipa::IntoParams;

use super::Register;
use super::paging::{Cursor, Limit, Page};
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::store::tables::claims::{self, ClaimFilter, Scope};
use crate::store::tables::subjects;
use domain::answers::card::Card;
use domain::answers::claim::{Audience, ClaimView};
use domain::claim::state::{ClaimState, Purpose, ResolvedClaim};
use domain::records::people::Caller;
use domain::records::snapshot::Snapshot;
use domain::rules::CURRENT;
use domain::types::names::{ClaimKey, Email, Label};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ClaimQuery {
    /// Words in the key, the statement, the aliases or the tags, with or without accents.
    /// If no claim has them all, `GET /claims` gives those that have some, the best match first.
    pub q: Option<String>,
    /// Without it, every state but `retired`.
    #[param(inline)]
    pub state: Option<ClaimState>,
    #[param(inline)]
    pub owner: Option<Email>,
    #[param(inline)]
    pub subject: Option<Label>,
    #[param(inline)]
    pub tag: Option<Label>,
    /// Also this customer's own claims. Without it an agent sees no customer's, and people see all.
    #[param(inline)]
    pub customer: Option<Label>,
    /// The register as it stood then. Not for agents.
    #[param(inline)]
    pub as_of: Option<Time>,
    /// Only those that an import wrote after the first of these entries, up to the second.
    #[serde(skip)]
    pub imported: Option<(u64, u64)>,
    /// Only those of these owners, and the unowned.
    #[serde(skip)]
    pub kept_by: Option<Vec<Email>>,
    /// Only those that have a next value.
    #[serde(skip)]
    pub is_scheduled: bool,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

fn scope(audience: Audience, customer: Option<&Label>) -> Scope<'_> {
    if audience == Audience::Staff && customer.is_none() { Scope::Everyone } else { Scope::Customer(customer) }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct OneClaimQuery {
    /// Its value and state as the register had them then. Not for agents.
    #[param(inline)]
    pub as_of: Option<Time>,
    /// An agent needs it for a claim that is only for this customer.
    #[param(inline)]
    pub customer: Option<Label>,
}

impl ClaimQuery {
    pub(crate) fn filter(&self, audience: Audience) -> ClaimFilter<'_> {
        let Self { state, owner, subject, tag, q, as_of, .. } = self;
        ClaimFilter {
            scope: scope(audience, self.customer.as_ref()),
            state: *state,
            owner: owner.as_deref(),
            subject: subject.as_deref(),
            tag: tag.as_deref(),
            words: q.as_deref(),
            as_of: *as_of,
            imported: self.imported,
            kept_by: self.kept_by.as_deref(),
            is_scheduled: self.is_scheduled,
            keys: None,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SubjectQuery {
    /// Words to look for in subjects, statements and tags. At least half must occur. Without any, all subjects.
    pub q: String,
    /// Also this customer's own claims. Without it an agent sees no customer's, and people see all.
    #[param(inline)]
    pub customer: Option<Label>,

    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

impl Register {
    /// Returns the moment at which claims' states are judged. Refuses `as_of` if the caller may not read the past.
    pub(crate) fn moment(&self, caller: &Caller, as_of: Option<Time>) -> Result<Time> {
        let Some(as_of) = as_of else { return self.trusted_now() };
        Permit::<may::ReadThePast>::of(caller)?;
        Ok(as_of)
    }

    fn moment_of(&self, caller: &Caller, query: &ClaimQuery) -> Result<Time> {
        if query.state == Some(ClaimState::Retired) {
            Permit::<may::ReadThePast>::of(caller)?;
        }
        self.moment(caller, query.as_of)
    }

    /// Returns the claims in order of key. With `q`, a claim must have every word of it.
    pub async fn claims(&self, permit: &Permit<may::ReadClaims>, query: &ClaimQuery) -> Result<Page<ClaimView>> {
        let now = self.moment_of(permit, query)?;
        let found = claims::list(
            &mut self.db().await?,
            &query.filter(permit.audience()),
            now,
            query.cursor.text(),
            query.limit.probe(),
        )
        .await?;
        Ok(Page::cut(found, query.limit, |resolved| resolved.claim.key.to_string())
            .map(|resolved| ClaimView::of(&resolved, permit.audience(), now)))
    }

    /// Counts, for each state, the claims that match the query's other filters.
    pub async fn count_by_state(
        &self,
        permit: &Permit<may::ReadThePast>,
        query: &ClaimQuery,
    ) -> Result<Vec<(ClaimState, u64)>> {
        Ok(claims::count_by_state(
            &mut self.db().await?,
            &query.filter(permit.audience()),
            self.moment(permit, query.as_of)?,
        )
        .await?)
    }

    pub(crate) async fn resolved(&self, key: &ClaimKey, as_of: Option<Time>) -> Result<Option<ResolvedClaim>> {
        Ok(claims::get(&mut self.db().await?, &[key], as_of).await?.pop())
    }

    /// To an agent, a retired claim does not exist, and nor does another customer's.
    pub async fn claim(
        &self,
        permit: &Permit<may::ReadClaims>,
        key: &ClaimKey,
        query: &OneClaimQuery,
    ) -> Result<ClaimView> {
        let now = self.moment(permit, query.as_of)?;
        let resolved = self.resolved(key, query.as_of).await?.filter(|resolved| {
            (resolved.claim.is_live() && resolved.claim.exists_for(query.customer.as_ref()))
                || permit.audience() == Audience::Staff
        });
        Ok(ClaimView::of(&resolved.ok_or_else(|| Rejection::missing("claim", key))?, permit.audience(), now))
    }

    /// Returns the claim as an agent would get it, so that its owner can see what agents are told.
    pub async fn claim_as_agents_see_it(
        &self,
        _: &Permit<may::ReadClaims>,
        key: &ClaimKey,
    ) -> Result<Option<ClaimView>> {
        let resolved = self.resolved(key, None).await?.filter(|resolved| resolved.claim.is_live());
        let now = self.trusted_now()?;
        Ok(resolved.map(|resolved| ClaimView::of(&resolved, Audience::Agent, now)))
    }

    pub(crate) async fn search(
        &self,
        words: &str,
        scope: Scope<'_>,
        skip: usize,
        subjects: usize,
    ) -> Result<Vec<Snapshot>> {
        let keys = self.find_subjects(words, scope, skip..skip.saturating_add(subjects)).await?;
        let (found, now) = (subjects::claims_of(&mut self.db().await?, &keys, scope).await?, self.trusted_now()?);
        Ok(found.iter().map(|resolved| CURRENT.snapshot(resolved, Purpose::Mention, now)).collect())
    }

    pub async fn subjects(&self, permit: &Permit<may::ReadClaims>, query: &SubjectQuery) -> Result<Page<Card>> {
        let skip = query.cursor.offset()?;
        let cards = Card::group(
            &self
                .search(&query.q, scope(permit.audience(), query.customer.as_ref()), skip, query.limit.probe())
                .await?,
            permit.audience(),
            self.now(),
        );
        Ok(Page::cut(cards, query.limit, |_| skip.saturating_add(query.limit.get()).to_string()))
    }
}
