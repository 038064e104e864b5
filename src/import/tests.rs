use std::io::{Cursor, Write};

use proptest::prelude::*;

use super::cells::dates::DateOrder;
use super::cells::{Written, dates};
use super::*;
use domain::samples::{money, seeded, tricky_text};

pub(super) fn now() -> Time {
    "2026-06-15".parse().unwrap()
}

/// Imports the file, and returns a line for each error or, if there is none, for each claim.
pub(super) fn outcome(file: impl AsRef<[u8]>, options: &str) -> String {
    let day = |label, time: Option<Time>| time.map_or(String::new(), |time| format!(" {label} {}", time.day()));
    let claim = |row: &ImportRow| {
        let dates =
            day("checked", row.last_checked.map(|checked| checked.at)) + &day("until", row.expires_at.flatten());
        format!("{} [{}] {}{dates}", row.key, row.statement.as_deref().unwrap_or(""), row.value)
    };
    let lines: Vec<String> = match read(file.as_ref(), &serde_urlencoded::from_str(options).unwrap(), now()) {
        Ok(parsed) if parsed.errors.is_empty() => parsed.rows.iter().map(claim).collect(),
        Ok(parsed) => parsed.errors.into_list().iter().map(|error| format!("error: {error}")).collect(),
        Err(unreadable) => vec![format!("error: {unreadable}")],
    };
    lines.join("\n")
}

fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Builds an xlsx file. Each sheet is given as lines of cells with `|` between them.
/// A number is stored as a number, and `0.2@0%` gives it a format.
pub(super) fn workbook(sheets: &[&str]) -> Vec<u8> {
    let formats: Vec<&str> = sheets
        .iter()
        .flat_map(|sheet| sheet.split(['|', '\n']))
        .filter_map(|cell| Some(cell.split_once('@')?.1))
        .collect();
    let cell = |text: &str| match text.parse::<f64>() {
        Err(_) if text.contains('@') => {
            let (number, format) = text.split_once('@').unwrap();
            format!("<c s=\"{}\"><v>{number}</v></c>", formats.iter().position(|known| *known == format).unwrap() + 1)
        }
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let row = |line: &str| format!("<row>{}</row>", line.split('|').map(cell).collect::<String>());
    let (mut parts, mut listed, mut linked) = (Vec::new(), String::new(), String::new());
    for (sheet, n) in sheets.iter().zip(1..) {
        let rows: String = sheet.lines().map(row).collect();
        parts.push((
            format!("xl/worksheets/sheet{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
        listed += &format!("<sheet name=\"Sheet{n}\" sheetId=\"{n}\" r:id=\"r{n}\"/>");
        linked +=
            &format!("<Relationship Id=\"r{n}\" Type=\"{RELATIONS}/worksheet\" Target=\"worksheets/sheet{n}.xml\"/>");
    }
    let codes: String = formats
        .iter()
        .zip(164..)
        .map(|(code, id)| format!("<numFmt numFmtId=\"{id}\" formatCode=\"{code}\"/>"))
        .collect();
    let styles: String = (164..164 + formats.len()).map(|id| format!("<xf numFmtId=\"{id}\"></xf>")).collect();
    parts.push((
        "xl/styles.xml".into(),
        format!(
            "<styleSheet><numFmts>{codes}</numFmts><cellXfs><xf numFmtId=\"0\"></xf>{styles}</cellXfs></styleSheet>"
        ),
    ));
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let root = format!("<Relationship Id=\"r\" Type=\"{RELATIONS}/officeDocument\" Target=\"xl/workbook.xml\"/>");
    parts.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    parts.push((
        "xl/workbook.xml".into(),
        format!("<workbook xmlns:r=\"{RELATIONS}\"><sheets>{listed}</sheets></workbook>"),
    ));
    parts.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{linked}</Relationships>")));
    archive(&parts)
}

#[test]
fn every_way_of_saving_gives_the_same_claims() {
    let clean =
        "key,statement,value,currency,last_checked\na,Café crème,1299.50,EUR,2026-03-04\nb,Tea,122.01,EUR,2026-03-25\n";
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let files: Vec<Vec<u8>> = vec![
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16(format!("\u{feff}{}", clean.replace(',', "\t"))),
        encoding_rs::WINDOWS_1252.encode(clean).0.into(),
        clean.replace("1299.50", "1.2995E+03").into(),
        format!("sep=|\n{}", clean.replace(',', "|")).into(),
        format!("Price list, spring\n\n,,,,\n{clean}\n,,,,\nTotal,,1421.51,,\n").into(),
        "LAST CHECKED;Price;Name;Key\n04.03.2026;1.299,50 €;Café crème;A\n25.03.2026;122,01 €;Tea;B\n".into(),
        "key,name,Price (EUR),checked\na,Café crème,\"1,299.50\",3/4/26\nb,Tea,122.00999999999999,3/25/26\n".into(),
        "key,name,price,checked\na,Café crème,EUR 1 299.5,4 Mar 2026\nb,Tea,€122.01,\"March 25th, 2026\"\n".into(),
        r#"[{"key": "a", "name": "Café crème", "price": 1299.5, "currency": "EUR", "checked": "2026-03-04"},
            {"currency": "eur", "key": "b", "name": "Tea", "price": "122.01", "checked": "2026-03-25T00:00:00Z"}]"#
            .into(),
        workbook(&[
            "Our prices\nSee the next sheet",
            "Spring\nKey|Name|Price|Currency|Checked\na|Café crème|1299.5|EUR|46085\nb|Tea|122.00999999999999|EUR|46106",
        ]),
    ];
    for file in files {
        let expected = "a [Café crème] €1299.50 checked 2026-03-04\nb [Tea] €122.01 checked 2026-03-25";
        assert_eq!(outcome(&file, ""), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let sheet = "sku|name|price\na|A|£5";
    for (file, named, option, settled) in [
        (&b"sku,name,price\na,A,1.299\n"[..], "`decimal`", "decimal=comma", "£1,299.00"),
        (b"sku,name,price,checked\na,A,5,03/04/2026\n", "`date_order`", "date_order=mdy", "£5.00 checked 2026-03-04"),
        (
            b"sku,name,Retail price,Trade price\na,A,5,4\n",
            "\"Retail price\", \"Trade price\"",
            "columns=value=Trade price",
            "£4.00",
        ),
        (
            b"Ref,Thing,One,Two\na,A,5,1\n",
            "sku=HEADER;statement=HEADER;value=HEADER",
            "columns=sku=Ref;name=Thing;price=One",
            "£5.00",
        ),
        (&workbook(&[&sheet.replace('5', "4"), sheet]), "`sheet`", "sheet=Sheet2", "£5.00"),
    ] {
        let asked = outcome(file, "currency=GBP");
        assert!(asked.starts_with("error: ") && asked.contains(named), "{asked}");
        assert_eq!(outcome(file, &format!("currency=GBP&{option}")), format!("a.price [A] {settled}"));
    }
}

#[test]
fn a_shops_export_gives_the_price_that_a_buyer_pays_today() {
    let shopify = "Handle,Title,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Price,Variant Compare At Price\n\
                   cap,Cap,S,'007 A,shopify,3,20,35\ncap,,M,SAME,,0,21,\ncap,,L,SAME,shopify,0,22,\ncap,,,,,,,\n";
    let newer_shopify = "Title,URL handle,SKU,Price,Compare-at price\nMug,mug,,8,9\n";
    let woocommerce = "\u{feff}ID,Type,SKU,Name,Date sale price starts,Date sale price ends,Sale price,Regular price\n\
                       1,variable,hat,Hat,,,,\n2,simple,on,On,2026-06-01,2026-06-30,8,10\n\
                       3,simple,over,Over,,2026-06-01,8,10\n4,simple,,Soon,2026-07-01,,8,10\n";
    let merchant = "<rss xmlns:g=\"http://base.google.com/ns/1.0\"><channel><title>Shop</title><item><g:id>B 1</g:id>\
                    <title><![CDATA[Belt & buckle]]></title><g:shipping><g:price>4.00 USD</g:price></g:shipping>\
                    <g:price>15.00 USD</g:price><g:sale_price>12.00 USD</g:sale_price><g:availability>in_stock</g:availability>\
                    <g:sale_price_effective_date>2026-06-01T13:00-0800/2026-06-20T17:00-0800</g:sale_price_effective_date>\
                    </item></channel></rss>";
    let atom = "<feed><entry><g:id>c</g:id><g:title>A &amp; B</g:title><g:price>5 EUR</g:price></entry></feed>";
    for (file, expected) in [
        (
            shopify,
            "007-a.price [Cap, S] $20.00\n007-a.stock [Cap, S: stock] 3 in stock\ncap-m.price [Cap, M] $21.00\n\
             cap-l.price [Cap, L] $22.00\ncap-l.stock [Cap, L: stock] out of stock",
        ),
        (newer_shopify, "mug.price [Mug] $8.00"),
        (
            woocommerce,
            "on.price [On] $8.00 until 2026-07-01\nover.price [Over] $10.00\n4.price [Soon] $10.00 until 2026-07-01",
        ),
        (merchant, "b-1.price [Belt & buckle] $12.00 until 2026-06-21\nb-1.stock [Belt & buckle: stock] in stock"),
        (atom, "c.price [A & B] €5.00"),
    ] {
        assert_eq!(outcome(file, "currency=USD"), expected);
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    for (file, cause) in [
        (&b""[..], "empty"),
        (b"%PDF-1.7", "a PDF"),
        (b"PK\x03\x04", "not an xlsx workbook"),
        (b"[{\"key\": ", "not valid JSON"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"<rss><item><id>a</id>", "cut off"),
        (b"sku,name,price\na,\"A,5\nb,B,6\n", "row 2: A quotation mark opens here"),
        (b"sku,name,price\na,A,1,299\n", "row 2: The row has more cells"),
        (b"sku,name,price\nA,A,5\n\na,B,6\n", "Rows 2 and 4 both give `a.price`"),
        (b"sku;name;price\na;A;1.50\nb;B;2.50\nc;C;3,50\n", "row 4, price: `3,50` does not fit this column"),
        (b"sku,name,price\na,A,$5\n", "does not go with GBP"),
    ] {
        let said = outcome(file, "currency=GBP");
        assert!(said.starts_with("error: ") && said.contains(cause), "{said}");
    }
}

#[test]
fn a_file_past_a_limit_is_too_large() {
    let one_row_more = format!("sku,price\n{}", "a,1\n".repeat(limits::IMPORT_ROWS + 1));
    let unpacks_too_far = archive(&[("xl/workbook.xml".into(), " ".repeat(limits::IMPORT_BYTES + 1))]);
    for file in [one_row_more.into_bytes(), unpacks_too_far] {
        assert!(matches!(read(&file, &Options::default(), now()), Err(Unreadable::TooLarge(_))));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_cell_gives_a_claim_or_an_error(price in tricky_text(), date in tricky_text()) {
        let said = outcome(format!("key\tstatement\tprice\tchecked\na\tA\t{price}\t{date}\n"), "currency=GBP");
        let is_skipped = said.is_empty() && cells::is_not_offered(price.trim());
prop_assert!(is_skipped || said.starts_with("error: ") || said.starts_with("a [A] "), "{}", said);
    }

    #[test]
    fn a_displayed_price_can_be_typed_back((amount, currency) in money()) {
        let shown = currency.display(amount);
        let written = Written::parse(&shown).unwrap();
        prop_assert_eq!(written.currency(Some(currency)), Ok(currency));
        // `£1.299` alone is refused as ambiguous, which is no misreading.
        prop_assert!(written.amount(currency.custom()).map_or_else(|why| why.contains("two ways"), |read| read == amount));
    }

    #[test]
    fn a_displayed_date_can_be_typed_back(days in 0..40_000_i64) {
        let day = Time(days * 86_400_000_000);
        for form in ["%-d %b %Y", "%Y-%m-%d", "%d/%m/%Y", "%A, %B %-d, %Y"] {
            prop_assert_eq!(dates::read(&day.utc().format(form).to_string(), DateOrder::DayFirst, chrono_tz::UTC), Some(day));
        }
    }
}
