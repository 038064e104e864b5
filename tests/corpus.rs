//! Runs each seller of `tests/corpus` as users run their own. `tests/corpus/README.md` has the format.

use crate::rig::*;

#[test]
fn every_message_of_the_corpus_gets_the_verdict_that_it_expects() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus")).unwrap();
    let paths: Vec<String> = files.map(|file| file.unwrap().path().display().to_string()).collect();
    let sellers: Vec<_> = paths.iter().filter_map(|prices| Some((prices.rsplit_once(".prices.")?.0, prices))).collect();
    assert!(sellers.len() > 10);
    let folder = tempfile::tempdir().unwrap();
    for (seller, prices) in sellers {
        let mut backtest = program();
        backtest.current_dir(&folder).args(["backtest", &format!("{seller}.jsonl"), "--claims", prices, "--strict"]);
        let ran = backtest.output().unwrap();
        let said = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert!(ran.status.success(), "{seller}:\n{said}");
        assert_says(&said, "\n0 of the ");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "no database is made");
}
