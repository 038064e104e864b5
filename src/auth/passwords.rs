//! Hashes passwords with argon2id.
//! One thread of low priority does it, so that a burst of sign-ins takes neither the checks' cores nor much memory.

use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use serde::Deserialize;
use tokio::sync::oneshot;
use tokio::time::Instant;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use domain::limits;
use domain::types::rejection::Rejection;

/// At least 8 characters.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[schema(format = Password, examples("correct horse battery"))]
pub struct Password(pub String);

impl std::fmt::Debug for Password {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Password(…)")
    }
}

type HashingTask = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Passwords {
    thread: OnceLock<mpsc::SyncSender<HashingTask>>,
    next_turn: Mutex<Option<Instant>>,
}

fn start_thread() -> mpsc::SyncSender<HashingTask> {
    let (queue, waiting) = mpsc::sync_channel::<HashingTask>(limits::SIGN_INS_WAITING);
    std::thread::spawn(move || {
        // Only Linux gives one thread a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        waiting.into_iter().for_each(|work| work());
    });
    queue
}

impl Passwords {
    /// Spaces sign-ins out.
    /// Besides hashing, each makes durable writes, which take the writer's connection from the checks.
    pub async fn wait_for_turn(&self, writer_is_busy: bool) -> Result<()> {
        let spacing = if writer_is_busy { limits::SIGN_IN_SPACING_WHEN_BUSY } else { limits::SIGN_IN_SPACING };
        let now = Instant::now();
        let turn = {
            let mut next_turn = self.next_turn.lock().unwrap_or_else(PoisonError::into_inner);
            let turn = next_turn.unwrap_or(now).max(now);
            if turn > now + limits::SIGN_IN_WAIT {
                return Err(Error::Overloaded);
            }
            *next_turn = Some(turn + spacing);
            turn
        };
        tokio::time::sleep_until(turn).await;
        Ok(())
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.thread
            .get_or_init(start_thread)
            .try_send(Box::new(move || drop(reply.send(work()))))
            .map_err(|_| Error::Overloaded)?;
        answer.await.map_err(|_| Error::Unavailable("the password thread failed".into()))
    }

    pub async fn hash(&self, Password(password): Password) -> Result<String> {
        if password.chars().count() < limits::PASSWORD_MIN_CHARS {
            return Err(Rejection::invalid(
                "password",
                format!("use at least {} characters.", limits::PASSWORD_MIN_CHARS),
            )
            .into());
        }
        if password.len() > limits::PASSWORD_MAX_BYTES {
            return Err(Rejection::over_limit("password", limits::PASSWORD_MAX_BYTES, "bytes").into());
        }
        let hashed =
            self.run(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())).await?;
        hashed.map_err(|error| Error::Unavailable(format!("a password could not be hashed: {error}")))
    }

    /// Takes as long without a hash as with one, so the time does not tell whether an email is known.
    pub async fn matches(&self, Password(password): Password, hash: Option<String>) -> Result<bool> {
        self.run(move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                drop(std::hint::black_box(Argon2::default().hash_password(password.as_bytes())));
                false
            }
        })
        .await
    }
}
