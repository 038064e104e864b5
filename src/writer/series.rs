//! Work that is too large for one transaction. Each slice waits its turn in the queue, so checks come between them.

use super::Writer;
use super::job::{Job, Part, Receipt};
use crate::error::Result;
use crate::random;
use domain::decide::Command;
use domain::decide::upkeep::Conclude;
use domain::records::people::Caller;

pub struct Series<'a> {
    pub writer: &'a Writer,
    pub id: String,
}

impl Writer {
    pub fn series(&self) -> Result<Series<'_>> {
        Ok(Series { writer: self, id: random::random_hex::<12>()? })
    }

    /// Not all or nothing: for work that can be found and done again.
    pub async fn in_slices(&self, caller: &Caller, commands: Vec<impl Command>) -> Result<()> {
        if commands.len() <= 1 {
            return if commands.is_empty() { Ok(()) } else { self.submit(Job::new(caller, commands)).await.map(drop) };
        }
        let series = self.series()?;
        for command in commands {
            series.slice(caller, command).await?;
        }
        series.end().await
    }
}

impl Series<'_> {
    pub async fn slice(&self, caller: &Caller, command: impl Command) -> Result<Receipt> {
        self.writer.submit(Job { part: Part::Slice(self.id.clone()), ..Job::new(caller, [command]) }).await
    }

    /// Sends one event for all its slices. If this is never reached, a job does it.
    pub async fn end(self) -> Result<()> {
        self.writer.submit(Job { part: Part::End(self.id), ..Job::new(&Caller::SYSTEM, [Conclude]) }).await.map(drop)
    }
}
