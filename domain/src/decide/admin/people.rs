//! The commands that add and change people. Their passwords and one-time links never enter the ledger.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::decide::claims::invariants::overwrite;
use crate::decide::{Command, Context, Decided, Decision, record};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::records::people::{Person, PersonStatus, Role};
use crate::types::names::{Email, Label};
use crate::types::rejection::Rejection;
use crate::types::serde_text::present;

#[derive(Clone, Debug)]
pub struct Joining {
    pub email: Email,
    pub name: Option<Label>,
    pub role: Role,
    pub has_password: bool,
    /// This is the first-run set-up, which works only while there is no admin.
    pub as_first_admin: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PersonPatch {
    /// Admins only.
    pub role: Option<Role>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Label>)]
    pub name: Option<Option<Label>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Email>)]
    pub delegate: Option<Option<Email>>,
    /// The IANA zone that the UI shows them times in.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Label>)]
    pub time_zone: Option<Option<Label>>,
    /// Admins only. Who is to own their claims and sources. Without one, an owner who becomes an auditor leaves them unowned.
    pub hand_over_to: Option<Email>,
}

fn record_person(kind: EntryType, person: Person) -> Decided {
    record(kind, Change { people: vec![person], ..Change::default() })
}

/// Records a person. Anyone who gains or loses the right to keep claims is also removed as others' delegate,
/// so that an old power never comes back unasked.
fn record_standing(cx: &Context, kind: EntryType, person: Person) -> Decided {
    let may_stand_in = |person: &Person| person.role.keeps_claims() && person.status != PersonStatus::Deactivated;
    let stays = may_stand_in(&person) && cx.state.people.get(&person.email).is_none_or(may_stand_in);
    let others = cx.state.people.all().filter(|other| !stays && other.delegate.as_ref() == Some(&person.email));
    let mut people: Vec<Person> = others.map(|other| Person { delegate: None, ..other.clone() }).collect();
    people.push(person);
    record(kind, Change { people, ..Change::default() })
}

fn role_fits(role: Role) -> Result<(), Rejection> {
    if role.suits_a_person() {
        Ok(())
    } else {
        Err(Rejection::invalid("role", "a person is an `owner`, an `auditor` or an `admin`."))
    }
}

fn existing<'a>(cx: &Context<'a>, email: &Email) -> Result<&'a Person, Rejection> {
    let person = cx.state.people.get(email).filter(|person| person.status != PersonStatus::Deactivated);
    person.ok_or_else(|| Rejection::missing("person", email))
}

pub fn last_admin() -> Rejection {
    Rejection::conflict("last_admin", "This is the last admin. Make someone else an admin first.")
}

fn leaves_an_admin(cx: &Context, leaving: &Person) -> Result<(), Rejection> {
    if leaving.is_active_admin() && cx.state.admins().len() == 1 { Err(last_admin()) } else { Ok(()) }
}

/// Adds a person. It also invites again someone who has not accepted, and brings back someone who was deactivated.
impl Command for Joining {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        role_fits(self.role)?;
        if self.as_first_admin && !cx.state.admins().is_empty() {
            return Err(Rejection::conflict("already_set_up", "This register already has an admin. Sign in instead."));
        }
        let known = cx.state.people.get(&self.email);
        if known.is_some_and(Person::is_active) && !self.as_first_admin {
            return Err(Rejection::conflict(
                "person_exists",
                format!("{} is already here. Change their role or reset their password instead.", self.email),
            ));
        }
        let person = Person {
            email: self.email.clone(),
            name: self.name.clone().or_else(|| known?.name.clone()),
            role: self.role,
            status: if self.has_password { PersonStatus::Active } else { PersonStatus::Invited },
            delegate: None,
            time_zone: known.and_then(|known| known.time_zone.clone()),
        };
        record_standing(cx, EntryType::PersonAdded, person)
    }
}

pub struct ChangePerson {
    pub email: Email,
    pub patch: PersonPatch,
}

impl Command for ChangePerson {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let Self { email, patch } = self;
        if !cx.caller.is_admin()
            && (cx.caller.actor.email() != Some(email) || patch.role.is_some_and(|role| role != cx.caller.role))
        {
            return Err(Rejection::forbidden("You can change only your own name, time zone and delegate."));
        }
        let old = existing(cx, email)?;
        let mut person = old.clone();
        overwrite(&mut person.role, &patch.role);
        overwrite(&mut person.name, &patch.name);
        overwrite(&mut person.delegate, &patch.delegate);
        overwrite(&mut person.time_zone, &patch.time_zone);
        role_fits(person.role)?;
        if person.role != Role::Admin {
            leaves_an_admin(cx, old)?;
        }
        if let Some(Some(delegate)) = &patch.delegate
            && (delegate == email || !existing(cx, delegate).is_ok_and(|delegate| delegate.role.keeps_claims()))
        {
            return Err(Rejection::invalid("delegate", "name another owner or admin of this register."));
        }
        if person == *old { Ok(Decision::Nothing) } else { record_standing(cx, EntryType::PersonChanged, person) }
    }
}

pub struct Deactivate(pub Email);

impl Command for Deactivate {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        let person = existing(cx, &self.0)?;
        leaves_an_admin(cx, person)?;
        record_standing(
            cx,
            EntryType::PersonDeactivated,
            Person { status: PersonStatus::Deactivated, ..person.clone() },
        )
    }
}

pub struct IssueLink(pub Email);

impl Command for IssueLink {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        record_person(EntryType::LinkIssued, existing(cx, &self.0)?.clone())
    }
}

pub struct SetPassword(pub Email);

impl Command for SetPassword {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        record_person(EntryType::PasswordSet, Person { status: PersonStatus::Active, ..existing(cx, &self.0)?.clone() })
    }
}

/// Makes an invited person active when they sign in without a password.
pub struct AcceptInvitation(pub Email);

impl Command for AcceptInvitation {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        match existing(cx, &self.0)? {
            person if person.is_active() => Ok(Decision::Nothing),
            person => {
                record_person(EntryType::PersonChanged, Person { status: PersonStatus::Active, ..person.clone() })
            }
        }
    }
}
