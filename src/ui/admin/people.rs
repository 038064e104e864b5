//! The admin pages for inviting, changing and deactivating people.

use actix_web::web;
use askama::Template;

use crate::auth::permits::may;
use crate::register::admin::people::{NewPerson, PasswordLink};
use crate::register::claims::ClaimQuery;
use crate::register::paging::{Limit, Paging};
use crate::ui::kit::form::{Form, FormField};
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done};
use crate::ui::kit::visitor::Visitor;
use crate::ui::pages::account::{prefill, save_person, with_colleagues};
use crate::ui::pages::claims::ROWS;
use domain::answers::claim::ClaimView;
use domain::limits;
use domain::records::people::{Person, PersonStatus, Role};
use domain::types::names::{Email, Name};

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/admin/people").get(|visitor| list(visitor, None)).post(invite));
    config.service(web::resource("/admin/people/{email}").get(|visitor| person(visitor, None)).post(save));
    config.route("/admin/people/{email}/reset", web::post().to(reset));
    config.service(
        web::resource("/admin/people/{email}/deactivate").get(|visitor| succession(visitor, false)).post(deactivate),
    );
}

const LIST: &str = "/ui/admin/people";

#[derive(Template)]
#[template(path = "admin/people.html")]
struct PeoplePage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    people: Vec<Person>,
    link: Option<PasswordLink>,
}

async fn list(visitor: Visitor, link: Option<PasswordLink>) -> Shown {
    visitor.permit::<may::Administer>()?;
    let people = visitor.register.colleagues(&visitor.permit()?).await?;
    visitor.form.show(&PeoplePage { frame: &visitor.frame, form: &visitor.form, people, link })
}

async fn invite(mut visitor: Visitor) -> Shown {
    let form = &visitor.form;
    if let (Some(email), Some(role), name, true) =
        (form.required("email"), form.required("role"), form.optional("name"), form.is_valid())
        && let Some(added) = form.attempt(
            visitor.register.add_person(&visitor.permit()?, NewPerson { email, role, name, password: None }).await,
        )
    {
        visitor.form = Form::default();
        return list(visitor, added.invitation_url.map(|url| PasswordLink { url, mailed: added.mailed })).await;
    }
    list(visitor, None).await
}

#[derive(Template)]
#[template(path = "admin/person.html")]
struct PersonPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    person: Person,
    delegates: Vec<Email>,
    link: Option<PasswordLink>,
}

async fn person(mut visitor: Visitor, link: Option<PasswordLink>) -> Shown {
    visitor.permit::<may::Administer>()?;
    let (person, delegates) = with_colleagues(&visitor, &visitor.segment::<Email>()?).await?;
    prefill(&mut visitor.form, &person);
    visitor.form.show(&PersonPage { frame: &visitor.frame, form: &visitor.form, person, delegates, link })
}

async fn save(visitor: Visitor) -> Shown {
    let email: Email = visitor.segment()?;
    let (was, _) = with_colleagues(&visitor, &email).await?;
    let is_demotion =
        was.role.keeps_claims() && visitor.form.has("role", Role::Auditor) && !visitor.form.is_as_shown("role");
    if is_demotion && !visitor.form.has("sure", "yes") {
        return succession(visitor, true).await;
    }
    match save_person(&visitor, &email).await? {
        true => done(LIST, "saved"),
        false if is_demotion => succession(visitor, true).await,
        false => person(visitor, None).await,
    }
}

async fn reset(visitor: Visitor) -> Shown {
    let link =
        visitor.form.attempt(visitor.register.issue_password_link(&visitor.permit()?, &visitor.segment()?).await);
    person(visitor, link).await
}

#[derive(Template)]
#[template(path = "admin/succession.html")]
struct SuccessionPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    person: Person,
    heirs: Vec<Email>,
    claims: Vec<ClaimView>,
    total: u64,
    sources: Vec<Name>,
    /// These people have the person as their delegate.
    stands_in_for: Vec<Email>,
    is_demotion: bool,
}

impl SuccessionPage<'_> {
    /// An heir is required if the person owns a source and someone could take it over.
    /// A source with no owner would go on making claims that nobody can quote.
    fn heir_field(&self) -> FormField<'_> {
        let field = self.form.field("hand_over_to", "Hand all of them over to");
        match self.sources.is_empty() || self.heirs.is_empty() {
            true => field.choice("", "Nobody: leave them unowned"),
            false => field.choice("", "Choose someone").required(),
        }
        .choices(&self.heirs)
    }
}

/// Asks who is to take over from someone who is deactivated, or made an auditor.
async fn succession(visitor: Visitor, is_demotion: bool) -> Shown {
    visitor.permit::<may::Administer>()?;
    let (person, _) = with_colleagues(&visitor, &visitor.segment::<Email>()?).await?;
    let others = visitor.register.colleagues(&visitor.permit()?).await?;
    let those = |fits: &dyn Fn(&Person) -> bool| {
        let keepers = others.iter().filter(|other| other.keeps_claims() && other.email != person.email);
        keepers.filter(|other| fits(other)).map(|other| other.email.clone()).collect()
    };
    let (heirs, stands_in_for) = (those(&|_| true), those(&|other| other.delegate.as_ref() == Some(&person.email)));
    let all = Paging { limit: Limit::of(limits::PAGE_MAX), ..Paging::default() };
    let sources = visitor.register.sources(&visitor.permit()?, &all).await?.items.into_iter();
    let sources = sources.filter(|source| source.owner == person.email).map(|source| source.name).collect();
    let theirs = ClaimQuery { owner: Some(person.email.clone()), limit: ROWS, ..ClaimQuery::default() };
    let claims = visitor.register.claims(&visitor.permit()?, &theirs).await?.items;
    let counts = visitor.register.count_by_state(&visitor.permit()?, &theirs).await?;
    let total = counts
        .iter()
        .filter(|(state, _)| *state != domain::claim::state::ClaimState::Retired)
        .map(|(_, count)| count)
        .sum();
    visitor.form.show(&SuccessionPage {
        frame: &visitor.frame,
        form: &visitor.form,
        person,
        heirs,
        claims,
        total,
        sources,
        stands_in_for,
        is_demotion,
    })
}

async fn deactivate(visitor: Visitor) -> Shown {
    let (form, heir) = (&visitor.form, visitor.form.optional("hand_over_to"));
    if form.is_valid()
        && form.attempt(visitor.register.deactivate(&visitor.permit()?, &visitor.segment()?, heir).await).is_some()
    {
        return done(LIST, "saved");
    }
    succession(visitor, false).await
}
