//! A pool of connections for reading, or for writing.

use sqlx::pool::PoolOptions;
use sqlx::{Postgres, Sqlite};

use super::connection::Connection;
use super::{postgres, sqlite};
use crate::store::db::location::Duty;
use crate::store::{Location, Result};
use domain::limits;

#[derive(Clone, Debug)]
pub enum Pool {
    Sqlite(sqlx::Pool<Sqlite>),
    Postgres(sqlx::Pool<Postgres>),
}

impl Pool {
    pub fn lazy(location: &Location, duty: Duty, most: u32) -> Self {
        fn sized<D: sqlx::Database>(most: u32) -> PoolOptions<D> {
            PoolOptions::new().max_connections(most).acquire_timeout(limits::CONNECT_TIME)
        }
        match location {
            Location::Sqlite(path) => {
                let options = sqlite::options(path, duty);
                Self::Sqlite(sized(most).test_before_acquire(false).connect_lazy_with(options))
            }
            Location::Postgres(options) => {
                let options = postgres::options(options, duty);
                let pool = sized::<Postgres>(most).after_connect(|link, _| {
                    Box::pin(async { sqlx::raw_sql(postgres::SET_UP).execute(link).await.map(drop) })
                });
                Self::Postgres(pool.connect_lazy_with(options))
            }
        }
    }

    pub async fn acquire(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            Self::Postgres(pool) => Connection::Postgres(pool.acquire().await?),
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
