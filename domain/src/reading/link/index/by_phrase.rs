//! Each name, with the claims that have it. In a large catalogue most have one, and take only their place in a map.

use std::ops::Deref;
use std::sync::Arc;

use super::shards::Shards;
use super::{Entry, Form};
use crate::reading::words::Word;

#[derive(Clone, Default)]
pub struct ByPhrase {
    sole: Shards<Arc<Entry>>,
    shared: Shards<Arc<Shared>>,
}

#[derive(Clone, Debug)]
pub struct Shared {
    form: Form,
    claims: Box<[Arc<Entry>]>,
}

/// A copy is cheap.
#[derive(Clone, Debug)]
pub struct Name {
    pub phrase: Word,
    /// The strongest that it has for any of its claims.
    pub form: Form,
    pub claims: Claims,
}

/// At least one, by key.
#[derive(Clone, Debug)]
pub enum Claims {
    Sole(Arc<Entry>),
    Shared(Arc<Shared>),
}

impl Deref for Claims {
    type Target = [Arc<Entry>];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sole(entry) => std::slice::from_ref(entry),
            Self::Shared(shared) => &shared.claims,
        }
    }
}

impl Name {
    pub fn words(&self) -> &[Word] {
        self.claims[0].name(self.phrase).map_or(&[], |(words, _)| words)
    }
}

impl ByPhrase {
    pub fn get(&self, phrase: Word) -> Option<Name> {
        if let Some(entry) = self.sole.get(phrase) {
            return Some(Name { phrase, form: entry.name(phrase)?.1, claims: Claims::Sole(entry.clone()) });
        }
        self.shared.get(phrase).map(|shared| Name { phrase, form: shared.form, claims: Claims::Shared(shared.clone()) })
    }

    /// By key.
    pub fn claims(&self, phrase: Word) -> &[Arc<Entry>] {
        let shared = || self.shared.get(phrase).map_or(&[][..], |shared| &shared.claims);
        self.sole.get(phrase).map_or_else(shared, std::slice::from_ref)
    }

    pub fn insert(&mut self, phrase: Word, form: Form, entry: &Arc<Entry>) {
        let (mut claims, before) = self.take(phrase);
        claims.reserve_exact(1);
        claims.insert(claims.partition_point(|other| other.key < entry.key), entry.clone());
        self.put(phrase, before.map_or(form, |before| before.min(form)), claims);
    }

    pub fn remove(&mut self, phrase: Word, entry: &Entry) {
        let (mut claims, Some(before)) = self.take(phrase) else { return };
        if let Ok(place) = claims.binary_search_by(|other| other.key.cmp(&entry.key)) {
            claims.remove(place);
        }
        let forms = claims.iter().filter_map(|claim| Some(claim.name(phrase)?.1));
        let form = if forms.clone().any(|form| form == before) { before } else { forms.min().unwrap_or(before) };
        self.put(phrase, form, claims);
    }

    fn take(&mut self, phrase: Word) -> (Vec<Arc<Entry>>, Option<Form>) {
        if let Some(entry) = self.sole.remove(phrase) {
            let form = entry.name(phrase).map(|(_, form)| form);
            return (vec![entry], form);
        }
        let shared = self.shared.remove(phrase).map(Arc::unwrap_or_clone);
        shared.map_or((Vec::new(), None), |shared| (shared.claims.into_vec(), Some(shared.form)))
    }

    fn put(&mut self, phrase: Word, form: Form, claims: Vec<Arc<Entry>>) {
        match &claims[..] {
            [] => {}
            [entry] => _ = self.sole.edit(phrase).insert(phrase, entry.clone()),
            _ => _ = self.shared.edit(phrase).insert(phrase, Arc::new(Shared { form, claims: claims.into() })),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_name_has_its_claims_and_their_strongest_form_as_they_come_and_go() {
        let words = [Word::of("team"), Word::of("plan")];
        let phrase = Word::phrase(&words);
        let (mut names, mut random) = (ByPhrase::default(), fastrand::Rng::with_seed(1));
        let mut live: BTreeMap<String, (Arc<Entry>, Form)> = BTreeMap::new();
        for _ in 0..500 {
            let (key, form) =
                (format!("k{}", random.u8(..4)), [Form::Whole, Form::Code, Form::Short][random.usize(..3)]);
            if let Some((entry, _)) = live.remove(&key) {
                names.remove(phrase, &entry);
            } else {
                let entry = Entry::called(&key, &[(vec![Word::of(&key)], Form::Code), (words.into(), form)]);
                let entry = Arc::new(entry);
                names.insert(phrase, form, &entry);
                live.insert(key, (entry, form));
            }
            let name = names.get(phrase);
            assert!(names.claims(phrase).iter().eq(live.values().map(|(entry, _)| entry)));
            assert_eq!(name.as_ref().map(|name| name.form), live.values().map(|(_, form)| *form).min());
            assert!(name.is_none_or(|name| name.words() == words));
        }
    }
}
