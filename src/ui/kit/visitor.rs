//! Finds who is at the browser, and checks that a form really came from one of our pages.

use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::dev::Payload;
use actix_web::http::Method;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest, HttpResponse};
use futures_util::future::LocalBoxFuture;

use super::form::Form;
use super::frame::Frame;
use super::page::{Shown, Stop, on_this_site};
use crate::auth::permits::{Ability, Permit};
use crate::error::Error;
use crate::http::{body, strict};
use crate::random;
use crate::register::Register;
use crate::register::audit::report::time_zone;
use domain::ledger::entry::sha256_hex;
use domain::records::people::Caller;
use domain::types::rejection::{Fault, Rejection};

pub const SIGN_IN_COOKIE: &str = "claims_sign_in";
/// This cookie ties the forms of someone who is not signed in to their browser.
const GUEST_COOKIE: &str = "claims_guest";

/// Cookies are `SameSite=Lax`. With `Strict`, the link in an escalation's mail would always ask the person to sign in.
pub fn set_cookie(
    response: &mut HttpResponse,
    register: &Register,
    name: &'static str,
    value: &str,
    life: std::time::Duration,
) -> Result<(), Stop> {
    let cookie = Cookie::build(name, value)
        .path("/ui")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(register.public_url().starts_with("https:"));
    let cookie = cookie.max_age(Duration::try_from(life).unwrap_or(Duration::ZERO)).finish();
    Ok(response.add_cookie(&cookie).map_err(|error| Error::Unavailable(error.to_string()))?)
}

fn register_of(request: &HttpRequest) -> Result<Data<Register>, Error> {
    request.app_data::<Data<Register>>().cloned().ok_or_else(|| Error::Unavailable("the app has no register".into()))
}

fn frame(request: &HttpRequest, register: &Register, caller: Option<Caller>, cookie: &str) -> Result<Frame, Stop> {
    let query = Form::from_query(request.query_string())?;
    Ok(Frame {
        caller,
        token: register.auth.form_token(cookie)?,
        once: random::random_hex::<12>()?,
        address: query.link(request.path(), &[("done", "")]),
        done: query.text("done").to_owned(),
        zone: chrono_tz::UTC,
        has_zone: false,
        now: register.now(),
        sends_mail: register.sends_mail(),
        has_sign_on: register.auth.provider.is_some(),
        takes_passwords: register.auth.takes_passwords(),
    })
}

pub fn require_our_form(request: &HttpRequest, frame: &Frame, form: &Form) -> Result<(), Rejection> {
    let from_elsewhere =
        request.headers().get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
    // Digests are compared, so the time taken tells nothing about the token.
    if from_elsewhere || sha256_hex(form.text("csrf")) != sha256_hex(&frame.token) {
        return Err(Rejection::forbidden(
            "This form is out of date, or came from another site. Go back, reload the page and try again.",
        ));
    }
    Ok(())
}

/// Reads the form from the query of a GET, or from the body of a POST, which must come from one of our pages.
async fn form_of(request: &HttpRequest, payload: Payload, frame: &Frame) -> Result<Form, Stop> {
    if request.method() != Method::POST {
        return Ok(Form::from_query(request.query_string())?);
    }
    let form = Form::from_query(&String::from_utf8_lossy(&body::read(request, payload).await?))?;
    require_our_form(request, frame, &form)?;
    Ok(form)
}

/// A person who is signed in, with the form that they sent.
pub struct Visitor {
    pub register: Data<Register>,
    pub caller: Caller,
    pub frame: Frame,
    pub form: Form,
    pub request: HttpRequest,
}

impl Visitor {
    /// Finds who is signed in, and leaves the request's body unread.
    pub async fn signed_in(request: HttpRequest) -> Result<Self, Stop> {
        let register = register_of(&request)?;
        let sign_in = || {
            // A form cannot be sent again after signing in, so the way back is to the page that it was on.
            let referer =
                request.headers().get("referer").and_then(|referer| url::Url::parse(referer.to_str().ok()?).ok());
            let next = if request.method() == Method::POST {
                referer.map_or(String::new(), |url| url.path().to_owned())
            } else {
                request.uri().to_string()
            };
            Stop::SignIn { next: on_this_site(&next).to_owned() }
        };
        let cookie = request.cookie(SIGN_IN_COOKIE).ok_or_else(sign_in)?;
        let caller = match register.auth.authenticate(cookie.value()).await {
            Ok(caller) if caller.actor.email().is_some() => caller,
            Ok(_) | Err(Error::Rejected(Rejection { fault: Fault::Unauthenticated, .. })) => return Err(sign_in()),
            Err(other) => return Err(other.into()),
        };
        let mut frame = frame(&request, &register, Some(caller.clone()), cookie.value())?;
        if let Some(me) = caller.actor.email()
            && let Some(zone) = register.find_person(me).await?.time_zone
        {
            (frame.zone, frame.has_zone) = (time_zone(Some(&zone)).unwrap_or(frame.zone), true);
        }
        Ok(Self { register, caller, frame, form: Form::default(), request })
    }

    pub fn permit<A: Ability>(&self) -> Result<Permit<A>, Rejection> {
        Permit::of(&self.caller)
    }

    /// Parses the variable part of the page's path.
    pub fn segment<T: std::str::FromStr>(&self) -> Result<T, Rejection> {
        strict::segment(&self.request)
    }
}

impl FromRequest for Visitor {
    type Error = Stop;
    type Future = LocalBoxFuture<'static, Result<Self, Stop>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let visitor = Self::signed_in(request).await?;
            Ok(Self { form: form_of(&visitor.request, payload, &visitor.frame).await?, ..visitor })
        })
    }
}

/// A person who is on their way to signing in, with the form that they sent.
pub struct Guest {
    pub register: Data<Register>,
    pub frame: Frame,
    pub form: Form,
    pub request: HttpRequest,
    pub cookie: String,
}

impl Guest {
    pub fn show(&self, page: &impl askama::Template) -> Shown {
        self.with_cookie(self.form.show(page)?)
    }

    pub fn with_cookie(&self, mut response: HttpResponse) -> Shown {
        set_cookie(&mut response, &self.register, GUEST_COOKIE, &self.cookie, domain::limits::LINK_LIFE)?;
        Ok(response)
    }
}

impl FromRequest for Guest {
    type Error = Stop;
    type Future = LocalBoxFuture<'static, Result<Self, Stop>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let (request, payload) = (request.clone(), payload.take());
        Box::pin(async move {
            let register = register_of(&request)?;
            let kept = request
                .cookie(GUEST_COOKIE)
                .map(|cookie| cookie.value().to_owned())
                .filter(|value| hex::decode(value).is_ok_and(|bytes| bytes.len() == 16));
            let cookie = kept.map_or_else(random::random_hex::<16>, Ok)?;
            let frame = frame(&request, &register, None, &cookie)?;
            Ok(Self { form: form_of(&request, payload, &frame).await?, register, frame, request, cookie })
        })
    }
}
