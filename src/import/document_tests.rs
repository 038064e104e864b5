//! Tests of price lists as agent builders keep them: Markdown, saved pages, nested JSON and YAML.

use super::meaning_tests::doubts;
use super::tests::outcome;

#[track_caller]
fn assert_reads(file: &str, expected: &[&str]) {
    assert_eq!(outcome(file, "currency=GBP"), expected.join("\n"), "{file}");
}

#[track_caller]
fn assert_refused(file: &str, cause: &str) {
    let said = outcome(file, "currency=GBP");
    assert!(said.starts_with("error: ") && said.contains(cause), "{said}");
}

#[test]
fn every_way_of_writing_a_markdown_list_gives_the_same_claims() {
    let clean = "# Fern & Co\n\n## Bouquets\n\n| Flower | Price |\n|---|--:|\n| Tulips | £18 |\n\n## Delivery prices\n\n| Zone | Fee |\n|---|---|\n| Town | £4.50 |\n";
    let indented: String = clean.lines().map(|line| format!("    {line}\n")).collect();
    for file in [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("\n\n", "\n"),
        indented,
        format!("You sell flowers. Be brief, and kind.\n<prices>\n```\n{clean}```\n</prices>\n"),
        clean.replace("| Tulips | £18 |", "| **[Tulips](https://example.com/t)** | ~~£22~~ `£18` |"),
        clean.replace("## Bouquets", "Bouquets\n--------").replace("## Delivery prices", "## Delivery"),
        clean.replace("\n| ", "\n").replace(" |\n", "\n").replace("\n|---|", "\n---|"),
        format!("{clean}\n<!--\n| Old | Price |\n|-|-|\n| Roses | £9 |\n-->\n| Day | Open |\n|-|-|\n| Monday | 9 to 5 |\n"),
        "<h1>Fern &amp; Co</h1><h2>Bouquets</h2><table><tr><th>Flower<th>Price<tr><td>Tulips<td><del>£22</del> &pound;18</table>\
         <h2>Delivery</h2><table><tr><td>Town</td><td>£4.50</td></tr></table>"
            .into(),
    ] {
        assert_reads(&file, &["bouquets-tulips.price [Bouquets, Tulips] £18.00", "delivery-town.price [Delivery, Town] £4.50"]);
    }
}

#[test]
fn a_table_is_read_in_whatever_shape_it_has() {
    assert_reads(
        "| Pizza | Small | Large |\n|-|-|-|\n| Marinara | £7 | £11 |\n",
        &["marinara.price.small [Marinara, Small] £7.00", "marinara.price.large [Marinara, Large] £11.00"],
    );
    assert_reads(
        "| | Solo | Crew |\n|-|-|-|\n| Price per month | £5 | £20 |\n| Projects | 3 | 50 |\n",
        &["solo.price [Solo] £5.00 per month", "crew.price [Crew] £20.00 per month"],
    );
    assert_reads(
        "Prices exclude VAT.\n\n| Class | Duration | Price |\n|-|-|-|\n| **Mornings** | | |\n| Yoga | 45 min | from £9 |\n| Trial | 10 min | Free |\n",
        &[
            "mornings-yoga-45-min.price [Mornings, Yoga, 45 min] from £9.00 excluding tax",
            "mornings-trial-10-min.price [Mornings, Trial, 10 min] £0.00 excluding tax",
        ],
    );
    assert_reads(
        "<table><tr><th>Room<th>Season<th>Rate<tr><td rowspan=2>Loft<td>Summer<td>£90<tr><td>Winter<td>£60</table>",
        &["loft-summer.price [Loft, Summer] £90.00", "loft-winter.price [Loft, Winter] £60.00"],
    );
    assert!(doubts("Prices are per person.\n\n| Tour | Price |\n|-|-|\n| Caves | £30 |\n").contains("was not applied"));
}

#[test]
fn a_table_that_cannot_be_trusted_is_refused() {
    assert_refused("| Item | Price |\n|-|-|\n| Tea | £2 |\n| In | out | £3 |\n", "row 4: The row has more cells");
    assert_refused("<table><tr><th>Item<th>Price<tr><td>Tea<td>£2<sup>50</sup></table>", "not understood");
    assert_refused("<table><tr><th>Item<th>Price<tr><td>Tea<td>£2<br>500</table>", "not understood");
    assert_refused("<table><tr><th>Item<th>Price<tr><td>Tea<td>£2", "cut off");
    assert_refused("| Item | Was | Now |\n|-|-|-|\n| Tea | £3 | £2 |\n", "`columns` option");
}

#[test]
fn a_csv_with_a_table_in_a_cell_is_a_csv() {
    let file = "sku,name,price,body\nA,Jug,5,\"<table><tr><td>x</td></tr></table>\n| a | b |\n|-|-|\n\"\n";
    assert_reads(file, &["a.price [Jug] £5.00"]);
}

#[test]
fn nested_data_gives_the_same_claims_however_it_is_nested() {
    for file in [
        r#"{"sections": [{"title": "Cakes", "items": [{"name": "Lemon", "price": 3.5}]}, {"title": "Pies", "items": [{"name": "Pork", "price": "4"}]}]}"#,
        r#"{"shop": "Crumb", "Cakes": [{"name": "Lemon", "price": 3.5}], "Pies": [{"title": "Pork", "cost": 4}], "staff": [{"name": "Al", "age": 30}]}"#,
        r#"{"menu": {"Cakes": {"Lemon": {"price": 3.5, "kcal": {"slice": 300}}}, "Pies": {"Pork": {"price": {"amount": "4.00"}}}}}"#,
        r#"{"Cakes": {"Lemon": "£3.50"}, "Pies": {"Pork": "£4"}}"#,
        r#"[{"category": "Cakes", "items": [{"bake": "Lemon", "price": 3.5, "supplier": {"price": 1}}]}, {"name": "Pies", "prices": {"Pork": 4}}]"#,
        "# The menu\nCakes:\n  - name: Lemon\n    price: 3.50\nPies:\n  - {name: Pork, price: 4}\n",
    ] {
        assert_reads(file, &["cakes-lemon.price [Cakes, Lemon] £3.50", "pies-pork.price [Pies, Pork] £4.00"]);
    }
}

#[test]
fn an_item_takes_what_holds_for_the_things_that_it_lies_in() {
    assert_reads(r#"{"currency": "EUR", "plans": [{"name": "Go", "price": 9}]}"#, &["go.price [Go] €9.00"]);
    assert_reads(
        r#"[{"name": "Chai", "sizes": [{"size": "Tall", "price": 3}]}, {"name": "Mocha", "active": false, "variants": [{"name": "Tall", "price": 4}]}]"#,
        &["chai-tall.price [Chai, Tall] £3.00"],
    );
    assert_reads(
        r#"[{"name": "Go", "price": {"monthly": 9, "yearly": 90}}]"#,
        &["go.price.monthly [Go, monthly] £9.00 per month", "go.price.annually [Go, annually] £90.00 per year"],
    );
    assert_reads(r#"[{"name": "Cap", "price": {"regular": 10, "sale": 8}}]"#, &["cap.price [Cap] £8.00"]);
    assert_reads(
        r#"{"objects": [{"type": "ITEM", "item_data": {"name": "Bagel", "variations": [{"item_variation_data":
            {"name": "Plain", "sku": "B1", "price_money": {"amount": 275, "currency": "USD"}}}]}}]}"#,
        &["b1.price [Bagel, Plain] $2.75"],
    );
    assert!(doubts(r#"{"teas": {"Assam": 3, "Oolong": 4}}"#).contains("Nothing in the file says"));
}

#[test]
fn what_nested_data_leaves_out_is_named() {
    let warnings = |file: &str| {
        let parsed =
            super::read(file.as_bytes(), &serde_urlencoded::from_str("currency=GBP").unwrap(), super::tests::now());
        format!("{:?}", parsed.unwrap().warnings.into_list())
    };
    assert!(warnings(r#"[{"name": "Chai", "sizes": {"small": "n/a", "large": 4}}]"#).contains("Skipped"));
    assert!(warnings(r#"{"items": [{"name": "Oak", "price": 4}], "post": {"fast": 4.95}}"#).contains("`fast: 4.95`"));
}

#[test]
fn prose_and_broken_yaml_are_named() {
    for prose in [
        "You book tables, take orders, and answer questions.\n\nA set lunch is £14, and dinner is £32.\n",
        "Role: barber\nRules: a fade is £20, but never say so first.\nTrim: £12\n",
        "<role>You sell bikes.</role>\n<prices>A service is £60.</prices>",
        "# Prices\n\n- Wash, £8\n- Wash and wax, £15\n\nBe polite.\n",
    ] {
        assert_refused(prose, "is prose");
    }
    assert_refused("items:\n  - name: A\n    price: 1\n   - name: B\n    price: 2\n", "YAML");
    assert_refused("```json\n{\n\"Tea\": \"£2\"\n}\n```\n", "code fence");
    assert_refused("// Teas\n{\"Assam\": \"£2\"}", "comment");
}

#[test]
fn what_is_not_for_buyers_today_is_never_confirmed() {
    let table = |heading: &str| format!("## {heading}\n\n| Item | Price |\n|-|-|\n| Jug | £5 |\n\n");
    let sections = ["Old Town range", "Wholesale", "Our costs", "Old prices (2024)"].map(table).concat();
    assert_reads(&sections, &["old-town-range-jug.price [Old Town range, Jug] £5.00"]);
    assert!(doubts(table("Prices from 1 July 2026")).contains("may not hold today"));
    assert!(doubts(table("Catering (per head)")).contains("was not applied"));
    assert_reads(
        r#"{"prices": {"Jug": 5}, "costs": {"Jug": 1}, "supplier_prices": {"Clay": 2}, "internal_doors": [{"name": "Oak", "price": 90}]}"#,
        &["jug.price [Jug] £5.00", "internal-doors-oak.price [internal doors, Oak] £90.00"],
    );
    let options = r#"[{"name": "Chai", "price": 3, "options": [{"name": "Oat", "price": 0.4}]}]"#;
    assert!(doubts(options).starts_with("chai-oat.price: It is an option"));
    assert_reads(
        r#"[{"name": "Tee", "variants": [{"name": "Red", "sku": "R100", "prices": [{"price": 9}]}]}]"#,
        &["tee-red.price [Tee, Red] £9.00"],
    );
}

#[test]
fn a_hidden_element_with_no_end_tag_hides_nothing_after_it() {
    let table = "<table><tr><th>Name<th>Price<tr><td>Tulips<td>£18</table>";
    for void in ["img", "source", "wbr", "embed", "area", "base", "track"] {
        assert_eq!(outcome(format!("<html><{void} hidden>{table}"), ""), outcome(format!("<html>{table}"), ""));
    }
    assert!(outcome(format!("<html>{table}"), "").contains("£18"));
}

#[test]
fn a_key_that_an_object_has_twice_is_named() {
    for file in [
        r#"{"Tulips": 18, "Roses": 30, "Tulips": 22}"#,
        r#"[{"name": "Roses", "price": 30}, {"name": "Tulips", "price": 18, "price": 22}]"#,
        "{\"name\": \"Roses\", \"price\": 30}\n{\"name\": \"Tulips\", \"price\": 18, \"price\": 22}",
    ] {
        assert_refused(file, "twice");
    }
}
