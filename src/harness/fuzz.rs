//! The functions that the fuzz targets call.

use crate::http::strict;
use crate::import::{self, Options};
use crate::register::sources::pushes::Push;
use crate::register::sources::settings::NewSource;
use domain::answers::check::{Answer, LedgerPlace};
use domain::answers::claim::Audience;
use domain::claim::Claim;
use domain::decide::Context;
use domain::decide::checks::evaluate;
use domain::decide::checks::second_look;
use domain::decide::claims::import::plan;
use domain::decide::claims::{ClaimPatch, NewClaim};
use domain::ledger::state::State;
use domain::reading::Readers;
use domain::reading::{self, Index, Names, check};
use domain::records::check::Check;
use domain::records::people::{Caller, Person, PersonStatus};
use domain::request::{Action, CheckRequest, OrShorthand, Speaker, Turn};
use domain::rules::CURRENT;
use domain::types::stored;
use domain::types::time::Time;
use std::sync::LazyLock;

/// No function for a fuzz target may panic, whatever its input.
pub fn fuzz_figures(text: &str) {
    let found = reading::scan(text);
    assert!(found.iter().all(|found| text.get(found.span.clone()).is_some()), "a span is not part of the text");
}

pub fn fuzz_json(body: &[u8]) {
    if let Ok(request) = strict::json::<CheckRequest>(body) {
        let check::ReadCheck { asked, texts, .. } = check::read(&request, &Names::default(), Readers::BuiltIn);
        let text = evaluate(CURRENT, &State::empty(), &asked.into(), &texts, Time(0))
            .map(|check| serde_json::to_string(&check));
        assert!(
            matches!(text, Ok(Ok(text)) if stored::from_json::<Check>(&text).is_ok()),
            "a check's record cannot be read back"
        );
    }
    drop((
        strict::json::<NewClaim>(body),
        strict::json::<ClaimPatch>(body),
        strict::json::<Push>(body),
        strict::json::<NewSource>(body),
    ));
}

pub fn fuzz_import(file: &[u8]) {
    let options = Options { currency: "GBP".parse().ok(), ..Options::default() };
    drop((import::read(file, &options, Time(0)), import::page::read(file, &Default::default(), Time(0))));
}

/// NUL separates the turns of `conversation`, which take the four roles in rotation. The last turn is the message.
pub fn fuzz_message(conversation: &str) {
    static CLAIMS: LazyLock<Vec<Claim>> = LazyLock::new(sample_claims);
    let names = Index::from_iter(&*CLAIMS).for_customer(None);
    let mut state = State::empty();
    let owner = CLAIMS.iter().find_map(|claim| claim.owner.clone());
    owner
        .into_iter()
        .for_each(|email| state.people.load(Person { status: PersonStatus::Active, ..Person::invited_owner(email) }));
    let mut turns: Vec<&str> = conversation.split('\0').collect();
    let action = Action { message: turns.pop().map(str::to_owned), ..Action::default() };
    let context =
        turns.into_iter().zip(Speaker::ALL.iter().cycle()).map(|(text, role)| Turn { role: *role, text: text.into() });
    let request = CheckRequest { action: OrShorthand(action), context: context.collect(), ..CheckRequest::default() };
    let claims: Vec<_> = CLAIMS.iter().map(|claim| state.resolve(claim.clone().into())).collect();
    let (check, texts) = second_look::look(check::read(&request, &names, Readers::BuiltIn), &claims, Time(0));
    let answer = Answer::build(&check, &[], Some(&texts), Audience::Agent, Time(0), LedgerPlace::default());
    assert!(answer.figures.iter().all(|figure| figure.backing.text.is_some()), "a figure is not part of the text");
    let is_read_back = serde_json::to_string(&check).is_ok_and(|text| stored::from_json::<Check>(&text).is_ok());
    assert!(is_read_back, "a check's record cannot be read back");
}

/// Returns one claim of each kind that the reader treats differently. The last has never been confirmed.
fn sample_claims() -> Vec<Claim> {
    const FILE: &str = "key,statement,value,type,unit,tiers,use,last_checked\n\
        pro,\"Pro plan, per seat\",£29/month,money,,20: 25,,1970-01-01\n\
        pro.yearly,\"Pro plan, billed annually\",£290/year,money,,,,1970-01-01\n\
        kt-300,\"Steel Kettle, blue\",$33.75,money,,,,1970-01-01\n\
        kt-300.stock,Steel Kettle: stock,3,stock,,,,1970-01-01\n\
        trial,Free trial,14,number,days,,,1970-01-01\n\
        off,Annual discount,20,number,%,,discount,1970-01-01\n\
        vat,VAT,20,number,%,,tax,1970-01-01\n\
        team,Team plan,€49,money,,,,\n";
    let options = Options {
        currency: "USD".parse().ok(),
        owner: "dana@example.com".parse().ok(),
        review_interval: "1y".parse().ok(),
        ..Options::default()
    };
    let rows = import::read(FILE.as_bytes(), &options, Time(0)).map(|parsed| parsed.rows).unwrap_or_default();
    let cx = Context { state: &State::empty(), caller: &Caller::SYSTEM, now: Time(0), seq: 0 };
    let claims: Vec<Claim> = rows.iter().filter_map(|row| Some(plan(&cx, row).ok()??.0)).collect();
    assert_eq!(claims.len(), FILE.lines().count() - 1, "a sample claim was not read");
    claims
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_message_target_takes_its_seeds() {
        let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds/message")).unwrap();
        seeds.for_each(|seed| super::fuzz_message(&std::fs::read_to_string(seed.unwrap().path()).unwrap()));
    }
}
