//! The pages for signing in and out, for first-run set-up, and for the links that set a password.

use actix_web::web;
use askama::Template;

use crate::auth::sessions::SignedIn;
use crate::auth::sign_in::{Login, Password};
use crate::http::request::client_address;
use crate::http::strict;
use crate::register::Register;
use crate::register::admin::sign_on::Return;
use crate::ui::kit::form::Form;
use crate::ui::kit::frame::Frame;
use crate::ui::kit::page::{Shown, done, on_this_site, redirect};
use crate::ui::kit::visitor::{Guest, SIGN_IN_COOKIE, Visitor, set_cookie};
use domain::limits;
use domain::records::people::Person;

pub fn routes(config: &mut web::ServiceConfig) {
    config
        .service(web::resource("/sign-in").get(sign_in_page).post(sign_in))
        .route("/sign-out", web::post().to(sign_out));
    config
        .route("/sign-in/oidc", web::get().to(leave_for_provider))
        .route("/sign-in/oidc/callback", web::get().to(come_back));
    config.service(web::resource("/setup/{link}").get(set_up_page).post(set_up));
    config.service(web::resource("/password/{link}").get(password_page).post(set_password));
}

pub fn enter(register: &Register, signed_in: &SignedIn, to: &str) -> Shown {
    let mut response = redirect(to);
    set_cookie(&mut response, register, SIGN_IN_COOKIE, &signed_in.token, limits::BROWSER_SIGN_IN_LIFE)?;
    Ok(response)
}

pub fn password(form: &Form, name: &str) -> Password {
    Password(form.text(name).to_owned())
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    has_admin: bool,
}

async fn sign_in_page(guest: Guest) -> Shown {
    guest.show(&SignInPage { frame: &guest.frame, form: &guest.form, has_admin: guest.register.has_admin().await? })
}

async fn sign_in(guest: Guest) -> Shown {
    let Guest { register, form, request, .. } = &guest;
    let login = Login { email: form.text("email").to_owned(), password: password(form, "password") };
    match form.attempt(register.auth.sign_in(login, client_address(request), limits::BROWSER_SIGN_IN_LIFE).await) {
        Some(signed_in) => enter(register, &signed_in, on_this_site(form.text("next"))),
        None => sign_in_page(guest).await,
    }
}

async fn leave_for_provider(guest: Guest) -> Shown {
    let next = on_this_site(guest.form.text("next"));
    match guest.form.attempt(guest.register.begin_sign_on(&guest.cookie, next).await) {
        Some(provider) => guest.with_cookie(redirect(&provider)),
        None => sign_in_page(guest).await,
    }
}

async fn come_back(guest: Guest) -> Shown {
    let Guest { register, form, request, cookie, .. } = &guest;
    let back = Return {
        state: form.text("state"),
        code: form.text("code"),
        error: [form.text("error"), form.text("error_description")],
    };
    match form.attempt(register.end_sign_on(cookie, back, client_address(request)).await) {
        Some((signed_in, next)) => enter(register, &signed_in, on_this_site(&next)),
        None => sign_in_page(guest).await,
    }
}

async fn sign_out(visitor: Visitor) -> Shown {
    if let Some(cookie) = visitor.request.cookie(SIGN_IN_COOKIE) {
        visitor.register.auth.sign_out(cookie.value()).await?;
    }
    let mut response = done("/ui/sign-in", "signed-out")?;
    set_cookie(&mut response, &visitor.register, SIGN_IN_COOKIE, "", std::time::Duration::ZERO)?;
    Ok(response)
}

/// The page that sets a password. Without a person, it is the page for first-run set-up.
#[derive(Template)]
#[template(path = "password.html")]
struct PasswordPage<'a> {
    frame: &'a Frame,
    form: &'a Form,
    person: Option<Person>,
}

async fn set_up_page(guest: Guest) -> Shown {
    guest.register.check_set_up_link(&strict::segment::<String>(&guest.request)?).await?;
    guest.show(&PasswordPage { frame: &guest.frame, form: &guest.form, person: None })
}

async fn set_up(guest: Guest) -> Shown {
    let (Guest { register, form, .. }, link) = (&guest, strict::segment::<String>(&guest.request)?);
    if let (Some(email), name) = (form.required("email"), form.optional("name"))
        && form.is_valid()
        && let Some(signed_in) = form.attempt(register.set_up(&link, email, name, password(form, "password")).await)
    {
        return signed_in.map_or_else(|| Ok(redirect("/ui/sign-in")), |signed_in| enter(register, &signed_in, "/ui"));
    }
    set_up_page(guest).await
}

async fn password_page(guest: Guest) -> Shown {
    let person = guest.register.password_link_holder(&strict::segment::<String>(&guest.request)?).await?;
    guest.show(&PasswordPage { frame: &guest.frame, form: &guest.form, person: Some(person) })
}

async fn set_password(guest: Guest) -> Shown {
    let link: String = strict::segment(&guest.request)?;
    match guest.form.attempt(guest.register.use_password_link(&link, password(&guest.form, "password")).await) {
        Some(signed_in) => enter(&guest.register, &signed_in, "/ui"),
        None => password_page(guest).await,
    }
}
