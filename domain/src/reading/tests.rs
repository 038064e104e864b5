use crate::reading::*;
use crate::rules::CURRENT;
use crate::types::amount::Amount;

fn read(text: &str) -> String {
    let describe = |found: &FoundFigure| {
        format!("{} {}", CURRENT.likely_amount(&found.figure).without_trailing_zeros(), found.figure.unit)
    };
    scan(text).iter().filter(|found| !found.figure.doubtful).map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn money_in_every_form() {
    for (text, expected) in [
        ("Pro is £29.", "29 GBP"),
        ("29 GBP or GBP 30 or gbp31", "29 GBP, 30 GBP, 31 GBP"),
        ("US$1,299.00", "1299 USD"),
        ("It is 1 299,00 € today", "1299 EUR"),
        ("1\u{202f}299,00\u{a0}€", "1299 EUR"),
        ("₹1,29,900", "129900 INR"),
        ("about $1.2k, or $3 million", "1200 dollar, 3000000 dollar"),
        ("just 99p", "0.99 GBP"),
        ("twenty-nine pounds", "29 GBP"),
        ("two hundred and five euros", "205 EUR"),
        ("a thousand dollars", "1000 dollar"),
        ("thirteen dollars and forty-five cents", "13.45 dollar"),
        ("twenty-nine pounds fifty a month", "29.5 GBP"),
        ("£10–20", "10 GBP, 20 GBP"),
        ("from 10 to 20 euros", "10 EUR, 20 EUR"),
        ("between £10 and 20", "10 GBP, 20 GBP"),
        ("£10-20k", "10000 GBP, 20000 GBP"),
        ("£10 - £20", "10 GBP, 20 GBP"),
        ("£29 - 50 seats included", "29 GBP"),
        ("Option 2 - 29 €", "29 EUR"),
        ("£<b>29</b>", "29 GBP"),
        ("<td>£</td><td>29</td>", "29 GBP"),
        ("<td>3</td><td>£29</td><td>100</td>", "29 GBP"),
        ("$29<sup>99</sup>", "29.99 dollar"),
        ("<img alt=\"£29\">", "29 GBP"),
        ("if a <b and 30 USD> c", "30 USD"),
        ("&pound;29 &#36;30 &euro;&nbsp;31", "29 GBP, 30 dollar, 31 EUR"),
        ("**£29** or \\$30 or £*31*", "29 GBP, 30 dollar, 31 GBP"),
        ("£2\u{200b}9", "29 GBP"),
        ("£٢٩ ₹२९ ＄２９", "29 GBP, 29 INR, 29 dollar"),
        ("価格は3,500円です", "3500 JPY"),
        ("三万二千五百円です", "32500 JPY"),
        ("Son cuarenta y cinco euros.", "45 EUR"),
        ("Neunundfünfzig Euro.", "59 EUR"),
        ("2 $29 plans", "29 dollar"),
        ("a $5 fee, A$6, plan C $7", "5 dollar, 6 AUD, 7 dollar"),
        ("$29 CAD", "29 CAD"),
        ("£29 100 seats", "29 GBP"),
        ("3,49 zł 1,75 zł", "3.49 PLN, 1.75 PLN"),
        ("35€99", "35.99 EUR"),
        ("Rs.499", "499 rupee"),
        ("45,000 ₫ or 45.000 ₫", "45000 VND, 45000 VND"),
        ("₿0.5, 2 BTC or 300 pesetas", "0.5 other, 2 other, 300 other"),
        ("It costs TRY 500.", "500 TRY"),
        ("It is 500 PHP.", "500 PHP"),
        ("20% off, or 15 per cent", "20 %, 15 %"),
        ("It weighs little and costs 5 pounds", "5 GBP"),
        ("15 k€ or 2 M€", "15000 EUR, 2000000 EUR"),
        ("45 dólares, 4500 Rupien, 12 долларов или 30 ユーロ", "45 dollar, 4500 rupee, 12 dollar, 30 EUR"),
        ("40 Canadian dollars, 9 livres sterling", "40 CAD, 9 GBP"),
        ("That is R273.00.", "273 ZAR"),
        ("It costs 45 soles, and has 2 soles for grip", "45 PEN"),
        (r"\(450 \text{ USD}\), \pounds 451 or \$1{,}452", "450 USD, 451 GBP, 1452 dollar"),
        (r"So $3 \times 4 = 12$ seats at $\$5$", "5 dollar"),
        (r"$3 \times 4 = $12", "3 dollar, 12 dollar"),
        ("In USD: 31.50, and in GBP: 2 plans", "31.5 USD"),
        ("ราคา 450 บาท, price 30 ლარი, 12 ₯", "450 THB, 30 GEL, 12 other"),
        ("ريال250, 75 ج.م or 75 ج.م.", "250 rial, 75 EGP, 75 EGP"),
        ("It costs 900 kes. We ship 2 ton crates, and price 3 cup holders", "900 KES"),
        ("The CAD 2024 files, and our CAD 2000 deposit", "2000 CAD"),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn a_figure_has_the_period_that_its_words_give() {
    for (text, expected) in [
        ("twenty-nine pounds fifty a month", "month"),
        ("£29\nper year, £30\nMonthly: £3", "year - -"),
        ("£29/mo, £30 a seat a year, £31 per user, per month", "month year month"),
        ("£29 per month, billed annually", "month"),
        ("The annual price is £290", "year"),
    ] {
        let document = document::Document::of_label(text);
        let periods = document.money().map(|at| document.figure(at).unwrap().per.map_or("-", |per| per.as_str()));
        assert_eq!(periods.collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn a_unit_that_also_measures_is_money_unless_the_words_around_it_measure() {
    for (text, expected) in [
        ("You get 5000 Ft of credit", "5000 HUF"),
        ("Pay 5000 Ft by Friday", "5000 HUF"),
        ("That is 5000 Ft x 2", "5000 HUF"),
        ("You get 50 pounds of store credit", "50 GBP"),
        ("The card holds 50 pounds of credit", "50 GBP"),
        ("The tree is 9 Ft high", ""),
        ("It comes with 50 pounds of sand", ""),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn sales_talk_without_money_is_left_alone() {
    let sentences: Vec<&str> =
        include_str!("lang/en/sentences_without_money.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let flagged: Vec<_> = (sentences.iter())
        .filter(|sentence| scan(sentence).iter().any(|found| found.figure.is_money() && !found.figure.doubtful))
        .collect();
    assert_eq!(sentences.len(), 200);
    assert!(flagged.is_empty(), "{flagged:?}");
}

#[test]
fn a_span_points_into_the_original_text() {
    let text = "<p>Only &pound;<b>29</b> a month</p>";
    assert_eq!(&text[scan(text)[0].span.clone()], "&pound;<b>29");
}

#[test]
fn a_figure_too_long_to_hold_is_still_found() {
    assert_eq!(scan(&format!("£{}", "9".repeat(60)))[0].figure.amount, Amount::BEYOND_ANY_CLAIM);
}
