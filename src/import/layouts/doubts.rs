//! Warns of what may make an imported price wrong.

use super::columns::Table;
use super::fields::{Field, squeezed};
use super::for_sale::is_a_known_status;
use super::price_headers::is_another_price;
use crate::import::Parsed;
use crate::import::cells::{self, Written, periods};
use domain::types::amount::Amount;
use domain::types::prose::{counted, excerpt};

/// Parts of the headers of columns that may change what is paid.
const CHANGES_THE_PRICE: &str = "discount rebate reduction markdown markup surcharge promo sale subscription instalment installment deposit \
    setupfee rabatt angebot remise descuento rebaja oferta sconto offerta saldo korting actie desconto \
    validfrom effectivefrom effectivedate minqty minquantity minimumquantity minimumorder percentoff";
const DOES_NOT: &str = "sales wholesale promotionid forsale ismarkdown";

fn may_change_the_price(name: &str) -> bool {
    let rest = DOES_NOT.split(' ').fold(squeezed(name), |name, part| name.replace(part, ""));
    is_another_price(name) || rest == "off" || CHANGES_THE_PRICE.split(' ').any(|part| rest.contains(part))
}

fn says_something(text: &str) -> bool {
    let is_zero = Written::parse(text).is_some_and(|written| written.numeral.chars().all(|c| "0.,".contains(c)));
    !is_zero && !cells::is_not_offered(text) && !["no", "false"].contains(&&*text.to_lowercase())
}

pub fn note(table: &Table, parsed: &mut Parsed) {
    for (column, name) in table.header.unused().filter(|(_, name)| may_change_the_price(name)) {
        let mut filled = table
            .rows
            .iter()
            .filter_map(|row| Some((row.number, row.cell(column).filter(|cell| says_something(cell.text))?.text)));
        if let Some((row, text)) = filled.next() {
            let rows = counted(1 + filled.count(), "row");
            let is_a_price = is_another_price(name) || ["sale", "promo"].contains(&&*squeezed(name));
            let advice = if is_a_price {
                format!("If it is the price paid, give the `columns` option: sale_price={name}.")
            } else {
                "If it does, put the price that is paid today in the price column.".into()
            };
            let detail = format!(
                "`{name}` may change the price, and was not applied in {rows}, the first with `{}`. {advice}",
                excerpt(text)
            );
            parsed.doubts.add(row, name, detail);
        }
    }
    let first_with = |field, is_odd: &dyn Fn(&str) -> bool| {
        table.rows.iter().find_map(|row| Some((row.number, table.text(*row, field).filter(|text| is_odd(text))?)))
    };
    if let Some((row, status)) = first_with(Field::Status, &|text| !is_a_known_status(text)) {
        let detail = format!(
            "The status `{}` is not known, so it was taken as for sale. If it is not, write `inactive`.",
            excerpt(status)
        );
        parsed.doubts.add(row, table.header.name(Field::Status), detail);
    }
    let quantity = table.header.name(Field::Quantity);
    let may_be_a_size = table.header.has(Field::Quantity)
        && ["quantity", "qty"].contains(&&*squeezed(quantity))
        && !table.header.has(Field::Key);
    if let Some((row, unit)) = first_with(Field::Unit, &|text| may_be_a_size && !periods::is_once(text)) {
        let detail = format!(
            "It was taken as the stock, and the price as per {}. If it is the pack's size, write that in the unit's column, as `500 g`, and remove this one.",
            excerpt(unit)
        );
        parsed.doubts.add(row, quantity, detail);
    }
    // WooCommerce's own word for a product that its lists leave out, and that is still sold by its link.
    for (column, name) in table
        .header
        .unused()
        .filter(|(_, name)| ["catalog", "katalog"].iter().any(|part| squeezed(name).contains(part)))
    {
        for row in table.rows.iter().filter(|row| row.cell(column).is_some_and(|cell| cell.text == "hidden")) {
            parsed.warnings.add(row.number, name, "It is hidden from the shop's lists, but can be bought by its link. If agents should not quote it, give the `skip_rows` option.");
        }
    }
    for row in parsed.rows.iter().filter(|row| row.value.price().is_some_and(|price| price.amount == Amount::ZERO)) {
        parsed.doubts.add(
            row.number,
            "",
            format!("The price of `{}` is 0. If that is a placeholder, agents would call it free.", row.key),
        );
    }
}
