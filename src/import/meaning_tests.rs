//! Tests of the columns, rows and words that change what a price means, and of what is left in doubt.

use super::read;
use super::tests::{now, outcome, workbook};

/// Imports the file, and returns a line for each claim that is in doubt.
pub(super) fn doubts(file: impl AsRef<[u8]>) -> String {
    let parsed = read(file.as_ref(), &serde_urlencoded::from_str("currency=GBP").unwrap(), now()).unwrap();
    assert!(parsed.errors.is_empty(), "{:?}", parsed.errors);
    parsed.rows.iter().filter_map(|row| Some(format!("{}: {}\n", row.key, row.doubt.as_ref()?))).collect()
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        assert_eq!(outcome(file, "currency=GBP"), *expected, "{file}");
        assert_eq!(doubts(file), "", "{file}");
    }
}

#[test]
fn words_around_an_amount_are_part_of_its_value() {
    for (cell, value) in [
        ("£24.50 + VAT", "£24.50 excluding tax"),
        ("£24.50/month (excl. 20% VAT)", "£24.50 per month excluding tax"),
        ("24.50 inc VAT", "£24.50 including tax"),
        ("£9 VAT not included", "£9.00 excluding tax"),
        ("From £450", "from £450.00"),
        ("£450+", "from £450.00"),
        ("up to £50", "up to £50.00"),
        ("75p", "£0.75"),
        ("£600 pcm", "£600.00 per month"),
        ("£2/100g", "£2.00 per 100g"),
        ("5% off", "5%"),
        ("Up to 30%", "up to 30%"),
        ("up to 4 guests", "up to 4 guests"),
        ("From 3 days", "From 3 days"),
        ("Free", "Free"),
        ("Free over £40", "Free over £40"),
    ] {
        assert_reads(&[(&format!("key,statement,value\na,A,{cell}\n"), &format!("a [A] {value}"))]);
    }
    let off = read(b"name,price\nStudents,5% off\n", &Default::default(), now()).unwrap();
    assert_eq!(off.rows[0].r#use, Some(domain::claim::Use::Discount));
    assert!(outcome("key,statement,value\na,A,7.5O\n", "currency=GBP").starts_with("error: "));
}

#[test]
fn of_several_rows_for_one_thing_todays_selling_price_is_taken() {
    assert_reads(&[
        (
            "sku,name,price,Effective from,Valid to\nJ,Jug,5,2025-01-01,\nJ,Jug,6,2026-06-01,\nJ,Jug,7,2026-09-01,\nP,Pot,3,,2026-06-14\nQ,Cup,2,,2026-06-15\n",
            "j.price [Jug] £6.00 until 2026-09-01\nq.price [Cup] £2.00 until 2026-06-16",
        ),
        ("sku,name,Price list,price\nJ,Jug,Purchase,2\nJ,Jug,Retail,5\n", "j.price [Jug] £5.00"),
        ("sku,name,buying,price\nJ,Jug,yes,2\nJ,Jug,no,5\n", "j.price [Jug] £5.00"),
        (
            "sku,name,Min Qty,price\nJ,Jug,100,3\nJ,Jug,0,5\nJ,Jug,10,4\n",
            "j.price [Jug] £5.00, or £4.00 each for 10 or more, or £3.00 each for 100 or more",
        ),
    ]);
}

#[test]
fn a_header_or_a_column_that_changes_the_meaning_is_applied() {
    assert_reads(&[
        ("sku,name,Price (incl. VAT)\nJ,Jug,6\n", "j.price [Jug] £6.00 including tax"),
        ("name,Starting price\nRoof,900\n", "roof.price [Roof] from £900.00"),
        ("name,Price (lakh)\nCar,6.5\n", "car.price [Car] £650,000.00"),
        ("name,price\nJug,6\nAll prices exclude VAT\n", "jug.price [Jug] £6.00 excluding tax"),
        ("name,price,Available for sale [Quay]\nJug,6,Y\nPot,3,N\n", "jug.price [Jug] £6.00"),
        ("sku,nom,Prix HT\nJ,Pot,6\n", "j.price [Pot] £6.00 excluding tax"),
        ("sku,name,price,Tax included\nJ,Jug,6,no\n", "j.price [Jug] £6.00 excluding tax"),
        ("sku,name,price_cents,price_currency\nJ,Jug,650,EUR\n", "j.price [Jug] €6.50"),
        ("sku,nombre,precio_clp\nJ,Jarra,4500\n", "j.price [Jarra] CLP 4500"),
        (
            r#"[{"id": "price_9", "name": "Go", "unit_amount": 900, "currency": "jpy", "recurring": {"interval": "month", "interval_count": 1}}]"#,
            "price_9.price [Go] ¥900 per month",
        ),
        ("Token,Item Name,Variation Name,SKU,Price,Price Quay\nt,Chai,Tall,C1,3,3.00\n", "c1.price [Chai, Tall] £3.00"),
        (
            "Product Title,Variant Title,Variant Sku,Variant Price Nordics [SEK],Variant Price UK [GBP]\nHat,Red,H,200,15\n",
            "h.price.sek [Hat, Red] SEK 200.00\nh.price.gbp [Hat, Red] £15.00",
        ),
        (
            "SKU,Name,Parent,Regular price,Attribute 1 value(s)\nT,Tent,,,\"Two, Four\"\nT2,Tent,T,90,Two\nS,Stove,,20,Steel\n",
            "t2.price [Tent, Two] £90.00\ns.price [Stove] £20.00",
        ),
    ]);
    let bundle = "sku,name,product_type,price,special_price\nK,Kit,bundle,50,90\n";
    assert_eq!(outcome(bundle, "currency=GBP"), "k.price [Kit] £45.00");
    let sheet = workbook(&["name|price\nVan|15500@#,##0,\nPin|1999@0\\.00"]);
    assert_eq!(outcome(&sheet, "currency=GBP"), "van.price [Van] £15,500.00\npin.price [Pin] £19.99");
    assert!(doubts(&sheet).starts_with("van.price: Its cell shows") && !doubts(&sheet).contains("pin"));
}

#[test]
fn names_and_prices_are_found_under_any_headers() {
    assert_reads(&[
        ("Gericht;Kosten\nSuppe;4,50\n", "suppe.price [Suppe] £4.50"),
        ("What,How much\nKey cut,£6\n", "key-cut.price [Key cut] £6.00"),
        ("Key cut,£6\nHeel,£9\n", "key-cut.price [Key cut] £6.00\nheel.price [Heel] £9.00"),
        ("id,Make,Model,price\n7,Arc,Swift 2,300\n", "7.price [Arc, Swift 2] £300.00"),
        (
            "Route,Cabin,Fare\nOban,Inside,40\nOban,Outside,55\n",
            "oban-inside.price [Oban, Inside] £40.00\noban-outside.price [Oban, Outside] £55.00",
        ),
        ("Item,Cost,Retail\nJug,2,5\n", "jug.price [Jug] £5.00"),
        ("Artikel;Einkaufspreis;Verkaufspreis zzgl. MwSt.\nKrug;£2;£5\n", "krug.price [Krug] £5.00 excluding tax"),
        ("Name,Purchase price,Sales price\nJug,2,5\n", "jug.price [Jug] £5.00"),
        ("Cabin type,Fare\nInside,40\n", "inside.price [Inside] £40.00"),
        ("sku,Supplier,price\nJ,Acme,5\n", "j.price [j] £5.00"),
        ("id,price\n7,300\n", "7.price [] £300.00"),
    ]);
    for refused in ["Dish,Calories\nSoup,120\n", "Part,Wholesale\nCog,£2\n"] {
        assert!(outcome(refused, "currency=GBP").contains("No column is known to hold the price"), "{refused}");
    }
}

#[test]
fn a_doubt_falls_on_the_rows_that_have_it_and_on_no_other() {
    for (file, reason) in [
        ("name,price\nA,0\nB,5\n", "is 0"),
        ("name,price,Rebate\nA,5,10%\nB,5,0\n", "`Rebate` may change the price"),
        ("name,price,status\nA,5,paused\nB,5,active\n", "`paused` is not known"),
        ("name,price,min_quantity\nA,5,20\nB,5,1\n", "fewer than 20"),
        ("name,price,End date\nA,5,2026-01-31\nB,5,2027-01-31\n", "may not hold today"),
        ("name,price,Price list\nA,5,Dealers\nB,5,Standard\n", "may not be for everyone"),
        ("name,price,Client\nA,5,Acme\nB,5,\n", "for `Acme` alone"),
        ("name,price,Notes\nA,5,Do not quote\nB,5,Popular\n", "Its note says"),
        ("name,Wholesale price\nA,5\n", "may not be what a buyer pays"),
        ("name,Cost,Other\nA,5,9\n", "Nothing says"),
        (r#"[{"name": "A", "price": {"amount": 1900}}]"#, "may be in cents"),
        ("name,price,livemode\nA,5,false\nB,5,true\n", "test mode"),
        ("name,price\nA,JPY 12.5\nB,JPY 1200\n", "has no decimals"),
        ("All prices in EUR\n\nname,price\nA,5\nB,€5\n", "above the header"),
        ("key,statement,value\na.price,A,TBC\nb,B,Returns are free\n", "placeholder"),
        (r#"[{"name": "A", "amount": 1900}]"#, "may be in cents"),
        ("Thing,Figure\nA,5\n", "Nothing says"),
    ] {
        let said = doubts(file);
        assert!(said.starts_with("a.price: ") && said.contains(reason) && said.lines().count() == 1, "{file}: {said}");
    }
}

#[test]
fn an_emptied_price_withdraws_its_claim() {
    let parsed = read(b"sku,name,price\nJ,Jug,\n", &Default::default(), now()).unwrap();
    assert_eq!(&*parsed.withdrawn[0].keys[0], "j.price");
}
