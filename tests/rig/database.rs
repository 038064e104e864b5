//! A database of the test's own, and the program's commands on it.

use std::path::PathBuf;
use std::process::{Command, Output};

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

pub const SECRET: &str = "a secret for tests, and for nothing else";

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Sqlite,
    Postgres,
}

pub struct Database {
    pub engine: Engine,
    pub url: String,
    folder: tempfile::TempDir,
}

/// The real binary, with none of the developer's own settings.
pub fn program() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_claims-register"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("CLAIMS_")) {
        command.env_remove(name);
    }
    command
}

fn postgres_server() -> String {
    std::env::var("TEST_POSTGRES_URL").expect("run it as: scripts/postgres run cargo test -- --ignored")
}

async fn execute_at(url: &str, script: &str) {
    let script = sqlx::raw_sql(AssertSqlSafe(script.to_owned()));
    if url.starts_with("sqlite") {
        let mut connection = SqliteConnection::connect(url).await.unwrap();
        script.execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    } else {
        script.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap();
    }
}

impl Database {
    pub async fn new(engine: Engine) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = match engine {
            Engine::Sqlite => format!("sqlite://{}", folder.path().join("claims.db").display()),
            Engine::Postgres => {
                let (server, name) = (postgres_server(), format!("test_{:x}", getrandom::u64().unwrap()));
                execute_at(&server, &format!("CREATE DATABASE {name}")).await;
                format!("{}/{name}", server.rsplit_once('/').unwrap().0)
            }
        };
        Self { engine, url, folder }
    }

    /// On a PostgreSQL server that the test has started itself.
    pub fn at(url: &str) -> Self {
        Self { engine: Engine::Postgres, url: url.into(), folder: tempfile::tempdir().unwrap() }
    }

    pub async fn finish(self) {
        if self.engine == Engine::Postgres {
            let name = self.url.rsplit_once('/').unwrap().1;
            execute_at(&postgres_server(), &format!("DROP DATABASE {name} WITH (FORCE)")).await;
        }
    }

    /// Behind the program's back.
    pub async fn execute(&self, script: &str) {
        execute_at(&self.url, script).await;
    }

    /// The one number that the query gives.
    pub async fn number(&self, query: &'static str) -> i64 {
        match self.engine {
            Engine::Sqlite => {
                let mut connection = SqliteConnection::connect(&self.url).await.unwrap();
                let number = sqlx::query_scalar(query).fetch_one(&mut connection).await.unwrap();
                connection.close().await.unwrap();
                number
            }
            Engine::Postgres => {
                sqlx::query_scalar(query).fetch_one(&mut PgConnection::connect(&self.url).await.unwrap()).await.unwrap()
            }
        }
    }

    /// From now on, inserting a row with this value fails.
    pub async fn refuse_rows(&self, table: &str, column: &str, value: &str) {
        let script = match self.engine {
            Engine::Sqlite => format!(
                "CREATE TRIGGER no BEFORE INSERT ON {table} WHEN CAST(NEW.{column} AS TEXT) = '{value}' BEGIN SELECT RAISE(ABORT, 'no'); END"
            ),
            Engine::Postgres => {
                format!("ALTER TABLE {table} ADD CONSTRAINT refusal CHECK ({column} <> '{value}') NOT VALID")
            }
        };
        self.execute(&script).await;
    }

    pub async fn take_rows_again(&self, table: &str) {
        let script = match self.engine {
            Engine::Sqlite => "DROP TRIGGER no".to_owned(),
            Engine::Postgres => format!("ALTER TABLE {table} DROP CONSTRAINT refusal"),
        };
        self.execute(&script).await;
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name).display().to_string()
    }

    /// Of the database and its log, on SQLite.
    pub fn bytes(&self) -> Vec<u8> {
        ["claims.db", "claims.db-wal"].iter().filter_map(|name| std::fs::read(self.path(name)).ok()).flatten().collect()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = program();
        command.args(arguments).env("CLAIMS_DATABASE", &self.url).env("CLAIMS_SECRET", SECRET);
        command
    }

    /// Returns what it printed on stdout.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap().trim_end().to_owned()
    }

    /// Returns what it printed on stderr.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert_eq!(status.code(), Some(1), "{arguments:?}: {}", String::from_utf8_lossy(&stdout));
        String::from_utf8(stderr).unwrap()
    }
}
