//! Gives a type one spelling in JSON, query strings, the database and the OpenAPI document.

/// Derives serde and a schema from a type's `FromStr` and `Display`.
#[macro_export]
macro_rules! serde_as_text {
    ($type:ty, $description:expr, $example:expr) => {
        serde_as_text!($type, $description, $example, |value, serializer| serializer.collect_str(value));
    };
    // This form is for types that every check writes, so that they need not go through `Display`.
    ($type:ty, $description:expr, $example:expr, |$value:ident, $serializer:ident| $write:expr) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, $serializer: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                $write
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::types::serde_text::Parse::expecting($example))
            }
        }

        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                utoipa::openapi::ObjectBuilder::new()
                    .schema_type(utoipa::openapi::Type::String)
                    .description(Some($description))
                    .examples([$example])
                    .into()
            }
        }

        impl utoipa::ToSchema for $type {}
    };
}

/// Declares an enumeration whose variants each have one fixed word.
// The word is a `tt`: as a `literal`, utoipa would not see the rename, and would document the variant's name.
#[macro_export]
macro_rules! string_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:tt),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        pub enum $name { $($(#[$variant_meta])* #[serde(rename = $word)] $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let known = Self::ALL.iter().copied().find(|variant| variant.as_str() == text);
                known.ok_or_else(|| format!("write one of: {}.", [$($word),+].join(", ")))
            }
        }
    };
}

pub use {serde_as_text, string_enum};

pub struct Parse<T> {
    example: &'static str,
    target: std::marker::PhantomData<T>,
}

impl<T> Parse<T> {
    pub fn expecting(example: &'static str) -> Self {
        Self { example, target: std::marker::PhantomData }
    }
}

impl<T: std::str::FromStr<Err = String>> serde::de::Visitor<'_> for Parse<T> {
    type Value = T;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a string such as \"{}\"", self.example)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// Tells a field that is `null` (`Some(None)`) from one that is left out (`None`).
pub fn present<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

/// Writes JSON into a buffer with room for a whole check, so that the text is not copied again as it grows.
pub fn json_text(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let mut bytes = Vec::with_capacity(3072);
    serde_json::to_writer(&mut bytes, value)?;
    String::from_utf8(bytes).map_err(serde::ser::Error::custom)
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
