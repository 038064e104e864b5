//! Says which roles may do what. An operation takes a permit, so no entry point can forget to ask.
//!
//! Whether a claim is the caller's own is decided later, under the write lock.

use std::marker::PhantomData;
use std::ops::Deref;

use domain::answers::claim::Audience;
use domain::records::people::{Caller, Role};
use domain::types::rejection::Rejection;

pub trait Ability {
    /// These roles have the ability. So does `admin`, which may do everything.
    const ROLES: &[Role];
    /// These of `ROLES` have the ability only when the caller is a person, and not a key.
    const AS_A_PERSON: &[Role];
    const WHAT: &str;
}

macro_rules! abilities {
    ($($name:ident: $what:literal, [$($role:ident),*] $(, as a person [$person:ident])?;)+) => {
        pub mod may {
            $(
                pub struct $name;

                impl super::Ability for $name {
                    const ROLES: &[super::Role] = &[$(super::Role::$role),*];
                    const AS_A_PERSON: &[super::Role] = &[$(super::Role::$person)?];
                    const WHAT: &str = $what;
                }
            )+
        }
    };
}

abilities! {
    Check: "check actions", [Agent];
    ReadClaims: "read claims", [Agent, Owner, Auditor];
    ReadThePast: "read history or exports of claims", [Owner, Auditor];
    KeepClaims: "change claims", [Owner];
    Dispute: "dispute claims", [Owner, Auditor], as a person [Auditor];
    TryACheck: "try a check or run a backtest", [Owner, Auditor];
    EditProfile: "change a person", [Owner, Auditor], as a person [Auditor];
    ReadChecks: "read checks", [Owner, Auditor];
    ReviewChecks: "review a check", [Owner, Auditor], as a person [Auditor];
    Audit: "read all checks, reports, metrics or the ledger", [Auditor];
    ReadEvents: "read events", [Auditor, App];
    KeepGrants: "make, read or revoke grants", [App];
    FollowUp: "keep watches and revisits", [Agent, App];
    ListFollowUps: "list watches and revisits", [App];
    PushReadings: "push readings", [Feed];
    Administer: "administer the register", [];
}

/// Proof that the caller's role has an ability.
pub struct Permit<A>(Caller, PhantomData<fn() -> A>);

impl<A: Ability> Permit<A> {
    pub fn of(caller: &Caller) -> Result<Self, Rejection> {
        if A::AS_A_PERSON.contains(&caller.role) && caller.actor.email().is_none() {
            return Err(Rejection::forbidden(format!("This key may not {}. Sign in as a person.", A::WHAT)));
        }
        if caller.is_admin() || A::ROLES.contains(&caller.role) {
            return Ok(Self(caller.clone(), PhantomData));
        }
        let roles: Vec<&str> = A::ROLES.iter().chain([&Role::Admin]).map(|role| role.as_str()).collect();
        Err(Rejection::forbidden(format!(
            "The role `{}` may not {}. That takes: {}.",
            caller.role,
            A::WHAT,
            roles.join(", ")
        )))
    }

    pub fn audience(&self) -> Audience {
        self.0.role.into()
    }
}

impl<A> Deref for Permit<A> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}
