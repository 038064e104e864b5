//! What the words of a header, a key or a cell suggest, where it is not a name that we know.

use super::fields::{named, squeezed};
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written, periods};
use domain::reading::scan;
use domain::types::denomination::Denomination;

const PRICE_WORDS: &str = "price prices pricing cost costs fee fees charge charges fare fares rate rates tariff tuition rent \
    preis preise kosten gebuhr prix tarif tarifs cout precio precios costo coste tarifa importe prezzo prezzi prijs prijzen \
    preco valor cena pris hinta harga fiyat цена стоимость 价格 價格 价钱 单价 価格 値段 料金 가격 السعر ราคา";
/// These words say that a price is not for buyers, or is out of date, wherever they stand.
const PRIVATE: &str = "nickname supplier suppliers wholesale staff employee dealer reseller competitor competitors cogs \
    discontinued archive archived legacy deprecated einkauf einkaufspreis ek grosshandel lieferant achat fournisseur compra \
    proveedor mayoreo mayorista inkoop inkoopprijs acquisto ingrosso atacado закупка закупочная 仕入 仕入値 原価 进价 成本";
/// These words rule a price out only if they describe it: `Old prices` do not hold, but an `Old Fashioned` is for sale.
const PRIVATE_OF_A_PRICE: &str = "vendor trade buy buying purchase purchases margin profit internal history old previous past \
    former was compare rrp msrp future upcoming";
/// These words may mean what a buyer pays, or what the seller pays.
const COSTS: &str = "cost costs kosten cout costo coste custo";
const SELLING: &str = "retail sell selling sales verkauf verkaufspreis vk vente venta pvp menudeo verkoop verkoopprijs vendita \
    venda продажа розничная 売価 販売価格 售价";
const SIZES: &str =
    "small medium large regular mini s m l xl xs single double half full adult adults child children senior student";
const NO_NAME: &str = "id token code barcode ean upc gtin url link image photo slug date note notes comment comments remarks \
    description details category categories section group type kind brand object class tax location store currency customer client phone address email";

fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in header.chars() {
        spaced.extend((c.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' ').into_iter().chain([c]));
    }
    spaced.split(|c: char| !c.is_alphanumeric()).map(squeezed).filter(|word| !word.is_empty()).collect()
}

pub fn has_one_of(known: &str, header: &str) -> bool {
    words(header)
        .iter()
        .any(|word| known.split(' ').any(|known| known == word || (!known.is_ascii() && squeezed(known) == *word)))
}

pub fn says_price(header: &str) -> bool {
    has_one_of(PRICE_WORDS, header)
}

/// Returns whether a column's header says that its prices are not for buyers today.
pub fn is_private(header: &str) -> bool {
    has_one_of(PRIVATE, header) || has_one_of(PRIVATE_OF_A_PRICE, header)
}

/// Returns whether a heading or a key says that the prices under it are not for buyers today.
/// It may name a product, so a word such as `old` counts only if the other words name nothing.
pub fn heads_what_is_not_for_buyers(heading: &str) -> bool {
    let is_weak = |word: &String| has_one_of(PRIVATE_OF_A_PRICE, word) || has_one_of(COSTS, word);
    let names_nothing =
        |word: &String| is_weak(word) || says_price(word) || word == "our" || word.parse::<u32>().is_ok();
    let words = words(heading);
    has_one_of(PRIVATE, heading) || (words.iter().any(is_weak) && words.iter().all(names_nothing))
}

pub fn says_cost(header: &str) -> bool {
    has_one_of(COSTS, header)
}

pub fn says_selling(header: &str) -> bool {
    has_one_of(SELLING, header)
}

/// Returns whether a header names a size, such as `Large`, `12 inch` or `Weekly`.
pub fn is_a_size(header: &str) -> bool {
    has_one_of(SIZES, header) || header.contains(|c: char| c.is_ascii_digit()) || periods::period(header).is_some()
}

pub fn may_be_a_name(header: &str) -> bool {
    let is_a_name = has_one_of("name title type", header) && words(header).len() > 1;
    let is_a_name = is_a_name && !has_one_of("category brand store tax customer client", header);
    let is_other = has_one_of(NO_NAME, header) && !is_a_name && squeezed(header) != "class";
    named(&squeezed(header)).is_none() && !is_other && !is_private(header) && !says_price(header)
}

/// Returns whether the cell is one amount with its currency.
pub fn is_money(cell: &str) -> bool {
    Written::parse(&Qualified::of(cell).amount)
        .is_some_and(|written| written.has_a_sure_sign() && written.per().is_ok())
}

pub fn has_money(text: &str) -> bool {
    let is_money = |denomination| !matches!(denomination, Denomination::Bare | Denomination::Percent);
    text.contains(|c: char| c.is_ascii_digit()) && scan(text).iter().any(|found| is_money(found.figure.unit))
}

pub fn is_words(cell: &str) -> bool {
    cell.contains(char::is_alphabetic)
        && !is_money(cell)
        && cells::availability(cell).is_none()
        && !cell.contains("://")
        && !cell.starts_with(['{', '['])
}
