//! A shop's catalogue: Shopify, WooCommerce, a Merchant feed or a plain list. A row gives `SKU.price` and `SKU.stock`.

use super::columns::Table;
use super::fields::Field;
use super::for_sale::Products;
use super::price_headers::adverb;
use super::rows::RowReader;
use super::subjects::{RowNames, Subjects, title};
use super::{price_book, sales, stock};
use crate::import::Parsed;
use crate::import::cells::{self, Written, periods};
use crate::import::formats::grid::GridRow;
use domain::claim::value::Value;
use domain::decide::claims::import::{ImportRow, Withdrawn};
use domain::records::source::Identity;
use domain::rules::CURRENT;
use domain::types::names::slug;
use domain::types::prose::excerpt;
use std::collections::{HashMap, HashSet};

const ON_REQUEST: &str = "poa|tbc|tbd|tba|custom|call|call us|call for price|contact us|contact sales|on request|price on request|\
    ask|quote|varies|variable|market price|mp|coming soon";

fn is_a_price(text: &&str) -> bool {
    let text = text.to_lowercase();
    !cells::is_not_offered(&text) && !ON_REQUEST.split('|').any(|words| words == text)
}

struct Catalogue<'a> {
    table: &'a Table<'a>,
    products: Products<'a>,
    subjects: Subjects,
    /// For each subject, this holds the periods and the currencies that its rows give.
    spellings: HashMap<String, [HashSet<String>; 2]>,
}

pub fn read(table: &Table, parsed: &mut Parsed) {
    let mut catalogue =
        Catalogue { table, products: Products::of(table), subjects: Subjects::default(), spellings: HashMap::new() };
    let is_listed = |row: &&GridRow| {
        catalogue.has_price(**row)
            && catalogue.why_not(**row).is_none()
            && table.text(**row, Field::Customer).is_none()
            && table.text(**row, Field::StoreView).is_none()
    };
    let listed: Vec<GridRow> = table.rows.iter().filter(is_listed).copied().collect();
    catalogue.subjects = Subjects::among(listed.iter().map(|row| RowNames::of(table, *row)));
    for row in listed.iter().filter(|_| table.header.has(Field::Per) || table.header.has(Field::Currency)) {
        let Some(subject) = catalogue.subjects.of(&RowNames::of(table, *row)) else { continue };
        let seen = catalogue.spellings.entry(subject).or_default();
        seen.iter_mut().zip(period_and_currency(table, *row)).for_each(|(seen, own)| _ = seen.insert(own));
    }
    table.rows.iter().for_each(|row| _ = catalogue.row(*row, parsed));
}

impl<'a> Catalogue<'a> {
    fn has_price(&self, row: GridRow<'a>) -> bool {
        let sale = self.table.text(row, Field::SalePrice).filter(|_| !sales::is_a_bundle(self.table, row));
        self.table.parts(row, Field::Value).iter().chain(&sale).any(is_a_price)
    }

    fn why_not(&self, row: GridRow<'a>) -> Option<String> {
        let header = &self.table.header;
        let is_filled =
            |column: &&usize| row.cell(**column).is_some_and(|cell| cell.text.contains(|c| ('1'..='9').contains(&c)));
        let plan = || header.columns(Field::Plan).iter().find(is_filled).map(|column| &header.names[column]);
        self.products
            .why_not(row)
            .or_else(|| Some(format!("with `{}`, its price is only what is due at checkout", plan()?)))
    }

    fn row(&self, row: GridRow<'a>, parsed: &mut Parsed) -> Option<()> {
        let (table, product, names) = (self.table, self.products.first_row_of(row), RowNames::of(self.table, row));
        let mut skip =
            |column: &str, reason: &str| parsed.warnings.add(row.number, column, format!("Skipped: {reason}."));
        if let Some(view) = table.text(row, Field::StoreView) {
            skip(table.header.name(Field::StoreView), &format!("it is only for the store view `{}`", excerpt(view)));
            return None;
        }
        let why_not = self.why_not(row);
        match &why_not {
            Some(reason) => skip("", reason),
            None if table.parts(row, Field::Value).is_empty() && !self.has_price(row) => {
                skip(table.header.name(Field::Value), "it has no price of its own");
                // In a shop's export such a row is a product with variants, or a picture.
                // Elsewhere its price has been emptied.
                if table.header.has(Field::Handle) || table.header.has(Field::Parent) {
                    return None;
                }
            }
            None => {}
        }
        let mut reader = RowReader { table, row, errors: &mut parsed.errors, price: 0 };
        let subject = self.subjects.of(&names).ok_or_else(|| "The row has no SKU, id or name. Give it one.".to_owned());
        let subject = if why_not.is_some() || table.parts(row, Field::Value).is_empty() && !self.has_price(row) {
            subject.ok()?
        } else {
            reader.noting(Field::Sku, subject)?
        };
        let title = Some(title(table, row, product)).filter(|title| !title.is_empty());
        let is_nameless = title.is_none();
        // A row's number is no name that a message could be tied to.
        let is_only_a_number = is_nameless && names.sku.is_none() && !subject.contains(char::is_alphabetic);
        let title = title.unwrap_or_else(|| subject.clone());
        // A customer's price stands beside the list price, and not in its place.
        let theirs = reader.text(Field::Customer).map_or(String::new(), |customer| format!(".{}", slug(customer)));

        // One thing may have a row for each period or currency.
        let differing = self.spellings.get(&subject).into_iter().flatten().map(|seen| seen.len() > 1);
        let own: Vec<String> = differing
            .zip(period_and_currency(table, row))
            .filter(|(differs, _)| *differs)
            .map(|(_, own)| own)
            .collect();
        let by_row: String =
            own.iter().map(|own| slug(own)).filter(|own| !own.is_empty()).flat_map(|own| [".".into(), own]).collect();
        let title = own
            .iter()
            .filter(|own| periods::period(own).is_some())
            .fold(title, |title, period| format!("{title}, {period}"));
        let (mut claims, mut withdrawn) = (Vec::new(), Vec::new());
        for price in 0..table.header.prices.len() {
            reader.price = price;
            let (apart, in_words) = reader.apart();
            let (ending, cell) = (format!("price{by_row}{apart}{theirs}"), reader.text(Field::Value));
            let is_offered = cell.map_or(reader.text(Field::SalePrice).is_some(), |text| is_a_price(&text));
            if why_not.is_some() || !is_offered {
                withdrawn.push(ending);
                if let Some(text) = cell.filter(|_| why_not.is_none()) {
                    parsed.warnings.add(
                        row.number,
                        reader.name(Field::Value),
                        format!("Skipped: `{}` means that it has no price.", excerpt(text)),
                    );
                }
            } else if let Some((value, ends)) =
                percentage(&mut reader).map(|value| (value, None)).or_else(|| sales::price_paid(&mut reader))
            {
                claims.push((ending, in_words.map_or(title.clone(), |words| format!("{title}, {words}")), value, ends));
            }
        }
        match claims.is_empty() {
            _ if !theirs.is_empty() || !by_row.is_empty() => {}
            true => withdrawn.extend((!withdrawn.is_empty()).then(|| "stock".to_owned())),
            false => claims.extend(
                stock::stock(&mut reader).map(|stock| ("stock".to_owned(), format!("{title}: stock"), stock, None)),
            ),
        }
        let stand_in = names.stand_in.as_deref().map(|text| self.subjects.spelled(text));
        // A withdrawn claim may have had either key, since its SKU may or may not have been shared with another row.
        let known_as =
            [Some(&subject), stand_in.as_ref().filter(|_| table.header.has(Field::Handle))].into_iter().flatten();
        let keys = known_as
            .flat_map(|subject| withdrawn.iter().filter_map(move |ending| format!("{subject}.{ending}").parse().ok()));
        parsed
            .withdrawn
            .extend((!withdrawn.is_empty()).then(|| Withdrawn { number: row.number, keys: keys.collect() }));

        let tags = table.text(product, Field::Tags).and_then(|text| cells::tags(text).ok());
        let claim = (!claims.is_empty()).then(|| reader.particulars())?;
        for (ending, statement, value, ends) in claims {
            let key = reader.noting(Field::Sku, format!("{subject}.{ending}").parse())?;
            let statement = reader.noting(Field::Statement, statement.parse()).filter(|_| !is_only_a_number);
            let mut row = claim(key, statement, value);
            if ending != "stock" {
                parsed.superseded.extend(
                    other_spelling(&ending, &row.value)
                        .and_then(|other| format!("{subject}.{other}").parse().ok())
                        .filter(|_| theirs.is_empty())
                        .map(|key| Withdrawn { number: row.number, keys: vec![key] }),
                );
                row = price_book::complete(&mut reader, row, |reader, field| reader.money(field))?;
            }
            // A file with a column for sale prices also shows when there is no sale, and so clears an earlier expiry.
            let stated_end = [row.expires_at.flatten(), ends].into_iter().flatten().min();
            let identity = stand_in.as_ref().zip(names.sku.as_deref()).and_then(|(stand_in, sku)| {
                let key = |subject: &str| format!("{subject}.{ending}").parse().ok();
                let id = reader.text(Field::ItemId).unwrap_or(stand_in).parse().ok()?;
                Some(Box::new(Identity { id, by_sku: key(&slug(sku))?, stand_in: key(stand_in)? }))
            });
            parsed.rows.push(ImportRow {
                expires_at: Some(stated_end)
                    .filter(|end| end.is_some() || table.header.has(Field::SalePrice) || row.expires_at.is_some()),
                is_nameless,
                subject: row.subject.or_else(|| subject.parse().ok()),
                tags: row.tags.or_else(|| tags.clone()),
                identity,
                ..row
            });
        }
        Some(())
    }
}

/// Reads a percentage, such as a discount, that stands in a list of prices.
fn percentage(reader: &mut RowReader) -> Option<Value> {
    Written::parse(&reader.qualified(Field::Value).amount)
        .filter(|written| written.rest == "%" && written.sign.is_none())?;
    reader.number(Field::Value, |_, _| "%".parse().ok())
}

fn period_and_currency<'a>(table: &Table<'a>, row: GridRow<'a>) -> [String; 2] {
    let per = table.text(row, Field::Per).unwrap_or("");
    [
        periods::period(per).map_or(per, |period| adverb(period)).to_lowercase(),
        table.text(row, Field::Currency).unwrap_or("").to_lowercase(),
    ]
}

/// Returns the other ending that a price's key may have had, so that the claim under it can be withdrawn.
/// A monthly price is `price` when it is alone in its file, and `price.monthly` beside an annual one.
fn other_spelling(ending: &str, value: &Value) -> Option<String> {
    let period = CURRENT.period_in(value.price()?.per.as_ref()?)?;
    Some(if ending == "price" { format!("price.{}", adverb(period)) } else { "price".into() })
}
