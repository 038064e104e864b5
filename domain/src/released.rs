//! These tests replay the ledgers that releases wrote, under other rules than today's.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;

use super::decide::checks::evaluate;
use super::ledger::entry::{Change, Entry, EntryType, LedgerLine};
use super::ledger::replay::{Flaw, Replay};
use super::reading::check::{ReadCheck, read};
use super::records::verdict::{GapCode, RefusalCode};
use super::rules::{CURRENT, Rules, UnitTables, VERSIONS};
use super::types::actor::Actor;
use super::types::denomination::Family;
use crate::reading::Readers;

const FORMAT_1: &str = include_str!("../../tests/released/format-1-complete/sqlite/ledger.jsonl");
const FORMAT_2: &str = include_str!("../../tests/released/format-2/sqlite/ledger.jsonl");
const FORMAT_3: &str = include_str!("../../tests/released/format-3/sqlite/ledger.jsonl");
const FORMAT_3_REVIEWS: &str = include_str!("../../tests/released/format-3-reviews/sqlite/ledger.jsonl");
const RELEASE_0_3_0: &str = include_str!("../../tests/released/0.3.0/sqlite/ledger.jsonl");
const LEDGERS: &[&str] = &[FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_3_REVIEWS, RELEASE_0_3_0];

fn lines(ledger: &str) -> impl Iterator<Item = LedgerLine> {
    ledger.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn replayed<'a>(versions: &'a [&'a Rules]) -> Result<Replay<'a>, Flaw> {
    let mut replay = Replay::new(versions, None);
    lines(FORMAT_1).try_for_each(|line| replay.next(&line).map(drop))?;
    Ok(replay)
}

/// Returns copies of version 1 that each have one thing changed, for each thing that the version has.
fn changed_rules() -> Vec<Rules> {
    // A new field must be named here, so that it is not left out below.
    let Rules {
        version: _,
        send_within,
        cart_commit_within,
        unbacked_listed,
        period_words,
        percent_units,
        minor_units,
        decimal_comma: _,
        either_decimal_mark: _,
        families: _,
        unit_in_quote: _,
        reads_ties: _,
        claims_per_figure: _,
        rough_percent: _,
        refuses_repeated_keys: _,
        period_lengths: _,
        auditor_may_own: _,
        formulas: _,
    } = *VERSIONS[0];
    let v1 = || VERSIONS[0].clone();
    vec![
        Rules { send_within: send_within / 2, ..v1() },
        Rules { cart_commit_within: cart_commit_within + Duration::from_secs(1), ..v1() },
        Rules { unbacked_listed: unbacked_listed + 1, ..v1() },
        Rules { period_words: &period_words[..5], ..v1() },
        Rules { percent_units: &percent_units[..2], ..v1() },
        Rules { minor_units: &minor_units[1..], ..v1() },
        Rules { decimal_comma: "SEK", ..v1() },
        Rules { either_decimal_mark: "", ..v1() },
        Rules { families: &[(Family::Dollar, "USD")], ..v1() },
        Rules { unit_in_quote: |_| Some(""), ..v1() },
        Rules { reads_ties: true, ..v1() },
    ]
}

#[test]
fn a_rule_can_change_under_a_new_version_and_not_under_an_old_one() {
    for changed in changed_rules() {
        let flaw = replayed(&[&changed]).err().unwrap_or_else(|| panic!("this edit went unnoticed: {changed:?}"));
        assert!(flaw.cause.contains("recorded verdict") || flaw.cause.contains("findings"), "{flaw}");

        let next = Rules { version: CURRENT.version + 1, ..changed };
        replayed(&[VERSIONS, &[&next]].concat()).and_then(|replay| replay.finish()).unwrap();
    }
}

#[test]
fn what_version_2_added_cannot_be_edited_unnoticed() {
    let v2 = || VERSIONS[1].clone();
    for changed in [
        Rules { reads_ties: false, ..v2() },
        Rules { claims_per_figure: 4, ..v2() },
        Rules { rough_percent: 2, ..v2() },
        Rules { refuses_repeated_keys: false, ..v2() },
        Rules { period_lengths: &[], ..v2() },
        Rules { auditor_may_own: true, ..v2() },
        Rules { period_words: VERSIONS[0].period_words, ..v2() },
    ] {
        let versions = [&changed];
        let mut replay = Replay::new(&versions, None);
        assert!(
            lines(FORMAT_2).any(|line| replay.next(&line).is_err_and(|flaw| flaw.cause.contains("recorded verdict"))),
            "{changed:?}"
        );
    }
}

#[test]
fn what_version_3_added_cannot_be_edited_unnoticed() {
    let tables = || *VERSIONS[2].tables();
    let with = |formulas| Rules { formulas: Some(formulas), ..VERSIONS[2].clone() };
    for changed in [
        with(UnitTables { unit_words: &[], ..tables() }),
        with(UnitTables { count_words: &[], ..tables() }),
        with(UnitTables { per_words: "", ..tables() }),
        with(UnitTables { first_words: "", ..tables() }),
        with(UnitTables { sizes: &[], ..tables() }),
        Rules { rough_percent: 0, ..with(tables()) },
    ] {
        let versions = [&changed];
        let mut replay = Replay::new(&versions, None);
        assert!(
            lines(RELEASE_0_3_0)
                .any(|line| replay.next(&line).is_err_and(|flaw| flaw.cause.contains("recorded verdict"))),
            "{changed:?}"
        );
    }
}

#[test]
fn one_ledger_holds_checks_under_old_rules_and_new_ones() {
    let next = Rules { version: CURRENT.version + 1, send_within: Duration::from_secs(60), ..CURRENT.clone() };
    let with_next = [VERSIONS, &[&next]].concat();
    let (last, _) = lines(FORMAT_1).last().unwrap().open().unwrap();
    let ReadCheck { asked, texts, .. } = read(
        &serde_json::from_value(json!({"action": "£35", "claims": ["pro.price"]})).unwrap(),
        &Default::default(),
        Readers::BuiltIn,
    );

    let mut replay = replayed(&with_next).unwrap();
    let check = evaluate(&next, &replay.state, &asked.into(), &texts, last.at).unwrap();
    assert_eq!(check.verdict.send_by, Some(last.at + next.send_within));
    let change = Change { check: Some(check), ..Change::default() };
    let mut entry = Entry { seq: last.seq + 1, r#type: EntryType::Check, actor: Actor::System, change, ..last };
    let line = LedgerLine::seal(&mut entry, None).unwrap();
    replay.next(&line).unwrap();

    let without_them = replayed(VERSIONS).unwrap().next(&line).err().unwrap();
    assert!(without_them.cause.contains("newer version"), "{without_them}");
}

/// Without a recording of each kind, a rule could be edited with no old verdict to show it.
#[test]
fn every_kind_of_entry_refusal_and_gap_has_been_recorded() {
    let entries: Vec<Entry> =
        LEDGERS.iter().flat_map(|ledger| lines(ledger)).map(|line| line.open().unwrap().0).collect();
    let checks = || entries.iter().filter_map(|entry| entry.change.check.as_ref());
    let types: BTreeSet<_> = entries.iter().map(|entry| entry.r#type).collect();
    let refusals: BTreeSet<_> = checks().flat_map(|check| &check.verdict.refusals).map(|remark| remark.code).collect();
    let gaps: BTreeSet<_> = checks().flat_map(|check| &check.verdict.not_evaluated).map(|remark| remark.code).collect();
    let versions: BTreeSet<_> = checks().map(|check| check.rules).collect();
    assert_eq!(Vec::from_iter(types), EntryType::ALL);
    assert_eq!(Vec::from_iter(refusals), RefusalCode::ALL);
    assert_eq!(Vec::from_iter(gaps), GapCode::ALL);
    assert_eq!(versions, VERSIONS.iter().map(|rules| rules.version).collect());
}
