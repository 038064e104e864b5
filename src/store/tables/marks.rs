//! Numbers that only ever rise, and are no part of the ledger.

use crate::store::Result;
use crate::store::db::Database;
use crate::store::db::connection::Connection;
use crate::store::db::sql::sql;

pub async fn get(db: &mut Connection, id: &str) -> Result<Option<i64>> {
    db.first(sql!("SELECT mark FROM marks WHERE id = ?", id), |row| row.get(0)).await
}

pub async fn raise(database: &Database, id: &str, mark: i64) -> Result<()> {
    let raise = "INSERT INTO marks (id, mark) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET mark = excluded.mark WHERE marks.mark < excluded.mark";
    database.write_aside(async |db| db.execute(sql!(raise, id, mark)).await.map(drop)).await
}
