use super::Language;
use crate::reading::document::Document;

#[test]
fn each_rule_matches_its_examples_and_none_of_its_counter_examples() {
    let mut wrong = Vec::new();
    for (code, language) in Language::all() {
        for rule in &language.rules().rules {
            wrong.extend(
                (!rule.examples.iter().any(|(_, matches)| *matches))
                    .then(|| format!("{code} {}: no example", rule.name)),
            );
            for (example, expected) in &rule.examples {
                let (text, mut is_matched) = (Document::in_language(example, |_| language, &[]), false);
                for at in 0..text.len() {
                    language.rules().matches(&text, at, &mut |found| is_matched |= std::ptr::eq(found.rule, rule));
                }
                wrong.extend((is_matched != *expected).then(|| format!("{code} {}: {example}", rule.name)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_two_rules_of_a_language_have_one_name() {
    for (code, language) in Language::all() {
        let mut names: Vec<&str> = language.rules().rules.iter().map(|rule| rule.name).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "{code}");
    }
}

#[test]
fn one_short_word_does_not_change_the_language() {
    let codes: Vec<_> = Language::all().collect();
    for (text, expected) in [
        ("Pro", "en"),
        ("Solo plan", "en"),
        ("Der Helm kostet 59 €", "de"),
        ("Versandkosten", "de"),
        ("El curso cuesta 420 €", "es"),
        ("La livraison est offerte", "fr"),
    ] {
        let language = Document::of_label(text).language;
        assert_eq!(codes.iter().find(|(_, known)| *known == language).unwrap().0, expected, "{text}");
    }
}
