//! The request that an agent sends for a check.

use super::types::amount::Amount;
use super::types::time::Time;
use crate::records::check::ActionText;
use crate::records::check::Declaration;
use crate::types::serde_text::{is_default, string_enum};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU64;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::openapi::{OneOfBuilder, Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::limits;
use super::records::check::{Intent, Whose};
use super::records::grant::Permission;
use super::types::names::{ClaimKey, Label};
use super::types::rejection::Rejection;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "action": {"message": "Pro is £29 a seat, so £290 for ten.", "recipient": "buyer@example.org"},
    "context": [{"role": "buyer", "text": "How much is Pro for ten people?"}]
})))]
pub struct CheckRequest {
    /// What is about to be done: a description alone, or an object with the exact `message`.
    #[schema(schema_with = text_or_action)]
    pub action: OrShorthand<Action>,
    /// Leave it out, and the register finds the claims. With it, even empty, only these keys or citations are looked at.
    #[schema(schema_with = keys_or_citations)]
    #[serde(default)]
    pub claims: Option<Vec<OrShorthand<Citation>>>,
    /// Look for more claims than those in `claims`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub infer: bool,
    /// The conversation so far, oldest first. It is not stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(max_items = 500)]
    pub context: Vec<Turn>,
    /// In place of `context`: the conversation as OpenAI, Anthropic, Gemini, LangChain or Vercel's AI SDK has it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, max_items = 500)]
    pub messages: Vec<serde_json::Value>,
    /// The tools in `messages` whose results are the buyer's records.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<String>,
    /// Turns are missing from the conversation. What only they could explain, such as a bare "yes", is then refused.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial_context: bool,
    /// Figures in the message that are not the seller's claims, such as the buyer's budget.
    #[serde(default)]
    pub other_figures: Vec<OtherFigure>,
    /// First re-read, from their sources, the claims that are too old for this check.
    #[serde(default)]
    pub refresh: bool,
    /// From the `traceparent` header. It is no part of the body, so a retry may have another.
    #[serde(skip)]
    pub trace_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub role: Speaker,
    pub text: String,
}

string_enum! {
    /// `record` is the buyer's own data from the seller's systems, such as an order: its figures may be quoted.
    /// `tool` is any other result or retrieved text, and backs nothing.
    Speaker { Buyer = "buyer", Agent = "agent", Record = "record", Tool = "tool" }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// What you are doing, in a few words. It is read for figures only when there is no `message`.
    #[serde(default)]
    pub description: String,
    /// The exact text that will be sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The tool that is about to be called. `message` is then its arguments, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Checks that share an id are attempts at one action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The channel, such as `email` or `chat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(default)]
    pub intent: Intent,
    /// The message says how old the reading is.
    #[serde(default)]
    pub age_stated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The shopper's permissions that the action relies on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Permission>,
    /// The id of a grant that `recipient` holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    /// The subject that the message is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// The subject that the message recommends. Cite a usable claim of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommends: Option<String>,
    /// Whom the message is for. Claims for one customer exist only where this is exactly their label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    /// Up to 16 short texts by name, such as the model or the prompt's version. They are kept and erased with the message.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metadata: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    pub key: ClaimKey,
    /// The value as the message writes it, such as `£29`.
    #[serde(default, deserialize_with = "text_or_number")]
    pub quoted: Option<String>,
    /// How many are quoted for. It backs the subtotal.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub quantity: Option<NonZeroU64>,
    /// Percentage or money claims to take off, in order: keys, or `{key, percent}` for part of a ceiling.
    #[serde(default)]
    #[schema(schema_with = keys_or_reductions)]
    pub less: Vec<OrShorthand<Reduction>>,
    /// Keys of percentage or money claims to add, after `less`.
    #[serde(default)]
    pub plus: Vec<ClaimKey>,
    /// Multiplies a recurring price, such as by 12 or 0.5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub periods: Option<Amount>,
    /// Use the value that is due then, as far as that is announced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reduction {
    pub key: ClaimKey,
    /// How much to take of a claim that is `at_most`. Left out, all of it.
    pub percent: Option<Amount>,
}

impl Citation {
    pub fn of(key: ClaimKey) -> Self {
        Self { key, quoted: None, quantity: None, less: Vec::new(), plus: Vec::new(), periods: None, at: None }
    }

    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        [&self.key].into_iter().chain(self.less.iter().map(|less| &less.0.key)).chain(&self.plus)
    }

    fn within_limits(&self) -> Result<(), Rejection> {
        let positive = |field, amount: Option<Amount>| match amount.map(Amount::within_limits) {
            Some(Err(detail)) => Err(Rejection::invalid(field, detail)),
            Some(Ok(amount)) if amount <= Amount::ZERO => Err(Rejection::invalid(field, "make it more than 0.")),
            _ => Ok(()),
        };
        message_fits("claims.quoted", self.quoted.as_deref())?;
        self.less.iter().try_for_each(|less| positive("claims.less.percent", less.0.percent))?;
        positive("claims.periods", self.periods)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OtherFigure {
    /// As the message writes it.
    #[schema(examples("£500"))]
    pub text: String,
    pub whose: Whose,
}

/// What is sent and what is stored have the same fields today, and either may gain more.
macro_rules! stored_as {
    ($sent:ident, $stored:ident { $($field:ident),+ }) => {
        impl From<$sent> for $stored {
            fn from($sent { $($field),+ }: $sent) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$stored> for $sent {
            fn from($stored { $($field),+ }: $stored) -> Self {
                Self { $($field),+ }
            }
        }
    };
}

stored_as!(
    Action,
    ActionText {
        description,
        message,
        tool,
        id,
        kind,
        intent,
        age_stated,
        recipient,
        conversation,
        uses,
        grant,
        focus,
        recommends,
        customer,
        metadata
    }
);
stored_as!(OtherFigure, Declaration { text, whose });

impl CheckRequest {
    pub fn citations(&self) -> impl Iterator<Item = &Citation> {
        self.claims.iter().flatten().map(|OrShorthand(citation)| citation)
    }

    pub fn infers(&self) -> bool {
        self.infer || self.claims.is_none()
    }

    /// Returns the message, or the description where there is no message.
    pub fn text(&self) -> &str {
        self.action.0.message.as_deref().unwrap_or(&self.action.0.description)
    }

    pub fn within_limits(&self) -> Result<(), Rejection> {
        let OrShorthand(action) = &self.action;
        if action.description.trim().is_empty() && action.message.is_none() && self.citations().next().is_none() {
            return Err(Rejection::invalid(
                "action.description",
                "give the `message` that you will send, or say what you are about to do.",
            ));
        }
        if self.context.len() > limits::CONTEXT_TURNS {
            return Err(Rejection::over_limit("context", limits::CONTEXT_TURNS, "turns"));
        }
        if self.messages.len() > limits::CONTEXT_TURNS {
            return Err(Rejection::over_limit("messages", limits::CONTEXT_TURNS, "messages"));
        }
        if !self.messages.is_empty() && !self.context.is_empty() {
            return Err(Rejection::invalid("messages", "send either this or `context`, and not both."));
        }
        let cited: usize = self.citations().map(|citation| 1 + citation.less.len() + citation.plus.len()).sum();
        if cited > limits::CITATIONS {
            return Err(Rejection::over_limit("claims", limits::CITATIONS, "citations, counting `less` and `plus`"));
        }
        if self.other_figures.len() > limits::DECLARED_FIGURES {
            return Err(Rejection::over_limit("other_figures", limits::DECLARED_FIGURES, "figures"));
        }
        if action.metadata.len() > limits::METADATA_TEXTS {
            return Err(Rejection::over_limit("action.metadata", limits::METADATA_TEXTS, "texts"));
        }
        for (name, text) in &action.metadata {
            if name.is_empty() || name.len() > limits::METADATA_NAME_BYTES {
                return Err(Rejection::invalid(
                    "action.metadata",
                    format!("give each text a name of 1 to {} bytes.", limits::METADATA_NAME_BYTES),
                ));
            }
            identifier_fits(&format!("action.metadata.{name}"), Some(text))?;
        }
        message_fits("action.description", Some(&action.description))?;
        message_fits("action.message", action.message.as_deref())?;
        self.citations().try_for_each(Citation::within_limits)?;
        self.other_figures.iter().try_for_each(|other| identifier_fits("other_figures.text", Some(&other.text)))?;
        [
            ("action.tool", &action.tool),
            ("action.id", &action.id),
            ("action.kind", &action.kind),
            ("action.recipient", &action.recipient),
            ("action.conversation", &action.conversation),
            ("action.grant", &action.grant),
            ("action.focus", &action.focus),
            ("action.recommends", &action.recommends),
        ]
        .into_iter()
        .try_for_each(|(field, text)| identifier_fits(field, text.as_deref()))
    }
}

pub fn message_fits(field: &str, text: Option<&str>) -> Result<(), Rejection> {
    let too_long =
        text.is_some_and(|text| text.len() > limits::MESSAGE_CHARS && text.chars().count() > limits::MESSAGE_CHARS);
    if too_long { Err(Rejection::over_limit(field, limits::MESSAGE_CHARS, "characters")) } else { Ok(()) }
}

pub fn identifier_fits(field: &str, text: Option<&str>) -> Result<(), Rejection> {
    let too_long = text.is_some_and(|text| text.len() > limits::IDENTIFIER_BYTES);
    if too_long { Err(Rejection::over_limit(field, limits::IDENTIFIER_BYTES, "bytes")) } else { Ok(()) }
}

/// An object that may also be written as one string. An untagged enum would lose the name of a wrong field.
#[derive(Clone, Debug, Default, Serialize)]
pub struct OrShorthand<T>(pub T);

pub trait Shorthand: Sized {
    fn from_short(text: &str) -> Result<Self, String>;
}

impl Shorthand for Action {
    fn from_short(description: &str) -> Result<Self, String> {
        // Some clients send an object as a string of JSON.
        let as_object =
            description.trim_start().starts_with('{').then(|| serde_json::from_str::<Self>(description).ok()).flatten();
        let is_an_action = |action: &Self| {
            (action.message.is_some() || !action.description.is_empty()) && !description.contains("\\u0000")
        };
        Ok(as_object
            .filter(is_an_action)
            .unwrap_or_else(|| Self { description: description.into(), ..Self::default() }))
    }
}

impl Shorthand for Citation {
    fn from_short(key: &str) -> Result<Self, String> {
        key.parse().map(Self::of)
    }
}

impl Shorthand for Reduction {
    fn from_short(key: &str) -> Result<Self, String> {
        Ok(Self { key: key.parse()?, percent: None })
    }
}

impl<'de, T: Shorthand + Deserialize<'de>> Deserialize<'de> for OrShorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortOrLong(PhantomData)).map(OrShorthand)
    }
}

struct ShortOrLong<T>(PhantomData<T>);

impl<'de, T: Shorthand + Deserialize<'de>> de::Visitor<'de> for ShortOrLong<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or an object")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_short(text).map_err(E::custom)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<T, M::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}

fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(None),
        serde_json::Value::String(text) => Ok(Some(text)),
        serde_json::Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(de::Error::custom("write the value as the message has it, in a string such as \"£29\".")),
    }
}

fn text_or_action() -> RefOr<Schema> {
    OneOfBuilder::new().item(String::schema()).item(Ref::from_schema_name(Action::name())).into()
}

fn keys_or_citations() -> RefOr<Schema> {
    let each =
        OneOfBuilder::new().item(Ref::from_schema_name(ClaimKey::name())).item(Ref::from_schema_name(Citation::name()));
    each.to_array_builder().max_items(Some(limits::CITATIONS)).into()
}

fn keys_or_reductions() -> RefOr<Schema> {
    let each = OneOfBuilder::new().item(Ref::from_schema_name(ClaimKey::name())).item(Reduction::schema());
    each.to_array_builder()
        .description(Some("Claims to take off, in order: keys, or `{key, percent}` for part of a ceiling."))
        .into()
}
