//! Passwords, tokens and sign-in attempts. None of this is in the ledger, and no token is stored but as a digest.

use crate::store::db::sql::{Insert, params};
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Database, Result};
use domain::limits;
use domain::types::names::{Email, Name};
use domain::types::serde_text::string_enum;
use domain::types::time::Time;
use std::collections::BTreeMap;

string_enum! {
    AccessKind { Key = "key", SignIn = "sign_in", Link = "link", SetUp = "set_up", SentForm = "sent_form" }
}

#[derive(Clone, Debug)]
pub struct AccessToken {
    pub digest: String,
    pub kind: AccessKind,
    /// The holder is a key's name or a person's email.
    pub holder: String,
    pub expires_at: Time,
}

#[derive(Clone, Debug)]
pub enum SecretOf {
    /// The secret is the password's argon2id hash.
    Password(Email),
    /// The secret is the webhook's address and signing secret.
    Webhook(String),
    /// The secret is the source's request headers.
    Source(Name),
    /// The secret is the source's whole address.
    Address(Name),
}

impl SecretOf {
    /// Returns whether the row with this id holds a password's hash, which gives nothing away and is never sealed.
    pub fn is_a_digest(id: &str) -> bool {
        id.starts_with("password:")
    }

    pub fn id(&self) -> String {
        match self {
            Self::Password(email) => format!("password:{email}"),
            Self::Webhook(id) => format!("webhook:{id}"),
            Self::Source(name) => format!("source:{name}"),
            Self::Address(name) => format!("address:{name}"),
        }
    }
}

/// A change to secrets, tokens or sign-in attempts that commits together with the entry that calls for it.
#[derive(Clone, Debug)]
pub enum Credential {
    Set(SecretOf, String),
    Forget(SecretOf),
    Issue(AccessToken),
    EndAll(AccessKind, String),
    /// Makes the holder's tokens of this kind end at this time, if they would last longer.
    EndAllBy(AccessKind, String, Time),
    /// Lifts the lock that wrong guesses have put on a sign-in.
    ForgetAttempts(String),
}

impl Credential {
    pub async fn store(&self, db: &mut Connection) -> Result<()> {
        let statement = match self {
            Self::Set(of, secret) => {
                sql!(
                    "INSERT INTO secrets (id, secret) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret",
                    of.id(),
                    secret.as_str()
                )
            }
            Self::ForgetAttempts(id) => sql!("DELETE FROM sign_in_attempts WHERE id = ?", id.as_str()),
            Self::Forget(of) => sql!("DELETE FROM secrets WHERE id = ?", of.id()),
            Self::Issue(AccessToken { digest, kind, holder, expires_at }) => {
                sql!(
                    "INSERT INTO tokens (digest, kind, holder, expires_at) VALUES (?, ?, ?, ?)",
                    digest.as_str(),
                    kind.as_str(),
                    holder.as_str(),
                    *expires_at
                )
            }
            Self::EndAllBy(kind, holder, end) => {
                sql!(
                    "UPDATE tokens SET expires_at = ? WHERE kind = ? AND holder = ? AND expires_at > ?",
                    *end,
                    kind.as_str(),
                    holder.as_str(),
                    *end
                )
            }
            Self::EndAll(kind, holder) => {
                sql!("DELETE FROM tokens WHERE kind = ? AND holder = ?", kind.as_str(), holder.as_str())
            }
        };
        db.execute(statement).await.map(drop)
    }
}

pub async fn secret(db: &mut Connection, of: &SecretOf) -> Result<Option<String>> {
    db.first(sql!("SELECT secret FROM secrets WHERE id = ?", of.id()), |row| row.get(0)).await
}

/// Reads several secrets in one query, so that all are as they were at one moment.
pub async fn secrets<const N: usize>(db: &mut Connection, of: &[SecretOf; N]) -> Result<[Option<String>; N]> {
    let query = sql!("SELECT id, secret FROM secrets WHERE").then(one_of("id", texts(of.iter().map(SecretOf::id))));
    let rows: Vec<(String, String)> = db.all(query, |row| Ok((row.get(0)?, row.get(1)?))).await?;
    Ok(of.each_ref().map(|of| rows.iter().find(|(id, _)| *id == of.id()).map(|(_, secret)| secret.clone())))
}

async fn all_secrets(db: &mut Connection) -> Result<Vec<(String, String)>> {
    db.all(sql!("SELECT id, secret FROM secrets"), |row| Ok((row.get(0)?, row.get(1)?))).await
}

/// Returns all the secrets but the passwords' hashes, by their ids.
pub async fn sent_secrets(db: &mut Connection) -> Result<BTreeMap<String, String>> {
    Ok(all_secrets(db).await?.into_iter().filter(|(id, _)| !SecretOf::is_a_digest(id)).collect())
}

/// Stores each secret as `rewrite` gives it, all or none, and returns whether any changed.
pub async fn rewrite_secrets(database: &Database, rewrite: impl Fn(&str, String) -> Result<String>) -> Result<bool> {
    let rewriting = async |db: &mut Connection| {
        db.lock_head(&["seq"]).await?;
        let old = all_secrets(db).await?;
        let new = old
            .iter()
            .map(|(id, secret)| Ok((id.clone(), rewrite(id, secret.clone())?)))
            .collect::<Result<Vec<_>>>()?;
        let has_changed = new != old;
        if has_changed {
            // Emptying the table makes SQLite blank its pages. An update could leave old text in their slack.
            db.execute(sql!("DELETE FROM secrets")).await?;
            let rows = new.into_iter().map(|(id, secret)| params![id, secret]).collect();
            db.insert(vec![Insert::new("secrets", &["id", "secret"], rows)]).await?;
        }
        db.script("COMMIT").await.map(|_| has_changed)
    };
    database.write_aside(rewriting).await
}

pub async fn holder_and_end(
    db: &mut Connection,
    kind: AccessKind,
    digest: &str,
    now: Time,
) -> Result<Option<(String, Time)>> {
    let query = "SELECT holder, expires_at FROM tokens WHERE digest = ? AND kind = ? AND expires_at > ?";
    db.first(sql!(query, digest, kind.as_str(), now), |row| Ok((row.get(0)?, Time(row.get(1)?)))).await
}

pub async fn holder_of(db: &mut Connection, kind: AccessKind, digest: &str, now: Time) -> Result<Option<String>> {
    Ok(holder_and_end(db, kind, digest, now).await?.map(|(holder, _)| holder))
}

pub async fn issue(database: &Database, token: AccessToken) -> Result<()> {
    database.write_aside(async |db| Credential::Issue(token).store(db).await).await
}

/// Returns false if a token with this digest is stored already.
pub async fn issue_if_new(database: &Database, token: &AccessToken) -> Result<bool> {
    let insert =
        "INSERT INTO tokens (digest, kind, holder, expires_at) VALUES (?, ?, ?, ?) ON CONFLICT (digest) DO NOTHING";
    let insert = sql!(insert, token.digest.as_str(), token.kind.as_str(), token.holder.as_str(), token.expires_at);
    Ok(database.write_aside(async |db| db.execute(insert).await).await? == 1)
}

/// Stores a sign-in's token.
/// Returns false if the password changed while it was being checked or, for single sign-on, if the person has left.
pub async fn begin_sign_in(
    database: &Database,
    token: &AccessToken,
    email: Email,
    checked_hash: Option<&str>,
) -> Result<bool> {
    let insert = "INSERT INTO tokens (digest, kind, holder, expires_at) SELECT ?, ?, ?, ?";
    let insert = sql!(insert, token.digest.as_str(), token.kind.as_str(), token.holder.as_str(), token.expires_at)
        .then(match checked_hash {
            Some(hash) => sql!("FROM secrets WHERE id = ? AND secret = ?", SecretOf::Password(email).id(), hash),
            None => sql!("FROM people WHERE id = ? AND active = 1", email.to_string()),
        });
    Ok(database.write_aside(async |db| db.execute(insert).await).await? == 1)
}

pub async fn end(database: &Database, digest: &str) -> Result<()> {
    database
        .write_aside(async |db| db.execute(sql!("DELETE FROM tokens WHERE digest = ?", digest)).await.map(drop))
        .await
}

/// Counts an attempt before its password is looked at, so that parallel guesses count too. Returns the count so far.
pub async fn count_attempt(database: &Database, id: &str, now: Time) -> Result<i64> {
    let count = "INSERT INTO sign_in_attempts AS a (id, attempts, expires_at) VALUES (?, 1, ?) ON CONFLICT (id) DO UPDATE SET \
                 attempts = CASE WHEN a.expires_at <= ? THEN 1 ELSE a.attempts + 1 END, \
                 expires_at = CASE WHEN a.expires_at <= ? THEN excluded.expires_at ELSE a.expires_at END RETURNING attempts";
    database
        .write_aside(async |db| db.one(sql!(count, id, now + limits::SIGN_IN_WINDOW, now, now), |row| row.get(0)).await)
        .await
}

pub async fn attempts(db: &mut Connection, id: &str, now: Time) -> Result<i64> {
    db.one(
        sql!("SELECT COALESCE(MAX(attempts), 0) FROM sign_in_attempts WHERE id = ? AND expires_at > ?", id, now),
        |row| row.get(0),
    )
    .await
}

pub async fn refund_attempts(database: &Database, ids: &[&str]) -> Result<()> {
    let refund = sql!("UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE").then(one_of("id", texts(ids)));
    database.write_aside(async |db| db.execute(refund).await.map(drop)).await
}

pub async fn forget_expired(database: &Database, now: Time) -> Result<()> {
    for table in ["tokens", "sign_in_attempts"] {
        let expired = sql!(format!("DELETE FROM {table} WHERE expires_at <= ?"), now);
        database.write_aside(async |db| db.execute(expired).await).await?;
    }
    Ok(())
}
