//! Plain-text mail over SMTP.

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};

use crate::domain::limits;
use crate::domain::types::names::Email;

#[derive(Clone, Debug)]
pub struct Mail {
    pub subject: String,
    pub body: String,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(smtp_url: &str, from: &str) -> Result<Self, String> {
        crate::outbound::choose_tls();
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(smtp_url)
            .map_err(|_| "`--smtp-url`: write smtps://USER:PASSWORD@HOST, or smtp://HOST:587?tls=required")?;
        let from = from.parse().map_err(|_| "`--mail-from`: write an address, or Name <address>")?;
        Ok(Self { transport: transport.build(), from })
    }

    pub async fn send(&self, to: &Email, letter: Mail) -> Result<(), String> {
        let to: Mailbox = to.parse().map_err(|_| "The address cannot be mailed.")?;
        let subject: Vec<&str> = letter.subject.split(char::is_control).filter(|part| !part.is_empty()).collect();
        let message = Message::builder()
            .from(self.from.clone())
            .to(to)
            .subject(subject.join(" "))
            .message_id(None)
            .header(ContentType::TEXT_PLAIN);
        let message = message.body(letter.body).map_err(|error| error.to_string())?;
        match tokio::time::timeout(limits::DELIVERY_TIME, self.transport.send(message)).await {
            Ok(sent) => sent.map(drop).map_err(|error| format!("The mail server did not take it: {error}.")),
            Err(_) => Err("The mail server did not answer in time.".into()),
        }
    }
}
