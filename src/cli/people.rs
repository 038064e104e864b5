//! The `user` and `key` commands.

use clap::builder::BoolishValueParser;

use super::settings::Shared;
use super::{Result, say};
use crate::auth::permits::Permit;
use crate::auth::sign_in::Password;
use crate::register::Register;
use crate::register::admin::keys::{NewKey, Replacement};
use crate::register::admin::people::NewPerson;
use domain::records::people::{Caller, Role};
use domain::types::names::{Email, Label, Name};
use domain::types::time::Time;
use std::sync::Arc;

#[derive(clap::Subcommand)]
pub enum UserCommand {
    /// Add a person. Without a password it prints an invitation link.
    Add {
        email: Email,
        /// owner, auditor or admin.
        #[arg(long, env = "CLAIMS_ROLE")]
        role: Role,
        /// How they are shown in the web UI.
        #[arg(long, env = "CLAIMS_NAME")]
        name: Option<Label>,
        /// Read their password from the first line of standard input.
        #[arg(long, env = "CLAIMS_PASSWORD_STDIN", value_parser = BoolishValueParser::new())]
        password_stdin: bool,
    },
    /// Print a one-time link that sets a new password.
    Reset { email: Email },
}

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// Make a key and print it. It is not shown again.
    Add {
        name: Name,
        /// agent, auditor, app, feed or admin.
        #[arg(long, env = "CLAIMS_ROLE")]
        role: Role,
        /// When it stops working, such as 2027-06-30.
        #[arg(long, env = "CLAIMS_EXPIRES_AT", value_name = "TIME")]
        expires_at: Option<Time>,
        /// For a feed: the only sources that it may push to, with commas between them.
        #[arg(long, env = "CLAIMS_SOURCES", value_delimiter = ',')]
        sources: Option<Vec<Name>>,
    },
    /// Print a new key for a name. The old one goes on working for 24 hours.
    Replace {
        name: Name,
        /// When the new one stops working. By default it lasts as long as the old one was made to.
        #[arg(long, env = "CLAIMS_EXPIRES_AT", value_name = "TIME")]
        expires_at: Option<Time>,
    },
    /// End the keys of a name at once.
    Revoke { name: Name },
}

fn password_from_stdin() -> Result<Password> {
    Ok(Password(std::io::stdin().lines().next().ok_or("standard input is empty: pipe the password in")??))
}

pub async fn user(command: UserCommand, shared: &Shared) -> Result {
    let permit = Permit::of(&Caller::COMMAND_LINE)?;
    match command {
        UserCommand::Add { email, role, name, password_stdin } => {
            let new = NewPerson { email, role, name, password: password_stdin.then(password_from_stdin).transpose()? };
            let added = shared.with_register(async |register| Ok(register.add_person(&permit, new).await?)).await?;
            say(added.invitation_url.unwrap_or_else(|| format!("Added {} as {role}.", added.person.email)))
        }
        UserCommand::Reset { email } => say(shared
            .with_existing_register(async |register| Ok(register.issue_password_link(&permit, &email).await?))
            .await?
            .url),
    }
}

pub async fn key(command: KeyCommand, shared: &Shared) -> Result {
    let permit = Permit::of(&Caller::COMMAND_LINE)?;
    say(match command {
        KeyCommand::Add { name, role, expires_at, sources } => {
            let new = NewKey { name, role, expires_at, sources };
            shared.with_register(async |register| Ok(register.add_key(&permit, new).await?)).await?.key
        }
        KeyCommand::Replace { name, expires_at } => {
            let replace = async |register: &Arc<Register>| {
                Ok(register.replace_key(&permit, name, Replacement { expires_at }).await?)
            };
            shared.with_existing_register(replace).await?.key
        }
        KeyCommand::Revoke { name } => {
            shared
                .with_existing_register(async |register| Ok(register.revoke_key(&permit, name.clone()).await?))
                .await?;
            format!("Revoked {name}.")
        }
    })
}
