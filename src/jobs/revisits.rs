//! Runs the revisits that are due.

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::follow_ups;
use domain::decide::follow_ups::revisits::RunRevisit;
use domain::records::people::Caller;

pub async fn run_due_revisits(register: &Register) -> Result<()> {
    let due = follow_ups::revisits_due(&mut register.db().await?, register.now()).await?;
    for revisit in due {
        let search = register.look(revisit.query.as_deref()).await;
        register.writer.write(&Caller::SYSTEM, RunRevisit { id: revisit.id, search }).await?;
    }
    Ok(())
}
