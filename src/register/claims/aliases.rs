//! Adds an alias to a product, and finds the names that would mislead the reader.

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::claims;
use crate::writer::job::Job;
use domain::answers::claim::{Audience, ClaimView};
use domain::decide::claims::{ClaimPatch, PatchClaim};
use domain::decide::work::Lane;
use domain::types::names::{ClaimKey, Label};

/// The ways in which the names of one claim could be confused with those of others.
#[derive(Default)]
pub struct Clashes {
    /// Another product has each of these aliases too. Each comes with one of that product's claims.
    pub shared: Vec<(Label, ClaimView)>,
    /// No word tells these variants from the claim.
    pub twins: Vec<ClaimView>,
    /// Other variants lack these aliases, although no word in them singles out this variant.
    pub unshared: Vec<Label>,
}

impl Register {
    async fn views_of(&self, keys: &[ClaimKey]) -> Result<Vec<ClaimView>> {
        let found = claims::get(&mut self.db().await?, &Vec::from_iter(keys), None).await?;
        Ok(found.iter().map(|resolved| ClaimView::of(resolved, Audience::Staff, self.now())).collect())
    }

    /// Returns the clashes that the claim would have with these aliases.
    pub async fn clashes(&self, _: &Permit<may::ReadThePast>, claim: &ClaimView, aliases: &[Label]) -> Result<Clashes> {
        let (names, key) = (self.names().await?.for_customer(claim.customer.as_ref()), &claim.key);
        let variants = self.views_of(&names.variants_of(key)).await?;
        let mut clashes = Clashes { twins: self.views_of(&names.twins_of(key)).await?, ..Clashes::default() };
        for alias in aliases {
            let others = names.others_called(key, alias);
            let other = self.views_of(&others[..others.len().min(1)]).await?.pop();
            clashes.shared.extend(other.map(|other| (alias.clone(), other)));
            let is_lacking = variants.iter().any(|variant| !variant.aliases.contains(alias));
            clashes.unshared.extend((is_lacking && !names.means_the_variant(key, alias)).then(|| alias.clone()));
        }
        Ok(clashes)
    }

    /// Gives the alias to every variant of the claim's product, unless the caller or the alias means only this variant.
    /// Returns how many claims then have the alias.
    pub async fn add_alias(
        &self,
        permit: &Permit<may::KeepClaims>,
        claim: &ClaimView,
        alias: &Label,
        is_for_the_variant: bool,
    ) -> Result<usize> {
        self.finish_earlier_work(Lane::Claims).await?;
        let names = self.names().await?.for_customer(claim.customer.as_ref());
        let mut keys = vec![claim.key.clone()];
        if !is_for_the_variant && !names.means_the_variant(&claim.key, alias) {
            keys.extend(names.variants_of(&claim.key));
        }
        let variants = self.views_of(&keys).await?;
        let patches = variants.iter().filter(|variant| !variant.aliases.contains(alias)).map(|variant| {
            let aliases = Some(Some([&variant.aliases[..], std::slice::from_ref(alias)].concat()));
            let patch = ClaimPatch { version: Some(variant.version), aliases, ..ClaimPatch::default() };
            PatchClaim { key: variant.key.clone(), patch, in_time_before: None }
        });
        self.writer.submit(Job::new(permit, patches)).await?;
        Ok(variants.len())
    }
}
