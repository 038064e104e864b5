//! What a catalogue's row is called, and the part of its keys that names it.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::columns::Table;
use super::fields::Field;
use crate::import::formats::grid::GridRow;
use domain::types::names::slug;

/// A subject may take this many of a key's 200 characters.
const LONGEST: usize = 150;

/// Shops give these names to the only variant of a product.
const NO_VARIANT: [&str; 3] = ["default title", "default variant", "default"];

/// Returns a row's name under its headings, with its options, and its variant's size or colour if the name lacks them.
/// `product` is the first row of the row's product.
pub fn title<'a>(table: &Table<'a>, row: GridRow<'a>, product: GridRow<'a>) -> String {
    let mut parts = Some(table.parts(row, Field::Statement))
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| table.parts(product, Field::Statement));
    let named = format!(" {} ", parts.join(" ").to_lowercase().replace([',', '-', '(', ')', '/'], " "));
    let is_new = |part: &&str| {
        let part = part.to_lowercase();
        !named.contains(&format!(" {part} ")) && !NO_VARIANT.contains(&&*part)
    };
    if !parts.is_empty() {
        // A product's own attributes list all that it comes in, and only a variation's are a choice.
        let attributes = table.text(row, Field::Parent).map(|_| table.parts(row, Field::Attribute)).unwrap_or_default();
        let variants = table.parts(row, Field::Variant).into_iter().chain(attributes).filter(is_new);
        parts
            .extend(options(table, row).into_iter().filter(|option| *option != "Default option value").chain(variants));
        parts.splice(..0, table.grid.headings.get(&row.number).map(|headings| &**headings).filter(is_new));
    }
    html_escape::decode_html_entities(&parts.join(", ")).into_owned()
}

fn options<'a>(table: &Table<'a>, row: GridRow<'a>) -> Vec<&'a str> {
    table.parts(row, Field::Option).into_iter().filter(|option| *option != "Default Title").collect()
}

/// What a row may be known by, as the file writes it.
pub struct RowNames {
    pub sku: Option<String>,
    /// The stand-in is the row's handle and options, its id, its name if it has no SKU, or its SKU and variant.
    pub stand_in: Option<String>,
}

impl RowNames {
    pub fn of<'a>(table: &Table<'a>, row: GridRow<'a>) -> Self {
        let handle =
            table.text(row, Field::Handle).map(|handle| [&[handle], &options(table, row)[..]].concat().join(" "));
        let sku = Some(table.parts(row, Field::Sku).join(" ")).filter(|sku| sku.contains(char::is_alphanumeric));
        let name = || {
            Some(title(table, row, row).nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).collect::<String>())
                .filter(|name| sku.is_none() && !name.is_empty())
        };
        let id = || table.text(row, Field::Id).filter(|id| !table.selection.shared_ids.contains(id)).map(str::to_owned);
        let with_variant = || {
            let sku = sku.as_ref().filter(|_| table.selection.is_told_apart)?;
            Some(format!("{sku} {}", table.parts(row, Field::Variant).join(" ")))
        };
        Self { stand_in: handle.or_else(id).or_else(name).or_else(with_variant), sku }
    }
}

/// The names that several rows for sale have in common. Both sets hold slugs.
#[derive(Default)]
pub struct Subjects {
    shared_skus: HashSet<String>,
    /// More than one text gives each of these slugs.
    confusable: HashSet<String>,
}

impl Subjects {
    pub fn among(rows: impl Iterator<Item = RowNames> + Clone) -> Self {
        let mut seen = HashSet::new();
        let skus = rows.clone().filter_map(|names| Some(slug(&names.sku?)));
        let shared_skus = skus.filter(move |sku| !seen.insert(sku.clone())).collect();
        let mut subjects = Self { shared_skus, ..Self::default() };
        let mut first_texts = HashMap::new();
        for names in rows {
            if let Some(text) = subjects.chosen(&names).map(|text| text.to_lowercase())
                && *first_texts.entry(slug(&text)).or_insert_with(|| text.clone()) != text
            {
                subjects.confusable.insert(slug(&text));
            }
        }
        subjects
    }

    fn chosen<'n>(&self, names: &'n RowNames) -> Option<&'n String> {
        let is_its_own = |sku: &&String| !slug(sku).is_empty() && !self.shared_skus.contains(&slug(sku));
        names.sku.as_ref().filter(is_its_own).or(names.stand_in.as_ref()).or(names.sku.as_ref())
    }

    pub fn of(&self, names: &RowNames) -> Option<String> {
        self.chosen(names).map(|text| self.spelled(text))
    }

    /// Spells a name for a key.
    /// A key's letters are a to z, so a name that would be lost, cut or confused gets a digest.
    pub fn spelled(&self, text: &str) -> String {
        let plain = slug(text);
        // `Pro` keeps its key when `Pro+` arrives.
        let is_spelled_whole = text.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
        if !plain.is_empty() && plain.len() <= LONGEST && (is_spelled_whole || !self.confusable.contains(&plain)) {
            return plain;
        }
        let digest = hex::encode(&Sha256::digest(text.to_lowercase())[..4]);
        slug(&format!("{} {digest}", &plain[..plain.len().min(LONGEST)]))
    }
}
