//! Sends a signed checkpoint once a day.

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{head, ledger};
use domain::answers::event::CheckpointNews;
use domain::decide::maintenance::SendCheckpoint;
use domain::records::people::Caller;

pub async fn send_if_due(register: &Register) -> Result<()> {
    let mut db = register.db().await?;
    let head = head::get(&mut db).await?;
    let since = match head.checkpoint_at {
        Some(last) => Some(last),
        None => ledger::lines_at(&mut db, [1])
            .await?
            .pop()
            .map(|first| first.open())
            .transpose()?
            .map(|(first, _)| first.at),
    };
    if since.is_some_and(|since| since.day() < register.now().day()) {
        let checkpoint = register.sign_checkpoint(&mut db, head.seq).await?;
        drop(db);
        register.writer.write(&Caller::SYSTEM, SendCheckpoint(CheckpointNews { size: head.seq, checkpoint })).await?;
    }
    Ok(())
}
