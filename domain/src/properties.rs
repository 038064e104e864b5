//! Seeded property tests of the readers and of the decision.

use proptest::prelude::*;

use super::claim::value::Value;
use super::claim::{Claim, Dispute};
use super::decide::checks::evaluate;
use super::ledger::state::State;
use super::reading::{self, check};
use super::records::people::{Person, PersonStatus};
use super::rules::CURRENT;
use super::samples::{money, seeded, tricky_text};
use super::types::actor::Actor;
use super::types::amount::Amount;
use super::types::currency::Currency;
use super::types::denomination::Denomination;
use super::types::interval::Interval;
use super::types::time::{DAY, Time};
use crate::reading::Readers;

/// The facts that a claim's state follows from, by section "Claims" of the reference. Times are in whole days.
#[derive(Debug)]
struct Situation {
    disputed: bool,
    owner: Option<PersonStatus>,
    checked_days_ago: Option<u32>,
    review_days: u32,
    commit_days: Option<u32>,
    expires_in_days: Option<u32>,
}

const NOW: Time = Time(1_772_445_600_000_000);

fn facts() -> impl Strategy<Value = Situation> {
    use proptest::{bool::weighted, option, sample::select};
    let status = select(&[
        PersonStatus::Active,
        PersonStatus::Active,
        PersonStatus::Active,
        PersonStatus::Invited,
        PersonStatus::Deactivated,
    ]);
    (
        weighted(0.1),
        option::weighted(0.9, status),
        option::weighted(0.9, 0..5_u32),
        1..8_u32,
        option::of(1..4_u32),
        option::of(0..5_u32),
    )
        .prop_map(|(disputed, owner, checked_days_ago, review_days, commit_days, expires_in_days)| Situation {
            disputed,
            owner,
            checked_days_ago,
            review_days,
            commit_days,
            expires_in_days,
        })
}

impl Situation {
    fn is_past(&self, limit: Option<u32>) -> bool {
        limit.zip(self.checked_days_ago).is_some_and(|(limit, age)| age >= limit)
    }

    /// This is the simple model that the decision is compared with.
    fn reasons(&self, commits: bool) -> Vec<&'static str> {
        let is_overdue =
            self.checked_days_ago.is_none() || self.is_past(Some(self.review_days)) || self.expires_in_days == Some(0);
        let mut reasons = Vec::new();
        reasons.extend(self.disputed.then_some("disputed"));
        reasons.extend((self.owner != Some(PersonStatus::Active)).then_some("unowned"));
        reasons.extend(is_overdue.then_some("overdue"));
        reasons.extend((commits && self.is_past(self.commit_days)).then_some("too_old_to_commit"));
        reasons
    }

    fn enter(&self, key: &str, state: &mut State) {
        let days = |count: u32| Interval::seconds((count * DAY).as_secs());
        let owner = self
            .owner
            .map(|status| Person { status, ..Person::invited_owner(format!("{key}@example.com").parse().unwrap()) });
        let value = Value::money(29.into(), "GBP".parse().unwrap(), None).unwrap();
        state.claims.edit().put(Claim {
            owner: owner.as_ref().map(|owner| owner.email.clone()),
            last_checked_at: self.checked_days_ago.map(|age| NOW - age * DAY),
            commit_within: self.commit_days.map(days),
            expires_at: self.expires_in_days.map(|left| NOW + left * DAY),
            disputes: Vec::from_iter(self.disputed.then_some(Dispute { reason: None, by: Actor::System, at: NOW })),
            ..Claim::new(key.parse().unwrap(), "A plan".parse().unwrap(), value, days(self.review_days))
        });
        owner.into_iter().for_each(|owner| state.people.put(owner));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_decision_follows_a_simple_model(cited in proptest::collection::vec(facts(), 1..3), commits: bool, age_stated: bool) {
        let (mut state, keys) = (State::empty(), &["a", "b"][..cited.len()]);
        cited.iter().zip(keys).for_each(|(facts, key)| facts.enter(key, &mut state));
        let intent = if commits { "commit" } else { "mention" };
        let request = serde_json::json!({"action": {"description": "£29", "intent": intent, "age_stated": age_stated}, "claims": keys});
        let check::ReadCheck { asked, texts, .. } = check::read(&serde_json::from_value(request).unwrap(), &Default::default(), Readers::BuiltIn);
        let asked = asked.into();
        let verdict = evaluate(CURRENT, &state, &asked, &texts, NOW).unwrap().verdict;

        for (facts, claim) in cited.iter().zip(&verdict.claims) {
            prop_assert_eq!(claim.reasons.iter().map(|reason| reason.as_str()).collect::<Vec<_>>(), facts.reasons(commits));
        }
        let may_be_said = |facts: &Situation| facts.reasons(commits).is_empty() && (age_stated || !facts.is_past(facts.commit_days));
        prop_assert_eq!(verdict.allowed, cited.iter().all(may_be_said));
        if let Some(send_by) = verdict.send_by {
            prop_assert!(evaluate(CURRENT, &state, &asked, &texts, Time(send_by.0 - 1)).unwrap().verdict.allowed);
        }
    }

    #[test]
    fn figures_stand_in_order_in_any_text(text in tricky_text()) {
        let found = reading::scan(&text);
        prop_assert!(found.iter().all(|found| text.get(found.span.clone()).is_some_and(|written| !written.is_empty())));
        prop_assert!(found.is_sorted_by(|one, next| one.span.end <= next.span.start));
    }

    #[test]
    fn whatever_is_read_is_written_back_as_the_same(text in tricky_text()) {
        if let Ok(amount) = text.parse::<Amount>() {
            prop_assert_eq!(amount.to_string().parse(), Ok(amount));
        }
        if let Ok(interval) = text.parse::<Interval>() {
            prop_assert_eq!(interval.to_string().parse(), Ok(interval));
        }
        if let Ok(time) = text.parse::<Time>() {
            prop_assert_eq!(time.to_string().parse(), Ok(time));
        }
    }

    #[test]
    fn a_displayed_price_is_found_as_that_price((amount, currency) in money()) {
        let found = reading::scan(&format!("It is {} today.", currency.display(amount)));
        prop_assert!(matches!(&found[..], [only] if CURRENT.states(&only.figure, amount, currency)));
    }

    #[test]
    fn the_rules_and_the_reader_find_the_same_unit_in_a_quote(text in "-?[0-9., ']{0,12}( ?days)?") {
        prop_assert_eq!((CURRENT.unit_in_quote)(&text), reading::leading_number(&text).map(|(_, unit)| unit));
    }

    #[test]
    fn a_displayed_duration_reads_back(months in 0..600_u32, seconds in 1..900_000_000_u32) {
        let interval: Interval = format!("P{months}MT{seconds}S").parse().unwrap();
        prop_assert_eq!(interval.to_string().parse(), Ok(interval));
        prop_assert_eq!(interval.in_words().parse(), Ok(interval));
    }

    #[test]
    fn a_displayed_time_is_rfc_3339_and_reads_back(micros in -62_135_596_800_000_000..=Time::END.0) {
        let written = Time(micros).to_string();
        prop_assert_eq!(&written, &Time(micros).utc().to_rfc3339_opts(chrono::SecondsFormat::Micros, true));
        prop_assert_eq!(written.parse(), Ok(Time(micros)));
    }
}

/// If an upgrade of the currency tables fails this test, the new facts need a new version of the rules.
#[test]
fn the_current_rules_know_each_currency_as_it_is_shown() {
    let letters = || 'A'..='Z';
    let codes = letters().flat_map(|a| letters().flat_map(move |b| letters().map(move |c| format!("{a}{b}{c}"))));
    let currencies: Vec<Currency> = codes.filter_map(|code| Currency::from_code(&code)).collect();
    assert!(currencies.len() > 150);
    for currency in currencies {
        let by_the_rules = (CURRENT.decimals(currency), CURRENT.custom(Denomination::One(currency)));
        assert_eq!(by_the_rules, (currency.decimals(), currency.custom()), "{currency}");
    }
}
