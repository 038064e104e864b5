//! Decides whether a row is something that a buyer can have.

use std::collections::HashMap;

use super::columns::Table;
use super::fields::{Field, is_among};
use crate::import::formats::grid::GridRow;
use domain::types::prose::excerpt;
use domain::types::time::Time;

const OFF_SALE: &str = "draft private archived hidden discontinued inactive disabled unpublished unlisted pending future trash deleted \
    retired obsolete withdrawn delisted eol endoflife notforsale nolongeravailable unavailable expired sold comingsoon \
    inaktiv ausgelaufen entwurf archiviert inactif brouillon archive inactivo borrador descatalogado bozza concept rascunho";
/// These statuses mean that a row is for sale. A status that is not known puts the row's claims in doubt.
const ON_SALE: &str = "active live published publish public enabled visible available current new onsale forsale ok 1 true yes \
    instock lowstock outofstock soldout preorder backorder catalog search catalogsearch notvisibleindividually aktiv actif activo attivo actief ativo";

pub fn is_a_known_status(text: &str) -> bool {
    is_among(ON_SALE, text) || is_among("0 false", text) || is_off_sale(text)
}

/// Returns whether a status means not for sale. Its first word is enough, as in `Discontinued, use B2`.
fn is_off_sale(text: &str) -> bool {
    !is_among(ON_SALE, text)
        && [text, text.split([' ', ',', ':', '(']).next().unwrap_or("")].iter().any(|part| is_among(OFF_SALE, part))
}

/// The rows that others take their status from.
pub struct Products<'a> {
    table: &'a Table<'a>,
    /// Shopify gives a product's title, tags and status on its first row only.
    by_handle: HashMap<&'a str, GridRow<'a>>,
    /// WooCommerce names a variation's parent by its SKU, or as `id:12`.
    parents: HashMap<String, GridRow<'a>>,
}

impl<'a> Products<'a> {
    pub fn of(table: &'a Table<'a>) -> Self {
        let (mut by_handle, mut parents) = (HashMap::new(), HashMap::new());
        for row in table.rows.iter().rev().copied() {
            by_handle.extend(table.text(row, Field::Handle).map(|handle| (handle, row)));
            if table.header.has(Field::Parent) && table.text(row, Field::Parent).is_none() {
                let names = [
                    table.text(row, Field::Sku).map(str::to_owned),
                    table.text(row, Field::Id).map(|id| format!("id:{id}")),
                ];
                parents.extend(names.into_iter().flatten().map(|name| (name, row)));
            }
        }
        Self { table, by_handle, parents }
    }

    pub fn first_row_of(&self, row: GridRow<'a>) -> GridRow<'a> {
        self.table.text(row, Field::Handle).and_then(|handle| self.by_handle.get(handle)).copied().unwrap_or(row)
    }

    /// Returns why a row is not for sale: its dates have passed, or a cell in it or in its product's row says so.
    pub fn why_not(&self, row: GridRow<'a>) -> Option<String> {
        if self.table.selection.over.contains(&row.number) {
            return Some("its dates have passed".into());
        }
        let parent = self.table.text(row, Field::Parent).and_then(|name| self.parents.get(name)).copied();
        [row, self.first_row_of(row)].into_iter().chain(parent).find_map(|row| self.said_in(row))
    }

    fn said_in(&self, row: GridRow<'a>) -> Option<String> {
        let header = &self.table.header;
        let is_off = |field, text: &str| {
            let is = |words: &str| is_among(words, text);
            match field {
                // 2 is pending in WooCommerce, and disabled in Magento.
                Field::Published => text == "-1" || is("0 2 false no n off") || is_off_sale(text),
                Field::Withdrawn => is("1 true yes y x") || text.parse::<Time>().is_ok() || is_off_sale(text),
                Field::InStock | Field::Quantity => is("discontinued"),
                _ => is_off_sale(text) || is("0 false"),
            }
        };
        let fields = [Field::Status, Field::Published, Field::Withdrawn, Field::InStock, Field::Quantity];
        let mut columns =
            fields.into_iter().flat_map(|field| header.columns(field).iter().map(move |column| (field, column)));
        columns.find_map(|(field, column)| {
            let cell = row.cell(*column).filter(|cell| is_off(field, cell.text))?;
            Some(format!("it is not for sale: `{}` is `{}`", header.names[column], excerpt(cell.text)))
        })
    }
}
