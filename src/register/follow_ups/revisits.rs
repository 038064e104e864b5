//! A revisit is a search for subjects that is run again when it is due.

use serde::Serialize;
use utoipa::ToSchema;

use super::watches::FollowUpQuery;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::random;
use crate::register::Register;
use crate::register::paging::Page;
use crate::store::tables::claims::Scope;
use crate::store::tables::{follow_ups, records};
use domain::answers::card::Card;
use domain::answers::claim::Audience;
use domain::answers::evidence::Evidence;
use domain::decide::follow_ups::revisits::{AddRevisit, EndRevisit, NewRevisit};
use domain::limits;
use domain::records::grant::Grant;
use domain::records::revisit::Revisit;
use domain::records::snapshot::Snapshot;
use domain::types::interval::Interval;
use domain::types::lookup::Lookup;
use domain::types::rejection::Rejection;
use domain::types::serde_text::string_enum;
use domain::types::time::Time;

string_enum! {
    RevisitStatus { Active = "active", Ended = "ended" }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Revisit)]
pub struct RevisitView {
    pub id: String,
    pub grant: String,
    /// Null once erased.
    pub query: Option<String>,
    pub every: Interval,
    pub status: RevisitStatus,
    /// Null once it has ended.
    pub next_due_at: Option<Time>,
    pub created_at: Time,
}

impl Register {
    /// Runs a revisit's search. A result that is cut off could make a subject seem gone, so it counts as a failure.
    pub(crate) async fn look(&self, query: Option<&str>) -> Lookup<Vec<Snapshot>> {
        let Some(query) = query else { return Lookup::Failed("Its query was erased.".into()) };
        let found = self.search(query, Scope::Customer(None), 0, limits::REVISIT_CARDS + 1).await.map_err(|error| {
            tracing::warn!(%error, "a revisit's search failed");
            "The register could not be searched.".to_owned()
        });
        Lookup::of(found.and_then(|claims| match Card::group(&claims, Audience::Agent, self.now()).len() {
            subjects if subjects > limits::REVISIT_CARDS => {
                Err(format!("The query matches more than {} subjects, too many to compare.", limits::REVISIT_CARDS))
            }
            _ => Ok(claims),
        }))
    }

    async fn revisit_view(&self, revisit: Revisit) -> Result<RevisitView> {
        let grant = records::get::<Grant>(&mut self.db().await?, &revisit.grant).await?;
        let is_live = revisit.ended_at.is_none() && grant.is_some_and(|grant| grant.is_live(self.now()));
        let Revisit { id, grant, query, every, next_due_at, created_at, .. } = revisit;
        let status = if is_live { RevisitStatus::Active } else { RevisitStatus::Ended };
        Ok(RevisitView { id, grant, query, every, status, next_due_at: is_live.then_some(next_due_at), created_at })
    }

    async fn find_revisit(&self, id: &str) -> Result<Revisit> {
        Ok(records::get(&mut self.db().await?, id).await?.ok_or_else(|| Rejection::missing("revisit", id))?)
    }

    pub async fn revisit(&self, _: &Permit<may::FollowUp>, id: &str) -> Result<RevisitView> {
        self.revisit_view(self.find_revisit(id).await?).await
    }

    /// Returns the revisits, newest first.
    pub async fn revisits(&self, _: &Permit<may::ListFollowUps>, query: &FollowUpQuery) -> Result<Page<RevisitView>> {
        let found =
            follow_ups::list(&mut self.db().await?, query.grant.as_deref(), query.cursor.text(), query.limit.probe())
                .await?;
        let mut views = Vec::new();
        for revisit in found {
            views.push(self.revisit_view(revisit).await?);
        }
        Ok(Page::cut(views, query.limit, |revisit| revisit.id.clone()))
    }

    pub async fn add_revisit(&self, permit: &Permit<may::FollowUp>, revisit: NewRevisit) -> Result<RevisitView> {
        let (id, search) = (random::fresh_id("rev", self.now())?, self.look(Some(&revisit.query)).await);
        self.writer.write(permit, AddRevisit { id: id.clone(), new: revisit, search }).await?;
        self.revisit(permit, &id).await
    }

    pub async fn end_revisit(&self, permit: &Permit<may::FollowUp>, id: &str) -> Result<()> {
        self.writer.write(permit, EndRevisit(id.to_owned())).await.map(drop)
    }

    pub async fn evidence(&self, _: &Permit<may::FollowUp>, id: &str) -> Result<Evidence> {
        let revisit = self.find_revisit(id).await?;
        if self.revisit_view(revisit.clone()).await?.status == RevisitStatus::Ended {
            return Err(Rejection::conflict(
                "revisit_ended",
                "This revisit has ended, by itself or with its grant, so it looks no more.",
            )
            .into());
        }
        Ok(Evidence::against(revisit.snapshot.as_deref(), &self.look(revisit.query.as_deref()).await, self.now()))
    }
}
