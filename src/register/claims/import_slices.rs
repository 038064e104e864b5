//! Writing an import, all or nothing. A large one is stored whole first, and then applied a slice at a time.

use crate::error::{Error, Result};
use crate::random;
use crate::register::Register;
use crate::store::tables::imports;
use crate::writer::job::{Job, Part, Receipt};
use crate::writer::series::Series;
use domain::decide::import::Slice;
use domain::limits;
use domain::records::people::Caller;
use domain::types::rejection::Fault;

impl Register {
    /// The receipt counts the claims of all the slices.
    pub(super) async fn write_import(&self, caller: &Caller, slices: Vec<Slice>) -> Result<Receipt> {
        let claims: usize = slices.iter().map(|slice| slice.rows.len() + slice.withdrawn.len()).sum();
        if claims <= limits::ENTRY_CLAIMS {
            let (rows, withdrawn): (Vec<_>, Vec<_>) =
                slices.into_iter().map(|slice| (slice.rows, slice.withdrawn)).unzip();
            return self
                .writer
                .write(caller, Slice { rows: rows.concat(), withdrawn: withdrawn.concat(), is_accepted: false })
                .await;
        }
        let id = random::fresh_id("imp", self.now())?;
        imports::begin(&self.database, &id, caller, self.now()).await?;
        for (place, slice) in slices.into_iter().enumerate() {
            imports::add_slice(&self.database, &id, place, &Slice { is_accepted: true, ..slice }).await?;
        }
        if !imports::accept(&self.database, &id, self.now()).await? {
            return Err(Error::Overloaded);
        }
        self.apply_import(&id, caller).await
    }

    /// Applies what is left of an accepted import. Two replicas may do this at once.
    pub(crate) async fn apply_import(&self, id: &str, mut caller: &Caller) -> Result<Receipt> {
        let mut total = Receipt::default();
        loop {
            let Some((place, slice)) = imports::next_slice(&mut self.db().await?, id).await? else { break };
            match self
                .writer
                .submit(Job { part: Part::StoredSlice(id.to_owned(), place), ..Job::new(caller, [slice]) })
                .await
            {
                Ok(receipt) => {
                    total.claims_created += receipt.claims_created;
                    total.claims_changed += receipt.claims_changed;
                    self.keep_up_with_names().await?;
                }
                // They were allowed to when it was accepted.
                Err(Error::Rejected(rejection)) if rejection.fault == Fault::Unauthenticated => {
                    caller = &Caller::SYSTEM
                }
                Err(error) => return Err(error),
            }
        }
        Series { writer: &self.writer, id: id.to_owned() }.end().await?;
        imports::forget(&self.database, id).await?;
        Ok(total)
    }
}
