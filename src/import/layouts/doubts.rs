//! What may make an imported price wrong. A claim with such a doubt arrives unconfirmed.
//!
//! A reason is compared with the one that its claim has, so it must not change while its row does not.

use std::collections::{HashMap, HashSet};

use chrono::Datelike;
use chrono_tz::Tz;

use super::columns::Table;
use super::fields::{Field, squeezed};
use super::for_sale::is_a_known_status;
use super::price_headers::{PRICE_LISTS, PriceHeader, is_another_price};
use super::rows::RowReader;
use super::sales::is_a_bundle;
use super::words::{has_money, has_one_of, is_private, says_price};
use crate::import::cells::qualifiers::{Qualified, tax_in};
use crate::import::cells::{self, Written, dates, periods};
use crate::import::formats::grid::GridRow;
use crate::import::{DateOrder, Notices, Parsed};
use domain::claim::doubts;
use domain::claim::value::{Money, Value};
use domain::decide::claims::import::ImportRow;
use domain::reading::denomination_named;
use domain::rules::CURRENT;
use domain::types::amount::Amount;
use domain::types::prose::excerpt;

/// A column may change what is paid if its header contains one of these.
const CHANGES_THE_PRICE: &str = "discount rebate reduction markdown markup surcharge promo sale subscription instalment installment divisor multiplier \
    setupfee rabatt angebot remise descuento rebaja oferta sconto offerta saldo korting actie desconto \
    minimumorder minorderq moq percentoff";
const DOES_NOT: &str = "discountable sales wholesale promotionid forsale ismarkdown";

pub fn may_change_the_price(name: &str) -> bool {
    let rest = DOES_NOT.split(' ').fold(squeezed(name), |name, part| name.replace(part, ""));
    // Shopify's `Price / Canada` is for another market.
    (is_another_price(name) && !name.starts_with("Price / "))
        || rest == "off"
        || CHANGES_THE_PRICE.split(' ').any(|part| rest.contains(part))
}

fn says_something(text: &str) -> bool {
    let is_zero = Written::parse(text).is_some_and(|written| written.numeral.chars().all(|c| "0.,".contains(c)));
    !is_zero && !cells::is_not_offered(text) && !["no", "false"].contains(&&*text.to_lowercase())
}

/// A column's name, and what is doubtful about a row because of it.
type Doubt<'a> = (&'a str, String);

/// The signs of doubt in a table as a whole, which are looked for once and not for each row.
struct Suspects<'a> {
    table: &'a Table<'a>,
    unapplied: Vec<(usize, &'a str)>,
    notes: Vec<(&'a str, PriceHeader)>,
    /// These are the columns, if the table has them, for `livemode`, a price list, a start date and an end date.
    named: [Option<usize>; 4],
    /// These are the columns, if the table has them, for a buyer's name and for a note.
    about_buyers: [Option<usize>; 2],
    /// Every amount is 0 or a whole number of three digits or more, under a name that APIs give to cents.
    may_be_cents: bool,
}

impl<'a> Suspects<'a> {
    fn in_table(table: &'a Table<'a>) -> Self {
        let header = &table.header;
        let is_large = |row: &GridRow<'a>| {
            table
                .text(*row, Field::Value)
                .is_none_or(|text| text.parse::<u64>().is_ok_and(|whole| whole == 0 || whole >= 100))
        };
        let is_called_so = ["amount", "unit_amount", "unit_amount_decimal"].contains(&header.name(Field::Value));
        // Clover's items have a `priceType`, and a `price` in cents.
        let is_an_apis = table.grid.has_bare_amounts || is_called_so || header.column_named("pricetype").is_some();
        let is_called_so =
            header.number.is_none() && is_an_apis && header.prices.iter().all(|said| !said.in_minor_units);
        // In a sentence, only "per" makes a period the price's: prices may be "reviewed annually".
        let note = |text: &&'a str| {
            let text = text.trim_end_matches(['.', ':', ' ']);
            let (said, words) = (PriceHeader::of(text), Vec::from_iter(text.split_whitespace()));
            let currency = words.windows(2).find_map(|pair| denomination_named(&pair.join(" "))).or(said.currency);
            let is_a_title = table.grid.notes.is_empty();
            (text, PriceHeader { per: said.per.filter(|_| is_a_title || text.contains("per ")), currency, ..said })
        };
        Self {
            table,
            unapplied: header.unused().filter(|(_, name)| may_change_the_price(name)).collect(),
            notes: table.notes.iter().map(note).collect(),
            named: ["livemode", PRICE_LISTS, "startdate fromdate datefrom startsat", "enddate todate dateto endsat"]
                .map(|names| header.column_named(names)),
            about_buyers: [
                "customername customerid customergroup client clientname account accountname",
                "note notes comment comments remarks",
            ]
            .map(|names| header.column_named(names)),
            may_be_cents: is_called_so && table.rows.iter().all(is_large),
        }
    }

    fn of(&self, row: GridRow<'a>, value: &Value) -> Vec<Doubt<'a>> {
        let (table, header) = (self.table, &self.table.header);
        let mut all = Vec::new();
        if let Some(status) = table.text(row, Field::Status).filter(|status| !is_a_known_status(status)) {
            let detail =
                format!("The status `{}` is not known. If it is not for sale, write `inactive`.", excerpt(status));
            all.push((header.name(Field::Status), detail));
        }
        if let Some(wording) = value.wording().filter(|wording| cells::is_a_placeholder(wording)) {
            all.push((header.name(Field::Value), format!("`{}` may be a placeholder.", excerpt(wording))));
        }
        if let Some(price) = value.price() {
            all.extend(self.of_unapplied_columns(row, price).chain(self.of_notes(price)).chain(self.of_its_terms(row)));
            all.extend(self.of_its_audience(row, price).into_iter().flatten());
            all.extend(self.of_its_amount(row, value, price).into_iter().flatten().map(|reason| ("", reason)));
        }
        all
    }

    fn of_unapplied_columns(&self, row: GridRow<'a>, price: &Money) -> impl Iterator<Item = Doubt<'a>> {
        self.unapplied.iter().filter_map(move |(column, name)| {
            let text = row.cell(*column)?.text;
            let is_a_price = is_another_price(name) || ["sale", "promo"].contains(&&*squeezed(name));
            let is_the_same = is_a_price
                && Written::parse(text).and_then(|written| self.table.decimal.read(&written.numeral))
                    == Some(price.amount);
            let advice = if is_a_price {
                format!(" If it is the price paid, give the `columns` option: sale_price={name}.")
            } else {
                String::new()
            };
            let detail = format!("`{name}` may change the price, and its `{}` was not applied.{advice}", excerpt(text));
            (says_something(text) && !is_the_same).then_some((*name, detail))
        })
    }

    fn of_notes(&self, price: &Money) -> impl Iterator<Item = Doubt<'a>> {
        let is_unapplied = |(_, said): &&(&str, PriceHeader)| {
            let is_another = said.currency.is_some_and(|sign| !CURRENT.admits(sign, price.currency));
            is_another || said.scale.is_some() || (said.per.is_some() && price.per.is_none())
        };
        let unapplied = self.notes.iter().find(is_unapplied).map(|(note, _)| {
            format!("`{}` stands above the header or beside the table, and was not applied. If it gives the prices' currency, scale or period, put that in their header.", excerpt(note))
        });
        let contradiction = (self.table.noted_taxes.len() > 1 && price.tax.is_none())
            .then(|| "The file says both that prices include tax and that they do not.".to_owned());
        unapplied.into_iter().chain(contradiction).map(|reason| ("", reason))
    }

    /// Returns the doubts about for whom, when and for what quantity the price holds.
    fn of_its_terms(&self, row: GridRow<'a>) -> impl Iterator<Item = Doubt<'a>> {
        let (table, header) = (self.table, &self.table.header);
        let [live, list, start, end] =
            self.named.map(|column| Some((&*header.names[&column?], row.cell(column?)?.text)));
        let moments = |text| {
            [DateOrder::DayFirst, DateOrder::MonthFirst]
                .into_iter()
                .filter_map(move |order| dates::read(text, order, Tz::UTC))
        };
        let is_for_anyone = |list: &str| {
            ["standard", "retail", "default", "public", "list", "regular", "base", "fixed", "selling", "sale"]
                .iter()
                .any(|word| squeezed(list).contains(word))
        };
        let quantity = header.name(Field::Quantity);
        let may_be_a_size = header.has(Field::Quantity)
            && ["quantity", "qty"].contains(&&*squeezed(quantity))
            && !header.has(Field::Key);
        let unit = table.text(row, Field::Unit).filter(|unit| may_be_a_size && !periods::is_once(unit));
        let least = table.selection.breaks.get(&row.number).map(|(least, _)| *least).filter(|least| *least > 1);
        let outside = start.filter(|(_, text)| moments(text).any(|start| start > table.now));
        let outside =
            outside.or(end.filter(|(_, text)| moments(text).any(|end| dates::end_of_day(end, Tz::UTC) <= table.now)));
        let is_a_bundle = table.text(row, Field::SalePrice).is_some() && is_a_bundle(table, row);
        [
            live.filter(|(_, text)| cells::availability(text) == Some(false)).map(|(name, _)| (name, "It is from Stripe's test mode.".into())),
            list.filter(|(_, text)| !is_for_anyone(text)).map(|(name, text)| (name, format!("It is on the price list `{}`, which may not be for everyone.", excerpt(text)))),
            outside.map(|(name, text)| (name, format!("`{name}` is `{}`, so the price may not hold today.", excerpt(text)))),
            least.map(|least| (header.name(Field::FromQuantity), format!("The file gives no price for fewer than {least}, so that was taken as the least that is charged."))),
            unit.map(|unit| (quantity, format!("`{quantity}` was taken as the stock, and the price as per {}. If it is the pack's size, write that in the unit's column, as `500 g`.", excerpt(unit)))),
            is_a_bundle.then(|| (header.name(Field::SalePrice), "A bundle's special price is a percentage, and was applied as one. Its options may add to the price.".into())),
        ]
        .into_iter()
        .flatten()
    }

    /// Returns the doubts about whether the price is for anyone who asks today.
    fn of_its_audience(&self, row: GridRow<'a>, price: &Money) -> [Option<Doubt<'a>>; 4] {
        let (table, header) = (self.table, &self.table.header);
        let [buyer, remark] = self.about_buyers.map(|column| Some((&*header.names[&column?], row.cell(column?)?.text)));
        let buyer = buyer.filter(|(_, text)| !has_one_of("all any everyone general retail public default", text));
        let warns = |text: &str| {
            let text = text.to_lowercase();
            let qualifies =
                (text.starts_with("per ") && price.per.is_none()) || (tax_in(&text).is_some() && price.tax.is_none());
            qualifies
                || ["discontinued", "do not", "don't", "no longer", "not for"].iter().any(|words| text.contains(words))
        };
        let price = header.name(Field::Value);
        let is_odd = !header.is_mapped(Field::Value)
            && (is_private(price) || has_one_of("delta adjustment extra upcharge", price));
        let is_of_another_time = |note: &&&str| {
            let is_another_year = |word: &str| {
                word.parse().is_ok_and(|year| (2000..2100).contains(&year) && year != table.now.utc().year())
            };
            let from = note
                .split_once("from ")
                .and_then(|(_, day)| dates::read(day.trim_end_matches([')', '.']), DateOrder::DayFirst, Tz::UTC));
            let is_dated = from.map_or_else(
                || note.split(|c: char| !c.is_ascii_digit()).any(is_another_year),
                |from| from > table.now,
            );
            table.grid.is_for_people && says_price(note) && !has_money(note) && is_dated
        };
        [
            buyer.map(|(name, text)| {
                (
                    name,
                    format!(
                        "It may be for `{}` alone. If it is, give the `columns` option: customer={name}.",
                        excerpt(text)
                    ),
                )
            }),
            remark
                .filter(|(_, text)| warns(text))
                .map(|(name, text)| (name, format!("Its note says `{}`.", excerpt(text)))),
            is_odd.then(|| {
                (
                    price,
                    format!(
                        "`{price}` may not be what a buyer pays. If it is, give the `columns` option: value={price}."
                    ),
                )
            }),
            table
                .notes
                .iter()
                .find(is_of_another_time)
                .map(|note| ("", format!("It stands under `{}`, so it may not hold today.", excerpt(note)))),
        ]
    }

    fn of_its_amount(&self, row: GridRow<'a>, value: &Value, price: &Money) -> [Option<String>; 4] {
        let (table, header) = (self.table, &self.table.header);
        let name = header.name(Field::Value);
        let is_called_free = table.parts(row, Field::Value).into_iter().any(|cell| Qualified::of(cell).is_free);
        let is_stripes = RowReader { table, row, errors: &mut Notices::default(), price: 0 }.is_stripes_amount();
        let has_cents = price.currency.decimals() > 0;
        let is_in_cents = header.prices.iter().any(|said| said.scale == Some(Amount::ONE.hundredth()));
        let cents = match (is_in_cents, self.may_be_cents && !is_stripes) {
            (true, _) if price.currency.decimals() != 2 => {
                Some(format!("`{name}` was read as hundredths, but {} has no such unit.", price.currency))
            }
            _ if price.per.as_ref().is_some_and(|per| has_one_of("pence cent cents", per)) => {
                Some("Its unit is pence or cents. Say that in the price's header, as in `price_cents`.".into())
            }
            (false, true) if has_cents => {
                Some(format!("`{name}` may be in cents. If it is, call the column `amount_cents`."))
            }
            _ => None,
        };
        [
            doubts::of_value(value).filter(|_| !is_called_free),
            header.columns(Field::Value).iter().copied().map(Some).chain([None]).find_map(|column| table.grid.doubts.get(&(row.number, column)))
                .cloned(),
            header.is_price_a_guess.then(|| {
                format!("Nothing says that `{name}` is what a buyer pays. If it is, give the `columns` option: value={name}.")
            }),
            cents,
        ]
    }
}

/// Gives each of the table's claims its doubts. Those claims are the parsed rows from `first` on.
pub fn note(table: &Table, parsed: &mut Parsed, first: usize) {
    const REASONS_KEPT: usize = 3;
    let (suspects, mut told) = (Suspects::in_table(table), HashSet::new());
    let rows: HashMap<usize, GridRow> = table.rows.iter().map(|row| (row.number, *row)).collect();
    for ImportRow { number, value, doubt, .. } in &mut parsed.rows[first..] {
        let all = rows.get(number).map(|row| suspects.of(*row, value)).unwrap_or_default();
        *doubt = all.iter().take(REASONS_KEPT).map(|(_, reason)| &**reason).collect::<Vec<_>>().join(" ").parse().ok();
        for (column, reason) in all.into_iter().filter(|(_, reason)| told.insert(reason.clone())) {
            parsed.doubts.add(*number, column, reason);
        }
    }
    // WooCommerce writes `hidden` for a product that its lists leave out, and that is still sold by its link.
    let is_about_lists = |name: &str| ["catalog", "katalog"].iter().any(|part| squeezed(name).contains(part));
    for (column, name) in table.header.unused().filter(|(_, name)| is_about_lists(name)) {
        for row in table.rows.iter().filter(|row| row.cell(column).is_some_and(|cell| cell.text == "hidden")) {
            parsed.warnings.add(row.number, name, "It is hidden from the shop's lists, but can be bought by its link. If agents should not quote it, give the `skip_rows` option.");
        }
    }
}
