//! The data that every template gets: who is looking, their navigation, and how times and states are written for them.

use std::fmt;

use askama::Template;
use chrono_tz::Tz;

use domain::answers::claim::ClaimView;
use domain::claim::state::{ClaimState, Reason};
use domain::records::people::{Caller, Role};
use domain::records::ties::Cause;
use domain::records::verdict::StoppedAs;
use domain::types::currency::Currency;
use domain::types::prose::counted;
use domain::types::time::Time;

#[derive(Clone, Debug)]
pub struct Frame {
    pub caller: Option<Caller>,
    /// This browser's forms must send this token back, to show that they came from our pages.
    pub token: String,
    /// This value is new each time a page is shown, so that the `once` module can spot a form that is sent twice.
    pub once: String,
    /// The address is the page's own path and query, without the `done` parameter.
    pub address: String,
    pub done: String,
    pub zone: Tz,
    /// This is true if the person has chosen a time zone.
    pub has_zone: bool,
    pub now: Time,
    pub sends_mail: bool,
    pub has_sign_on: bool,
    pub takes_passwords: bool,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            caller: None,
            token: String::new(),
            once: String::new(),
            address: String::new(),
            done: String::new(),
            zone: Tz::UTC,
            has_zone: false,
            now: Time::default(),
            sends_mail: false,
            has_sign_on: false,
            takes_passwords: true,
        }
    }
}

/// A section of the navigation: its address, its label, the roles that see it, and the prefixes of its other pages.
type MenuItem = (&'static str, &'static str, &'static [Role], &'static [&'static str]);

const PEOPLE: &[Role] = &[Role::Owner, Role::Auditor, Role::Admin];
const SECTIONS: [MenuItem; 7] = [
    ("/ui", "Your queue", &[Role::Owner, Role::Admin], &[]),
    (
        "/ui/claims",
        "Register",
        PEOPLE,
        &["/ui/claims", "/ui/new-claim", "/ui/import", "/ui/alias", "/ui/confirm", "/ui/raise"],
    ),
    ("/ui/review", "Review", PEOPLE, &[]),
    ("/ui/try", "Try a check", PEOPLE, &["/ui/backtest"]),
    ("/ui/report", "Report", &[Role::Auditor, Role::Admin], &[]),
    ("/ui/checks", "Checks", &[Role::Auditor, Role::Admin], &["/ui/checks"]),
    ("/ui/admin/people", "Admin", &[Role::Admin], &["/ui/admin"]),
];

impl Frame {
    pub fn is_under(&self, prefix: &str) -> bool {
        self.address.starts_with(prefix)
    }

    /// Returns the address and label of each section that the person sees, and whether this page belongs to it.
    pub fn sections(&self) -> Vec<(&'static str, &'static str, bool)> {
        let path = self.address.split('?').next().unwrap_or("");
        let visible = SECTIONS
            .iter()
            .filter(|(_, _, roles, _)| self.caller.as_ref().is_some_and(|caller| roles.contains(&caller.role)));
        visible
            .map(|(address, label, _, others)| {
                (*address, *label, path == *address || others.iter().any(|other| self.is_under(other)))
            })
            .collect()
    }

    pub fn is_admin(&self) -> bool {
        self.caller.as_ref().is_some_and(Caller::is_admin)
    }

    pub fn keeps_claims(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.role.keeps_claims())
    }

    pub fn audits(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.role != Role::Owner)
    }

    /// Returns the notice that `done` names. The sentences are fixed, so that a link cannot put words on the page.
    pub fn notice(&self) -> Option<&'static str> {
        Some(match self.done.as_str() {
            "confirmed" => "Confirmed. Thank you.",
            "saved" => "Saved.",
            "disputed" => "Disputed. Agents cannot quote it until its owner resolves that.",
            "resolved" => "Resolved and confirmed.",
            "tested" => "The test arrived.",
            "retrying" => "They are being sent again.",
            "erased" => "Erased. The figures and the verdicts remain.",
            "retired" => "Retired. Its history stays.",
            "taken" => "It is yours now. Check the value, then confirm it.",
            "dismissed" => "Dismissed. The waiting agent has been told.",
            "cancelled" => "The scheduled change is cancelled.",
            "reviewed" => "Recorded. Thank you.",
            "named" => "Saved. The name counts from the next check.",
            "named-all" => "Saved for each variant of the product. The name counts from the next check.",
            "claim-added" => "The claim is added and confirmed. It counts from the next check.",
            "scheduled" => "Scheduled. Today's prices stay as they are until then.",
            "removed" => "Removed.",
            "read" => "The source has been read. Its outcome is below.",
            "password" => "Your password is set, and you are signed out everywhere else.",
            "signed-out" => "You are signed out.",
            _ => return None,
        })
    }

    /// Returns the warning that `done` names, for an action that was carried out but leaves something to do.
    pub fn warning(&self) -> Option<&'static str> {
        Some(match self.done.as_str() {
            "resolved-unusable" => "The dispute is resolved, but agents still cannot quote it. The reason is below.",
            "scheduled-some" => "Not all were scheduled, because some changed while you were looking. Those are below.",
            "erased-later" => {
                "Erased. A long read keeps the old text in the database's log, which is emptied when it ends."
            }
            _ => return None,
        })
    }

    /// Explains why a claim is in its state, and since when.
    pub fn why(&self, claim: &ClaimView) -> String {
        let checked = claim.last_checked_at.map(|at| format!("Last checked {}", self.ago(&at)));
        let sentences = claim.reasons.iter().map(|reason| match (reason, &checked, claim.due_at) {
            (Reason::Retired, ..) => format!("Retired {}.", self.ago(&claim.changed_at)),
            (Reason::Disputed, ..) => claim
                .disputes
                .first()
                .map_or(String::new(), |first| format!("Disputed by {} {}.", first.by, self.ago(&first.at))),
            (Reason::Unowned, ..) => claim
                .owner
                .as_ref()
                .map_or("Nobody owns it.".into(), |owner| format!("Its owner, {owner}, is not active.")),
            (_, _, Some(due)) if claim.expires_at == Some(due) => format!("It expired on {}.", self.day(&due)),
            (_, Some(checked), Some(due)) => format!("{checked}, and overdue since {}.", self.day(&due)),
            _ => match &claim.doubt {
                Some(doubt) => format!("In doubt, so it waits for its owner. {}", self.plain(doubt)),
                None => format!("Not checked since it was set, {}.", self.ago(&claim.changed_at)),
            },
        });
        match (claim.state, checked.as_ref(), claim.due_at) {
            (ClaimState::Usable, Some(checked), Some(due)) => {
                let offered_until = claim.commit_within.zip(claim.last_checked_at).map(|(limit, at)| limit.after(at));
                let too_old = " That is too long ago for an offer, so agents may only mention it.";
                format!(
                    "{checked}.{} Due {}.",
                    if offered_until.is_some_and(|end| end <= self.now) { too_old } else { "" },
                    self.ago(&due)
                )
            }
            (ClaimState::Retired, ..) => sentences.take(1).collect(),
            _ => sentences.collect::<Vec<_>>().join(" "),
        }
    }

    pub fn plain(&self, message: &str) -> String {
        super::words::in_the_forms_words(message, true)
    }

    /// Groups a number's digits, as in `1,204`.
    pub fn number(&self, number: impl fmt::Display) -> String {
        number
            .to_string()
            .parse::<domain::types::amount::Amount>()
            .map_or_else(|_| number.to_string(), |amount| amount.grouped(0))
    }

    /// Turns `€1299.00` into `€1,299.00`. The API does not group digits in a currency whose marks differ by country.
    pub fn amounts(&self, display: &str) -> String {
        let is_a_code = |word: &str| Currency::from_code(word).is_some();
        let mut words: Vec<String> = Vec::new();
        for word in display.split(' ') {
            let numeral = word.strip_prefix('€').or(words.last().filter(|last| is_a_code(last)).map(|_| word));
            let whole = numeral.and_then(|numeral| numeral.split_once('.')).map(|(whole, _)| whole);
            words.push(whole.map_or(word.to_owned(), |whole| word.replacen(whole, &self.number(whole), 1)));
        }
        words.join(" ")
    }

    pub fn count(&self, number: impl fmt::Display, noun: &str) -> String {
        counted(self.number(number), noun)
    }

    /// Puts the name of a row, in the table with this heading, into an owner's words.
    pub fn tally_name(&self, heading: impl AsRef<str>, name: &str) -> String {
        match (heading.as_ref(), name.parse()) {
            ("Finding", _) => match name.parse() {
                Ok(StoppedAs::Wrong) => "Wrong".into(),
                Ok(StoppedAs::Unusable) => "Overdue, unowned or disputed".into(),
                Ok(StoppedAs::Unclear) => "Could not tell".into(),
                Ok(StoppedAs::Other) | Err(_) => "Other".into(),
            },
            ("Wrong figures", Ok(Cause::Stale)) => "An old price".into(),
            ("Wrong figures", Ok(Cause::OtherSubject)) => "The price of something else".into(),
            ("Wrong figures", _) => "Not known to the register".into(),
            ("Reason" | "Why", _) => name
                .chars()
                .enumerate()
                .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
                .collect::<String>()
                .replace('_', " "),
            _ => name.into(),
        }
    }

    /// Shows a state or an outcome as a sign and a word, so that colour alone never carries the meaning.
    pub fn badge(&self, word: impl fmt::Display) -> Badge {
        let word = word.to_string();
        let (tone, sign) = match word.as_str() {
            "usable" | "backed" | "allowed" | "active" | "result" | "delivered" | "watching" | "fired" | "resolved"
            | "done" | "right" => ("good", "✓"),
            "overdue" | "skipped" | "due soon" | "pending" | "invited" | "empty" | "blind" | "waiting" | "altered"
            | "held" | "false_alarm" | "too old to offer" => ("warn", "!"),
            "disputed" | "wrong" | "not backed" | "refused" | "failed" | "sent anyway" | "missed" | "disabled" => {
                ("bad", "✕")
            }
            _ => ("plain", "–"),
        };
        Badge { tone, sign, word: word.replace('_', " ") }
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<span class="badge {{ tone }}"><span aria-hidden="true">{{ sign }}</span> {{ word }}</span>"#
)]
pub struct Badge {
    tone: &'static str,
    sign: &'static str,
    word: String,
}

impl askama::filters::HtmlSafe for Badge {}
