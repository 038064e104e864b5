//! Running the revisits that are due.

use crate::domain::decide::Command;
use crate::domain::records::people::Caller;
use crate::register::{Register, Result};
use crate::store::tables::follow_ups;

impl Register {
    pub async fn run_due_revisits(&self) -> Result<()> {
        let due = follow_ups::revisits_due(&mut self.db().await?, self.now()).await?;
        for revisit in due {
            let search = self.look(revisit.query.as_deref()).await;
            self.writer.write(&Caller::SYSTEM, Command::RunRevisit { id: revisit.id, search }).await?;
        }
        Ok(())
    }
}
