//! Gathers all that a claim is called: its statement, aliases, subject, code and tags.

use super::name::{FIRST_ALIAS, NamePart, NameWord, name_words};
use crate::claim::Claim;
use crate::reading::document::{Document, PieceKind};
use crate::reading::link::spelling;
use crate::reading::text::words::{Word, WordMark};

pub(super) fn words_of(claim: &Claim, statement: &Document) -> Vec<NameWord> {
    let mut words = name_words(statement, 0);
    words
        .iter_mut()
        .filter(|name| name.zone != NamePart::Spare)
        .for_each(|name| name.phrase = name.phrase.min(FIRST_ALIAS - 1));
    let labels: Vec<Document> = claim
        .key
        .split('.')
        .chain(claim.subject.as_deref())
        .map(|label| Document::of_label(&label.replace('_', " ")))
        .collect();
    let labelled: Vec<Word> = labels.iter().flat_map(spelling::of).filter_map(|spelling| spelling.main()).collect();
    mark_core(&mut words, &labelled);

    let mut names: Vec<Vec<NameWord>> =
        claim.aliases.iter().map(|alias| name_words(&statement.beside(alias), 0)).collect();
    let is_named = |name: &[NameWord]| {
        name.iter()
            .any(|own| own.zone != NamePart::Spare && !own.is_weak && !words.iter().any(|known| known.word == own.word))
    };
    // A subject that the statement does not repeat is a name of its own, and so is a code.
    names.extend(
        labels
            .last()
            .filter(|_| claim.subject.is_some())
            .map(|subject| name_words(subject, 0))
            .filter(|name| is_named(name)),
    );
    names.extend(
        [labels.first(), labels.last().filter(|_| claim.subject.is_some())].into_iter().flatten().filter_map(code),
    );
    names.extend(joined_name(statement, &words));
    names.dedup();
    for (phrase, name) in (FIRST_ALIAS..).zip(names) {
        let is_all_weak = name.iter().all(|word| word.is_weak);
        let as_a_name = |word: NameWord| NameWord {
            phrase,
            zone: NamePart::Lead,
            is_core: is_all_weak || labelled.contains(&word.word),
            ..word
        };
        let (own, spare): (Vec<_>, Vec<_>) = name.into_iter().partition(|word| word.zone != NamePart::Spare);
        words.extend(own.into_iter().map(as_a_name).chain(spare));
    }
    let tags =
        claim.tags.iter().flat_map(|tag| spelling::of(&Document::of_label(tag))).filter_map(|spelling| spelling.main());
    for word in labelled.into_iter().chain(tags) {
        if words.iter().all(|name| name.word != word) {
            words.push(NameWord::spare(word));
        }
    }
    words
}

/// Marks the core of a name, which is what the key or subject repeats of it, or else its last telling word.
fn mark_core(words: &mut [NameWord], labelled: &[Word]) {
    let is_all_weak = words.iter().filter(|name| name.zone == NamePart::Lead).all(|name| name.is_weak);
    for name in words.iter_mut().filter(|name| name.zone != NamePart::Lead || !is_all_weak) {
        name.is_core = !name.is_weak && labelled.contains(&name.word);
    }
    if !words.iter().any(|name| name.is_core && name.zone == NamePart::Lead) {
        let last = words.iter_mut().rfind(|name| name.zone == NamePart::Lead && (is_all_weak || !name.is_weak));
        last.into_iter().for_each(|name| name.is_core = true);
    }
}

/// Reads a label as a SKU such as `KT-300`, `HAT069` or `9612497925`.
fn code(label: &Document) -> Option<Vec<NameWord>> {
    let has_digits = |at: usize| label.text(at).contains(|c: char| c.is_ascii_digit());
    let word = match label.len() {
        1 if label.is_kind(0, PieceKind::Number) => {
            (label.text(0).len() > 4 && has_digits(0)).then(|| label.pieces[0].word.marked(WordMark::Lone))?
        }
        1 if has_digits(0) => label.pieces[0].word,
        2 if label.is_content(0) && label.is_kind(1, PieceKind::Number) => {
            label.pieces[0].word.then(label.pieces[1].word)
        }
        _ => return None,
    };
    Some(vec![NameWord { zone: NamePart::Lead, is_weak: false, is_number: true, ..NameWord::spare(word) }])
}

/// Returns the claim's name with a hyphenated word joined up: `Blow-dry` as `blowdry`.
fn joined_name(statement: &Document, words: &[NameWord]) -> Option<Vec<NameWord>> {
    let at =
        (1..statement.len()).find(|at| statement.is_hyphenated(*at) && statement.is_kind(at - 1, PieceKind::Word))?;
    let halves = [statement.pieces[at - 1].word, statement.pieces[at].word];
    let lead = || words.iter().filter(|name| name.zone == NamePart::Lead);
    let joined = Word::stem_of(&[statement.text(at - 1), statement.text(at)].concat());
    let joined = NameWord { word: joined, ..*lead().find(|name| halves.contains(&name.word) && !name.is_weak)? };
    Some(lead().filter(|name| !halves.contains(&name.word)).copied().chain([joined]).collect())
}
