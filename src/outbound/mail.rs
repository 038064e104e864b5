//! Plain-text mail over SMTP.

use lettre::message::Mailbox;
use lettre::message::header::{ContentType, MIME_VERSION_1_0};
use lettre::transport::smtp::SMTP_PORT;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use domain::limits;
use domain::types::names::Email;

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

impl Mailer {
    pub fn new(smtp_url: &str, from: &str) -> Result<Self, String> {
        crate::outbound::choose_tls();
        const ADVICE: &str = "`--smtp-url`: write smtps://USER:PASSWORD@HOST, or smtp://HOST:587?tls=required";
        let from: Mailbox = from.parse().map_err(|_| "`--mail-from`: write an address, or Name <address>")?;
        let mut url = Url::parse(smtp_url).map_err(|_| ADVICE)?;
        // A password goes over TLS wherever the server offers it.
        if url.scheme() == "smtp" && url.password().is_some() && url.query_pairs().all(|(name, _)| name != "tls") {
            url.set_port(url.port().or(Some(SMTP_PORT))).map_err(|()| ADVICE)?;
            url.query_pairs_mut().append_pair("tls", "opportunistic");
        }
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
