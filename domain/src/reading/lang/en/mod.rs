//! The English words that the reader's code looks for directly: around figures, and in the names of fields and tools.
//! Spaces divide the words of each list.

use crate::reading::text::words::Word;

pub const PRICE_WORDS: &str = "price prices priced cost costs pay pays paid fee charge charged total costing";
pub const WEIGHT_BEFORE: &str = "weigh weighs weighed weighing weight lift lifts lose lost holds hold load loads capacity carry carries \
    supports rated heavy heavier lighter";
pub const WEIGHT_AFTER: &str =
    "of bag bags box pack sack tub jar weight weights dumbbell dumbbells heavier lighter per";
/// `50 pounds of` one of these nouns is money, and no weight.
pub const MONEY_NOUNS: &str = "credit credits cash cashback money savings discount discounts vouchers coupons fees charges \
    tax vat interest debt spend spending value";
/// These words may follow a price, as opposed to the thing that a number counts.
pub const AFTER_A_PRICE: &str = "per a an each for depending plus including excluding incl excl inc ex and or with if in on at monthly yearly \
    annually today now only total";
/// A hyphen may join these currencies to their number: `a 29-dollar plan`.
pub const HYPHENATED_CURRENCIES: &str = "dollar euro";
/// These words are also a weight.
pub const POUNDS: &str = "pound pounds";
/// Before one of these words `Ft` is feet, and not forints.
pub const LENGTHS: &str = "high tall long wide deep";
/// This word is no money before one of `PALLETS`.
pub const EURO: &str = "euro";
pub const PALLETS: &str = "pallet pallets";
/// `pounds per square inch` is a pressure.
pub const SQUARE: &str = "square";
pub const PER: &str = "per";
pub const OF: &str = "of";
/// This word opens a range that `AND` links.
pub const BETWEEN: &str = "between";
pub const AND: &str = "and";
pub const TO: &str = "to";
/// A range may follow these words. A number after any other word is a label: `Option 2 - 29 €`.
pub const BEFORE_A_RANGE: &str = "from is are about around roughly of at for cost costs";
/// These words take a fraction of a multiplier, as in `half a million`.
pub const FRACTIONS: [(&str, u64); 2] = [("half", 2), ("quarter", 4)];
pub const BEFORE_A_MULTIPLIER: &str = "of a";
/// A citation's `quoted` may say these three phrases, of a stock claim or of a bound.
pub const IN_STOCK: &str = "in stock";
pub const OUT_OF_STOCK: &str = "out of stock";
pub const UP_TO: &str = "up to ";

/// The sum of an order's lines goes by this name.
pub const ORDER_TOTAL: &str = "order total";

pub fn payment() -> Word {
    Word::stem_of("paid")
}

pub fn refund() -> Word {
    Word::stem_of("refund")
}

pub fn includes() -> Word {
    Word::stem_of("includes")
}

pub fn discount() -> Word {
    Word::stem_of("discount")
}

pub fn annual() -> Word {
    Word::of("annual")
}

pub fn tax() -> Word {
    Word::stem_of("tax")
}

/// Returns the words by which a claim that offers payment over time is known.
pub fn instalments() -> [Word; 4] {
    ["instalment", "installment", "repayment", "finance"].map(Word::stem_of)
}

/// In the name of a JSON field, these words say that its number is money, as the words for a price or a total do.
pub const MONEY_FIELDS: &str = "quote quoted estimate offer sum premium payable money cents pence minor pounds euros dollars \
    gbp usd eur cad aud nzd chf inr jpy";
/// These stems mark money even inside a word: `unitprice`.
/// A program's fields may be in any language, whatever its texts are in.
pub const MONEY_STEMS: &str = "price amount preis betrag prix montant precio importe prezzo";
/// A field such as `total_weight`, with one of these words, is no money.
pub const MEASURES: &str = "weight volume distance length area size time duration score";
/// These fields say how often the price beside them is paid.
pub const PERIOD_FIELDS: &str = "interval period per unit frequency cycle";
/// These fields hold anything, and so are money only beside a currency or a product's name.
pub const ANY_VALUE: &str = "value response result answer";
/// A `line_total` is the price of its own line.
pub const LINE: &str = "line item";
pub const OFF: &str = "off";
/// Square's objects of money have names that end in this word.
pub const MONEY: &str = "money";
pub const AMOUNT: &str = "amount";
/// A link that has one of these parameters is read, and any other link is skipped.
pub const PRICE_PARAMETERS: &str = "price= amount= total=";
pub const MINOR_UNITS: &str = "cents pence minor";
pub const UNIT_AMOUNT: &str = "unit amount";
pub const UNIT: &str = "unit";
pub const PRICE: &str = "price rate";
pub const CURRENCY: &str = "currency";
/// In a tool's name, these words say that the tool looks something up.
pub const LOOKS_UP: &str =
    "search find lookup look list get filter browse fetch retrieve recommend suggest check compare show view";
/// This word marks a look-up only at the start of a tool's name, since `run_query` may write.
pub const QUERY: &str = "query";
/// In an argument's name, these words say that its amount may be the buyer's own.
pub const BUYERS_FIELDS: &str = "budget declared rival competitor";
/// These arguments say which page of a list is wanted.
pub const PAGING_FIELDS: &str = "page offset limit size cursor";
/// In a tool's name, these words say that a buyer may get the tool's arguments.
pub const TELLS: &str = "send mail email message sms text reply answer respond response post notify quote estimate offer invoice \
    bill charge pay payment checkout out";
/// In an argument's name, these words say that the argument is what to search for.
pub const QUERY_FIELDS: &str = "q query queries search keyword keywords term terms filter filters question criteria";
/// In an argument's name, these words say that the argument narrows a search.
pub const BOUND_FIELDS: &str = "max maximum min minimum budget under below over above less more most least lt lte gt gte from to \
    range limit ceiling cap low high lower upper only stock available availability free";
