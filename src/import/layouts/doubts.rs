//! Warns of what may make an imported price wrong.

use super::columns::Table;
use super::fields::squeezed;
use super::price_headers::is_another_price;
use crate::domain::types::amount::Amount;
use crate::domain::types::prose::{counted, excerpt};
use crate::import::Parsed;
use crate::import::cells::{self, Written};

/// Parts of the headers of columns that may change what is paid.
const CHANGES_THE_PRICE: &str = "discount rebate reduction markdown markup surcharge promo sale subscription instalment installment deposit \
    setupfee rabatt angebot remise descuento rebaja oferta sconto offerta saldo korting actie desconto";
const DOES_NOT: &str = "sales wholesale promotionid forsale ismarkdown";

fn may_change_the_price(name: &str) -> bool {
    let rest = DOES_NOT.split(' ').fold(squeezed(name), |name, part| name.replace(part, ""));
    is_another_price(name) || CHANGES_THE_PRICE.split(' ').any(|part| rest.contains(part))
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
            let detail = format!(
                "`{name}` may change the price, and was not applied in {rows}, the first with `{}`. If it is the price paid, give the `columns` option: sale_price={name}.",
                excerpt(text)
            );
            parsed.doubts.add(row, name, detail);
        }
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
