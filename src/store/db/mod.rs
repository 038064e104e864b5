//! The connections to the database. Reads have pools and never wait for a write; writes take turns on one connection.

pub mod backup_drafts;
pub mod connection;
pub mod copy;
pub mod location;
pub mod migrations;
mod pool;
mod postgres;
mod postgres_database;
pub mod row;
pub mod sql;
mod sqlite;

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use tokio::sync::{Mutex, MutexGuard};

use self::location::{Duty, Location};
use self::pool::Pool;
use super::{Result, StoreError};
use connection::Connection;
use domain::limits;

pub enum Opening {
    /// The database is created and migrated as needed. `register_id` is used only if the register is new.
    Migrate { register_id: String, may_be_second: bool },
    /// The database must hold a register, and nothing in it is changed.
    AsItIs,
}

pub struct Database {
    /// This is SQLite's file, or `None` on PostgreSQL.
    file: Option<PathBuf>,
    readers: Pool,
    check_readers: Pool,
    writers: Pool,
    /// This lock is fair, so that a sign-in gets its turn between two batches of checks.
    writing: Mutex<Option<Connection>>,
    looking_ahead: Mutex<Option<Connection>>,
}

impl Database {
    pub async fn open(location: &Location, opening: Opening) -> Result<Self> {
        let database = Self {
            file: if let Location::Sqlite(file) = location { Some(file.clone()) } else { None },
            readers: Pool::lazy(location, Duty::Reading, limits::READ_CONNECTIONS),
            check_readers: Pool::lazy(location, Duty::Reading, limits::CHECK_CONNECTIONS),
            writers: Pool::lazy(location, Duty::Writing, limits::WRITER_CONNECTIONS),
            writing: Mutex::default(),
            looking_ahead: Mutex::default(),
        };
        if let Location::Postgres(_) = location {
            let may_be_second = matches!(opening, Opening::Migrate { may_be_second: true, .. });
            postgres_database::vet(&mut database.read().await.map_err(postgres_database::with_advice)?, may_be_second)
                .await?;
        }
        let exists = !matches!(location, Location::Sqlite(path) if !path.exists());
        // A reading connection looks at the version first, so that a newer version's database is left exactly as it is.
        let pending = if exists { migrations::pending(&mut database.read().await?).await? } else { migrations::COUNT };
        match opening {
            Opening::AsItIs if pending == migrations::COUNT => {
                Err(StoreError::Unusable("there is no register at this `--database`".into()))
            }
            Opening::AsItIs => Ok(database),
            Opening::Migrate { register_id, .. } => {
                if !exists {
                    location.create()?;
                }
                let mut writing = database.write().await?;
                if pending > 0 {
                    migrations::run(&mut writing, &register_id).await?;
                }
                writing.finish();
                Ok(database)
            }
        }
    }

    pub async fn read(&self) -> Result<Connection> {
        self.readers.acquire().await
    }

    /// Returns a connection from a pool that is kept for the short lookups that a check waits on.
    pub async fn read_for_check(&self) -> Result<Connection> {
        self.check_readers.acquire().await
    }

    pub async fn write(&self) -> Result<Writing<'_>> {
        self.kept_in(&self.writing).await
    }

    /// Returns the connection on which the writer reads while it is storing a batch.
    /// Only the writer uses it, so long reads cannot hold up checks.
    pub async fn look_ahead(&self) -> Result<Writing<'_>> {
        self.kept_in(&self.looking_ahead).await
    }

    async fn kept_in<'a>(&self, slot: &'a Mutex<Option<Connection>>) -> Result<Writing<'a>> {
        let mut slot = slot.lock().await;
        let connection = match slot.take() {
            Some(connection) => connection,
            None => self.writers.acquire().await?,
        };
        Ok(Writing { slot, connection: Discarding(Some(connection)) })
    }

    /// Runs one of the few writes that stay outside the ledger.
    pub(crate) async fn write_aside<T>(&self, write: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let mut writing = self.write().await?;
        let written = write(&mut writing).await?;
        writing.finish();
        Ok(written)
    }

    /// Clears erased text out of SQLite's log and out of abandoned backups. Returns whether none is left in either.
    pub async fn scrub(&self) -> Result<bool> {
        let is_log_empty = self.write_aside(async |db| db.truncate_log().await).await?;
        Ok(self.file.as_deref().is_none_or(backup_drafts::remove_abandoned) && is_log_empty)
    }

    /// Reports a full disk before a write has failed. PostgreSQL's disk cannot be seen from here.
    pub fn has_room(&self) -> Result<()> {
        match self.file.as_ref().map(fs4::available_space) {
            Some(Ok(room)) if room < limits::READY_BYTES as u64 => {
                Err(StoreError::Unusable("the database's disk is full".into()))
            }
            _ => Ok(()),
        }
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.check_readers.close().await;
        drop(self.looking_ahead.lock().await.take());
        drop(self.writing.lock().await.take());
        self.writers.close().await;
    }
}

/// One of the writer's connections. Unless `finish` is called it is closed, so an error or a cancelled task rolls back.
pub struct Writing<'a> {
    connection: Discarding,
    slot: MutexGuard<'a, Option<Connection>>,
}

struct Discarding(Option<Connection>);

impl Drop for Discarding {
    fn drop(&mut self) {
        if let Some(connection) = &mut self.0 {
            connection.discard();
        }
    }
}

impl Writing<'_> {
    pub fn finish(mut self) {
        *self.slot = self.connection.0.take();
    }
}

impl Deref for Writing<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.0.as_ref().unwrap_or_else(|| unreachable!("only `finish` takes it"))
    }
}

impl DerefMut for Writing<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.0.as_mut().unwrap_or_else(|| unreachable!("only `finish` takes it"))
    }
}
