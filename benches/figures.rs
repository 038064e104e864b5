//! Measures the figure scan on labelled text: `cargo run --example measure-figures -- FILE.jsonl`.
//!
//! A line is `{"text", "amount"}`, or `{"text", "figures": [{"text", "amount"}]}`. Each miss is printed.

use std::error::Error;

use rust_decimal::Decimal;
use serde::Deserialize;

#[derive(Deserialize)]
struct Labelled {
    text: String,
    amount: Option<String>,
    figures: Option<Vec<Labelled>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a labelled file")?;
    let (mut found, mut labelled, mut without_amount) = (0_u32, 0_u32, 0_u32);
    for line in std::fs::read_to_string(path)?.lines().filter(|line| !line.trim().is_empty()) {
        let sample: Labelled = serde_json::from_str(line)?;
        let mut scanned = claims_register::harness::money_in(&sample.text);
        for figure in sample.figures.as_deref().unwrap_or(std::slice::from_ref(&sample)) {
            let Some(amount) = &figure.amount else {
                without_amount += 1;
                continue;
            };
            let amount = amount.parse::<Decimal>()?.normalize().to_string();
            labelled += 1;
            // One scanned figure answers for one label.
            if let Some(place) = scanned.iter().position(|read| *read == amount) {
                scanned.remove(place);
                found += 1;
            } else {
                println!("missed {amount} in {:?}: read {scanned:?}", figure.text);
            }
        }
    }
    let share = 100.0 * f64::from(found) / f64::from(labelled);
    println!("{found} of {labelled} labelled amounts found ({share:.1}%); {without_amount} labels have no amount");
    Ok(())
}
