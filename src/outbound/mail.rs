//! Plain-text mail over SMTP.

use lettre::message::Mailbox;
use lettre::message::header::{ContentType, MIME_VERSION_1_0};
use lettre::transport::smtp::SMTP_PORT;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use domain::limits;
use domain::types::names::{Email, is_this_machine};

#[derive(Clone, Debug)]
pub struct Mail {
    pub subject: String,
    pub body: String,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

#[derive(Debug)]
pub struct Unsent {
    pub reason: String,
    /// If this is true, trying again would not help, and mail servers hold such retries against a sender.
    pub is_permanent: bool,
}

fn ascii_domain(sender: &Mailbox) -> String {
    let domain = sender.email.domain();
    url::Host::parse(domain).map_or_else(|_| domain.to_owned(), |host| host.to_string())
}

/// Mail holds sign-in links, so it leaves this machine in clear only where the address has `tls=off`.
/// On this machine, a password still goes over TLS if the server offers that.
fn with_tls_chosen(mut url: Url) -> Option<Url> {
    let chosen = url.query_pairs().find(|(name, _)| name == "tls").map(|(_, mode)| mode.into_owned());
    let mode = match chosen.as_deref() {
        _ if url.scheme() != "smtp" => return Some(url),
        Some("off") => None,
        Some(_) => return Some(url),
        None if is_this_machine(url.host_str()?) => url.password().map(|_| "tls=opportunistic"),
        None => Some("tls=required"),
    };
    url.set_port(url.port().or(Some(SMTP_PORT))).ok()?;
    url.set_query(mode);
    Some(url)
}

impl Mailer {
    pub fn new(smtp_url: &str, from: &str) -> Result<Self, String> {
        crate::outbound::choose_tls();
        const ADVICE: &str = "`--smtp-url`: write smtps://USER:PASSWORD@HOST, or smtp://USER:PASSWORD@HOST:587";
        let from: Mailbox = from.parse().map_err(|_| "`--mail-from`: write an address, or Name <address>")?;
        let mut url = Url::parse(smtp_url).ok().and_then(with_tls_chosen).ok_or(ADVICE)?;
        // The path is the name to greet with. Many servers refuse the default, which is a loopback address.
        if url.path().len() <= 1 {
            url.set_path(&ascii_domain(&from));
        }
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).map_err(|_| ADVICE)?;
        Ok(Self { transport: transport.build(), from })
    }

    pub async fn send(&self, to: &Email, letter: Mail) -> Result<(), Unsent> {
        let unsent = |is_permanent, reason: String| Unsent { reason, is_permanent };
        let to: Mailbox = to.parse().map_err(|_| unsent(true, "The address cannot be mailed.".into()))?;
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(|error| unsent(false, error.to_string()))?;
        let subject: Vec<&str> = letter.subject.split(char::is_control).filter(|part| !part.is_empty()).collect();
        let message = Message::builder()
            .from(self.from.clone())
            .to(to)
            .subject(subject.join(" "))
            .message_id(Some(format!("<{}@{}>", hex::encode(id), ascii_domain(&self.from))))
            .header(MIME_VERSION_1_0)
            .header(ContentType::TEXT_PLAIN);
        let message = message.body(letter.body).map_err(|error| unsent(true, error.to_string()))?;
        match tokio::time::timeout(limits::DELIVERY_TIME, self.transport.send(message)).await {
            Ok(sent) => sent.map(drop).map_err(|error| {
                unsent(
                    error.is_permanent(),
                    format!("The mail server did not take it: {}.", super::http::cause_in_words(&error)),
                )
            }),
            Err(_) => Err(unsent(false, "The mail server did not answer in time.".into())),
        }
    }
}

#[cfg(test)]
#[test]
fn mail_leaves_this_machine_over_tls_unless_that_is_turned_off() {
    for (given, used) in [
        ("smtp://ann:pw@mail.example.com:587", "smtp://ann:pw@mail.example.com:587?tls=required"),
        ("smtp://mail.example.com", "smtp://mail.example.com:25?tls=required"),
        ("smtp://mail.example.com?tls=off", "smtp://mail.example.com:25"),
        ("smtp://mail.example.com?tls=opportunistic", "smtp://mail.example.com?tls=opportunistic"),
        ("smtps://ann:pw@mail.example.com", "smtps://ann:pw@mail.example.com"),
        ("smtp://localhost:1025", "smtp://localhost:1025"),
        ("smtp://ann:pw@127.0.0.1", "smtp://ann:pw@127.0.0.1:25?tls=opportunistic"),
    ] {
        assert_eq!(with_tls_chosen(given.parse().unwrap()).unwrap().as_str(), used);
    }
}
