//! Texts that cannot hold a wrong value.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

use super::prose::excerpt;
use super::serde_text::serde_as_text;
use super::stored;
use crate::limits;

macro_rules! checked_text {
    ($name:ident, $check:expr, $description:literal, $example:literal) => {
        #[doc = $description]
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Arc<str>);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                if stored::is_being_read() {
                    return Ok(Self(text.into()));
                }
                if text.contains('\0') {
                    return Err("remove the NUL character.".into());
                }
                $check(text.trim()).map(Self)
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        serde_as_text!($name, $description, $example, |text, serializer| serializer.serialize_str(text));
    };
}

checked_text!(ClaimKey, claim_key, "1 to 200 of `a-z 0-9 . _ -`, starting with a letter or digit.", "pro.price");
checked_text!(Email, email, "A person's email address, in any letter case.", "dana@example.com");
checked_text!(Name, name, "1 to 64 letters, digits, spaces, `.`, `_` or `-`.", "sales-agent");
checked_text!(WebUrl, web_url, "An `http` or `https` address.", "https://example.com/pricing");
checked_text!(Label, bounded::<{ limits::LABEL_CHARS }>, "A short text of 1 to 200 characters.", "pro");
checked_text!(Statement, bounded::<{ limits::STATEMENT_CHARS }>, "What the value is of.", "Pro plan, per seat");
checked_text!(Note, bounded::<{ limits::NOTE_CHARS }>, "1 to 4,000 characters.", "Checked against the price list.");
checked_text!(Wording, bounded::<{ limits::TEXT_VALUE_CHARS }>, "1 to 10,000 characters.", "Returns are free.");

fn fits_key(c: char) -> bool {
    matches!(c, 'a'..='z' | '0'..='9' | '.' | '_' | '-')
}

fn claim_key(text: &str) -> Result<Arc<str>, String> {
    let key = text.to_ascii_lowercase();
    let starts_well = key.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && key.len() <= limits::KEY_CHARS && key.chars().all(fits_key) {
        return Ok(key.into());
    }
    Err(format!(
        "`{}` is not a key. Use 1 to {} of a-z 0-9 . _ - and start with a letter or digit.",
        excerpt(text),
        limits::KEY_CHARS
    ))
}

/// A SKU or a handle as it stands in a key: lower case, each run of other characters one `-`.
pub fn slug(text: &str) -> String {
    let lowered = text.to_lowercase();
    let runs: Vec<&str> = lowered.split(|c| !fits_key(c)).filter(|run| !run.is_empty()).collect();
    runs.join("-").trim_start_matches(['.', '_', '-']).to_owned()
}

fn email(text: &str) -> Result<Arc<str>, String> {
    const LONGEST: usize = 254;
    let plain = |part: &str| {
        !part.is_empty()
            && !part.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>(),;:\\\"[]".contains(c))
    };
    let address = text.to_lowercase();
    match address.split_once('@') {
        Some((local, host)) if plain(local) && plain(host) && address.len() <= LONGEST => Ok(address.into()),
        _ => Err(format!("`{}` is not an email address. Write one like dana@example.com.", excerpt(text))),
    }
}

fn name(text: &str) -> Result<Arc<str>, String> {
    const LONGEST: usize = 64;
    let fits = |c: char| c.is_alphanumeric() || " ._-".contains(c);
    if text.starts_with(char::is_alphanumeric) && text.chars().count() <= LONGEST && text.chars().all(fits) {
        return Ok(text.into());
    }
    Err(format!("use 1 to {LONGEST} letters, digits, spaces, `.`, `_` or `-`, and start with a letter or digit."))
}

fn web_url(text: &str) -> Result<Arc<str>, String> {
    let plain = text.len() <= limits::URL_BYTES && !text.contains(char::is_control);
    match url::Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("leave the user name and password out of the address.".into())
        }
        Ok(url) if plain && matches!(url.scheme(), "http" | "https") && text.contains("://") => Ok(text.into()),
        _ => Err(format!(
            "write an address that starts with https:// or http://, of at most {} bytes.",
            limits::URL_BYTES
        )),
    }
}

fn bounded<const CHARS: usize>(text: &str) -> Result<Arc<str>, String> {
    match text.chars().count() {
        0 => Err("it is empty. Write something, or leave it out.".into()),
        count if count > CHARS => Err(format!("shorten it to {CHARS} characters.")),
        _ => Ok(text.into()),
    }
}

/// Returns whether a host is this machine, so that what is sent to it crosses no network.
pub fn is_this_machine(host: &str) -> bool {
    match url::Host::parse(host).or_else(|_| url::Host::parse(&format!("[{host}]"))) {
        Ok(url::Host::Domain(name)) => name == "localhost",
        Ok(url::Host::Ipv4(address)) => address.is_loopback(),
        Ok(url::Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_trimmed_and_lower_cased() {
        assert_eq!(&*" Pro.Price ".parse::<ClaimKey>().unwrap(), "pro.price");
        for wrong in ["", ".pro", "pro price", "prö", &"a".repeat(201)] {
            assert!(wrong.parse::<ClaimKey>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_sku_becomes_part_of_a_key() {
        assert_eq!(slug("'AB 12 / Blue"), "ab-12-blue");
        assert_eq!(slug("_x.1"), "x.1");
    }

    #[test]
    fn only_web_addresses_are_links() {
        for wrong in ["javascript:alert(1)", "data:text/html,x", "https://a:b@example.com", "http:example.com"] {
            assert!(wrong.parse::<WebUrl>().is_err(), "{wrong}");
        }
    }
}
