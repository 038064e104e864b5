//! Tests of price lists as shops and spreadsheets really write them.

use std::io::Write;

use super::read;
use super::tests::{now, outcome, workbook};

#[track_caller]
fn assert_reads(cases: &[(&str, &str)]) {
    for (file, expected) in cases {
        assert_eq!(outcome(file, "currency=USD"), *expected, "{file}");
    }
}

fn warnings(file: &str) -> String {
    let parsed = read(file.as_bytes(), &serde_urlencoded::from_str("currency=USD").unwrap(), now()).unwrap();
    parsed.warnings.into_list().iter().chain(&parsed.doubts.into_list()).map(|warning| format!("{warning}\n")).collect()
}

fn feed(items: &str) -> String {
    format!("<feed xmlns:g=\"http://base.google.com/ns/1.0\">{items}</feed>")
}

#[test]
fn only_what_is_for_sale_is_imported() {
    const LAMP: &str = "l.price [Lamp] $40.00";
    assert_reads(&[
        (
            "Handle,Title,Variant SKU,Variant Price,Status\nlamp,Lamp,L,40,active\nold,Old,O1,5,archived\nold,,O2,6,\n",
            LAMP,
        ),
        ("Handle,Title,Variant SKU,Variant Price,Status\nlamp,Lamp,L,40,active\nlamp-copy,Copy,L,1,draft\n", LAMP),
        ("SKU,Name,Published,Regular price\nL,Lamp,1,40\nD,Draft,-1,5\nP,Private,0,5\n", LAMP),
        ("ID,SKU,Name,Published,Parent,Regular price\n1,L,Lamp,1,,40\n2,,Rug,-1,,\n3,R1,Rug,1,id:2,9\n", LAMP),
        ("sku,name,price\nL,Lamp,40\nR,Rug,-\n", LAMP),
        (
            "Handle,Title,Variant SKU,Variant Price,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy\nlamp,Lamp,L,40,shopify,0,continue\n",
            "l.price [Lamp] $40.00\nl.stock [Lamp: stock] in stock",
        ),
    ]);
    assert!(
        warnings("sku,name,price,status\nL,Lamp,40,\nR,Rug,9,Hidden\n").contains("not for sale: `status` is `Hidden`")
    );
}

#[test]
fn a_column_that_may_change_the_price_is_applied_or_named() {
    assert_reads(&[
        (
            "sku,name,price,sale price\nA,A,10,0\nB,B,10,12\nC,C,10,8\n",
            "a.price [A] $10.00\nb.price [B] $10.00\nc.price [C] $8.00",
        ),
        ("sku,name,price,special_price\nA,A,10,7\n", "a.price [A] $7.00"),
    ]);
    let subscribed = feed(
        "<entry><g:id>p</g:id><title>Phone</title><g:price>1 USD</g:price><g:subscription_cost><g:amount>30 USD</g:amount></g:subscription_cost></entry>",
    );
    for (file, named) in [
        ("sku,name,price,Discount %\nA,A,10,15\n", "`Discount %`"),
        ("sku,name,price\nA,A,0.00\n", "is 0"),
        ("SKU,Name,Regular price,Visibility in catalog\nA,A,5,hidden\n", "bought by its link"),
        (&subscribed, "subscription"),
        ("sku,name,price,\nA,A,10,new\n", "no header"),
    ] {
        assert!(warnings(file).contains(named), "{}", warnings(file));
    }
}

#[test]
fn periods_units_and_currencies_are_kept() {
    assert_reads(&[
        ("Plan,Price per year\nSolo,90\n", "solo.price [Solo] $90.00 per year"),
        ("sku,name,price,interval\nS,Solo,9,month\n", "s.price [Solo] $9.00 per month"),
        (
            "Plan,Monthly,Annual\nSolo,$9,$90\n",
            "solo.price.monthly [Solo, monthly] $9.00 per month\nsolo.price.annually [Solo, annually] $90.00 per year",
        ),
        ("sku,name,Price (EUR),Price (GBP)\nS,Solo,9,8\n", "s.price.eur [Solo] €9.00\ns.price.gbp [Solo] £8.00"),
        (
            "Price ID,Product Name,Amount,Currency,Interval,Interval Count\nprice_1,Solo,27.00,eur,month,3\n",
            "price_1.price [Solo] €27.00 per quarter",
        ),
    ]);
    assert_eq!(
        outcome("sku,name,Rate €/day\nT,Tutor,300\n", "columns=value%3DRate €/day"),
        "t.price [Tutor] €300.00 per day"
    );
    assert_eq!(outcome("sku,name,price\nA,A,P250\n", "currency=PHP"), "a.price [A] PHP 250.00");
}

#[test]
fn ordinary_lists_import_as_they_are() {
    assert_reads(&[
        ("Item,Price\nDesk lamp,４０\n", "desk-lamp.price [Desk lamp] $40.00"),
        (
            "Artikelnummer,Name,Veröffentlicht,Angebotspreis,Regulärer Preis\nL,Lampe,1,35,40\nE,Entwurf,-1,,5\n",
            "l.price [Lampe] $35.00",
        ),
        ("SKU,Name,Regular price\nN,Nuts &amp; bolts,3\n", "n.price [Nuts & bolts] $3.00"),
        (
            &feed(
                "<entry><id>tag:1</id><g:id>S-M</g:id><title>Sock</title><g:size>M</g:size><g:price>4 USD</g:price></entry>",
            ),
            "s-m.price [Sock, M] $4.00",
        ),
    ]);
    assert_eq!(
        outcome("Product,Price\nOak desk,90\n", "currency=USD&columns=sku%3DProduct"),
        "oak-desk.price [Oak desk] $90.00"
    );
    let stray_quote = outcome("id\ttitle\tprice\na\t\"Big TV\t500 USD\nb\tStand 20\"\t50 USD\n", "");
    assert_eq!(stray_quote, "a.price [\"Big TV] $500.00\nb.price [Stand 20\"] $50.00");

    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"sku,name,price\nL,Lamp,$40\n").unwrap();
    assert_eq!(outcome(packed.finish().unwrap(), "currency=USD"), "l.price [Lamp] $40.00");
}

#[test]
fn a_workbooks_cell_means_what_it_shows() {
    let sheet = "key|statement|value\na|A|0.15@0%\nb|B|9.996@0.00\nc|C|12@[$€-407]#,##0.00";
    assert_eq!(outcome(workbook(&[sheet]), "currency=USD"), "a [A] 15%\nb [B] $10.00\nc [C] €12.00");
}

#[test]
fn a_headers_scale_and_short_forms_are_applied() {
    assert_reads(&[
        ("Name,Price (pence)\nPin,15\n", "pin.price [Pin] £0.15"),
        ("Name,Price in cents\nPin,15\n", "pin.price [Pin] $0.15"),
        ("Name,Price (£000)\nVan,15\n", "van.price [Van] £15,000.00"),
        ("Name,Price (p/kWh)\nPower,24.5\n", "power.price [Power] £0.245 per kwh"),
        ("Name,Price p/m\nGym,15\n", "gym.price [Gym] $15.00 per month"),
        ("Name,Price p.a.\nGym,15\n", "gym.price [Gym] $15.00 per year"),
        ("Name,Price (SEK)\nGym,15\n", "gym.price [Gym] SEK 15.00"),
        ("Name,Price\nCrème brûlée,$5 each\n", "creme-brulee.price [Crème brûlée] $5.00"),
        (
            "Plan,Billing,Price\nGo,Monthly,2\nGo,Annual,20\n",
            "go.price.monthly [Go, monthly] $2.00 per month\ngo.price.annually [Go, annually] $20.00 per year",
        ),
        ("Name,Price,Status\nA,5,Sold out\nB,5,Discontinued 2025\nC,5,No longer available\n", "a.price [A] $5.00"),
    ]);
    assert!(outcome("Name,Price\nPro,10\nPro+,20\n", "currency=USD").starts_with("pro.price [Pro] $10.00"));
}

#[test]
fn what_may_have_been_misunderstood_is_named() {
    for (file, named) in [
        ("Name,Price,Status\nA,5,Paused\n", "`Paused` is not known"),
        ("Name,Price,Valid from\nA,5,2030-01-01\n", "has not begun"),
        ("Name,Price,Quantity,Unit\nRice,2,500,g\n", "pack's size"),
        ("All prices in EUR\n\nName,Price\nA,5\n", "above the header"),
    ] {
        assert!(warnings(file).contains(named), "{}", warnings(file));
    }
    assert!(!warnings("Name,Price,Discount\nA,20,5\n").contains("sale_price"));
}

#[test]
fn windows_1252_is_told_from_one_sign() {
    for (file, expected) in [
        ("Name,Price\nMug,£5\n", "£5.00"),
        ("Name,Price (£)\nMug,5\nJug,6\n", "£5.00"),
        ("Name,Price\nMug,€5\n", "€5.00"),
        ("Name,Price\nPiñata à l'été,5\n", "Piñata à l'été"),
    ] {
        let said = outcome(encoding_rs::WINDOWS_1252.encode(file).0, "currency=USD");
        assert!(said.contains(expected), "{said}");
    }
}
