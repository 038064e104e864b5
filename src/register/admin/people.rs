//! Adds, changes and deactivates people, and issues the one-time links that set their passwords.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::auth::permits::{Permit, may};
use crate::auth::sessions::SignedIn;
use crate::auth::sign_in::{Login, Password, attempts_id};
use crate::error::Result;
use crate::register::audit::report::time_zone;
use crate::register::paging::{Page, Paging};
use crate::register::{Register, messages};
use crate::store::tables::credentials::{self, AccessKind, AccessToken, Credential, SecretOf};
use crate::store::tables::records;
use crate::writer::job::{Job, spent_link};
use domain::answers::people::PersonView;
use domain::decide::admin::people::{ChangePerson, Deactivate, IssueLink, Joining, PersonPatch, SetPassword};
use domain::decide::work::Leaving;
use domain::ledger::entry::sha256_hex;
use domain::limits;
use domain::records::people::{Caller, Person, Role};
use domain::types::actor::Actor;
use domain::types::names::{Email, Label};
use domain::types::rejection::Rejection;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPerson {
    pub email: Email,
    pub role: Role,
    pub name: Option<Label>,
    /// Without one they are invited, and choose their own.
    pub password: Option<Password>,
}

#[derive(Serialize, ToSchema)]
pub struct AddedPerson {
    #[serde(flatten)]
    pub person: PersonView,
    /// Works once, for seven days. Null if a password was given.
    pub invitation_url: Option<String>,
    /// Whether the invitation also went out by mail.
    pub mailed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct PasswordLink {
    /// Works once, for seven days.
    pub url: String,
    pub mailed: bool,
}

/// Returns the changes that end a person's sign-ins and links, and forget their password.
pub(crate) fn locked_out(email: &Email) -> Vec<Credential> {
    let end = |kind| Credential::EndAll(kind, email.to_string());
    vec![end(AccessKind::SignIn), end(AccessKind::Link), Credential::Forget(SecretOf::Password(email.clone()))]
}

fn with_password(email: &Email, hash: &str) -> Vec<Credential> {
    let password = Credential::Set(SecretOf::Password(email.clone()), hash.to_owned());
    [locked_out(email), vec![password, Credential::ForgetAttempts(attempts_id(email))]].concat()
}

impl Register {
    fn new_link(&self, kind: AccessKind, holder: &str) -> Result<(AccessToken, String)> {
        let (row, token) = self.auth.new_link(kind, holder)?;
        let page = if kind == AccessKind::SetUp { "setup" } else { "password" };
        Ok((row, format!("{}/ui/{page}/{token}", self.public_url())))
    }

    /// Mails the link at once, and returns whether that worked. The admin is shown the link as well.
    /// A link is a credential and is not stored, so it cannot wait in the queue of deliveries.
    async fn mail_link(&self, person: &Person, url: &str) -> bool {
        let Some(mailer) = &self.mailer else { return false };
        let sent = mailer.send(&person.email, messages::password_link(person, url)).await;
        sent.inspect_err(|unsent| tracing::warn!(reason = unsent.reason, "a link could not be mailed")).is_ok()
    }

    async fn write_person(&self, job: Job, email: &Email) -> Result<Person> {
        let receipt = self.writer.submit(job).await?;
        self.auth.callers.clear();
        match receipt.recorded.and_then(|mut recorded| recorded.entry.change.people.pop()) {
            Some(person) => Ok(person),
            None => self.find_person(email).await,
        }
    }

    pub(crate) async fn find_person(&self, email: &Email) -> Result<Person> {
        Ok(records::get(&mut self.db().await?, email).await?.ok_or_else(|| Rejection::missing("person", email))?)
    }

    pub async fn add_person(&self, permit: &Permit<may::Administer>, new: NewPerson) -> Result<AddedPerson> {
        let NewPerson { email, role, name, password } = new;
        let joining =
            Joining { email: email.clone(), name, role, has_password: password.is_some(), as_first_admin: false };
        let (credentials, invitation_url) = match password {
            Some(password) => (with_password(&email, &self.auth.passwords.hash(password).await?), None),
            None => {
                let (token, url) = self.new_link(AccessKind::Link, &email)?;
                ([locked_out(&email), vec![Credential::Issue(token)]].concat(), Some(url))
            }
        };
        let person = self.write_person(Job::with(permit, joining, credentials), &email).await?;
        let mailed = match &invitation_url {
            Some(url) => self.mail_link(&person, url).await,
            None => false,
        };
        Ok(AddedPerson { person: person.into(), invitation_url, mailed })
    }

    pub async fn people(&self, _: &Permit<may::Administer>, paging: &Paging) -> Result<Page<Person>> {
        Ok(paging.of(records::all(&mut self.db().await?).await?.into_iter()))
    }

    /// Returns every person, so that the caller can choose an owner or a delegate.
    pub async fn colleagues(&self, _: &Permit<may::EditProfile>) -> Result<Vec<Person>> {
        Ok(records::all(&mut self.db().await?).await?)
    }

    pub async fn change_person(
        &self,
        permit: &Permit<may::EditProfile>,
        email: &Email,
        patch: PersonPatch,
    ) -> Result<Person> {
        time_zone(patch.time_zone.iter().flatten().next().map(|zone| &**zone))?;
        let Some(heir) = patch.hand_over_to.clone() else {
            return self.write_person(Job::new(permit, [ChangePerson { email: email.clone(), patch }]), email).await;
        };
        self.hand_over(&Permit::of(permit)?, email, &heir, Leaving::Change(patch)).await?;
        self.find_person(email).await
    }

    /// The person's claims become unowned, unless they are handed over in the same step.
    pub async fn deactivate(
        &self,
        permit: &Permit<may::Administer>,
        email: &Email,
        hand_over_to: Option<Email>,
    ) -> Result<()> {
        if let Some(heir) = hand_over_to {
            return self.hand_over(permit, email, &heir, Leaving::Deactivation).await;
        }
        self.write_person(Job::with(permit, Deactivate(email.clone()), locked_out(email)), email).await.map(drop)
    }

    /// Issues a link to replace a forgotten password or a lost invitation.
    /// The old password works until the link is used.
    pub async fn issue_password_link(&self, permit: &Permit<may::Administer>, email: &Email) -> Result<PasswordLink> {
        if !self.auth.takes_passwords() && self.find_person(email).await?.is_active() {
            return Err(Rejection::conflict(
                "passwords_off",
                "This register takes no passwords. They sign in with single sign-on.",
            )
            .into());
        }
        let (token, url) = self.new_link(AccessKind::Link, email)?;
        let credentials = vec![Credential::EndAll(AccessKind::Link, email.to_string()), Credential::Issue(token)];
        let person = self.write_person(Job::with(permit, IssueLink(email.clone()), credentials), email).await?;
        Ok(PasswordLink { mailed: self.mail_link(&person, &url).await, url })
    }

    /// Returns the person whom a password link is for, without using the link up.
    pub async fn password_link_holder(&self, token: &str) -> Result<Person> {
        let email = self.auth.link_holder(AccessKind::Link, token).await?.parse().map_err(|_| spent_link())?;
        self.find_person(&email).await
    }

    pub async fn use_password_link(&self, token: &str, password: Password) -> Result<SignedIn> {
        let email = self.password_link_holder(token).await?.email;
        let link = Some((AccessKind::Link, sha256_hex(token)));
        self.set_password(Job { link, ..Job::new(&Caller::SYSTEM, [SetPassword(email.clone())]) }, email, password)
            .await
    }

    /// Ends every sign-in that the person has, and starts a new one.
    pub async fn change_password(
        &self,
        caller: &Caller,
        current: Password,
        new: Password,
        from: Option<IpAddr>,
    ) -> Result<SignedIn> {
        let Actor::Person(email) = &caller.actor else {
            return Err(Rejection::forbidden("Only a person has a password.").into());
        };
        self.auth
            .sign_in(Login { email: email.to_string(), password: current }, from, std::time::Duration::ZERO)
            .await?;
        self.set_password(Job::new(caller, [SetPassword(email.clone())]), email.clone(), new).await
    }

    async fn set_password(&self, mut job: Job, email: Email, password: Password) -> Result<SignedIn> {
        self.auth.require_passwords()?;
        let hash = self.auth.passwords.hash(password).await?;
        job.credentials.extend(with_password(&email, &hash));
        self.write_person(job, &email).await?;
        Ok(self.auth.begin_sign_in(email, Some(&hash), limits::BROWSER_SIGN_IN_LIFE).await?.ok_or_else(spent_link)?)
    }

    pub async fn has_admin(&self) -> Result<bool> {
        Ok(records::all::<Person>(&mut self.db().await?).await?.iter().any(Person::is_active_admin))
    }

    /// Returns a link that creates the first admin, or `None` if there is an active admin already.
    pub async fn set_up_link(&self) -> Result<Option<String>> {
        if self.has_admin().await? {
            return Ok(None);
        }
        let (token, url) = self.new_link(AccessKind::SetUp, "")?;
        credentials::issue(&self.database, token).await?;
        Ok(Some(url))
    }

    pub async fn check_set_up_link(&self, token: &str) -> Result<()> {
        self.auth.link_holder(AccessKind::SetUp, token).await?;
        if self.has_admin().await? { Err(spent_link().into()) } else { Ok(()) }
    }

    /// Creates the first admin. Where passwords are off, the admin gets no password and is not signed in.
    pub async fn set_up(
        &self,
        token: &str,
        email: Email,
        name: Option<Label>,
        password: Password,
    ) -> Result<Option<SignedIn>> {
        self.check_set_up_link(token).await?;
        let joining =
            Joining { email: email.clone(), name, role: Role::Admin, has_password: true, as_first_admin: true };
        let job = Job::with(&Caller::SYSTEM, joining, vec![Credential::EndAll(AccessKind::SetUp, String::new())]);
        let job = Job { link: Some((AccessKind::SetUp, sha256_hex(token))), ..job };
        if self.auth.takes_passwords() {
            self.set_password(job, email, password).await.map(Some)
        } else {
            self.write_person(job, &email).await.map(|_| None)
        }
    }
}
