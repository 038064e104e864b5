//! The index from word stems to subjects, for `GET /subjects` and revisits. Each process builds it at its first search.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::blocking::blocking;
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::claims::Scope;
use crate::store::tables::subjects::{self, Described};
use crate::store::tables::{history, index};
use domain::limits;

pub type SharedIndex = Arc<tokio::sync::Mutex<SubjectIndex>>;

#[derive(Default)]
pub struct SubjectIndex {
    /// This is the last entry that the index has taken in. It is `None` until the index is built.
    seq: Option<u64>,
    subjects: Vec<Arc<str>>,
    subject_numbers: HashMap<Arc<str>, usize>,
    /// A claim that changes leaves `None` behind, and takes a new place.
    claims: Vec<Option<SubjectClaim>>,
    places: HashMap<Arc<str>, usize>,
    places_by_stem: HashMap<Box<str>, Vec<usize>>,
}

struct SubjectClaim {
    key: Arc<str>,
    subject: usize,
    /// This is the length of the claim's stems. Among equal matches, the subject with the shortest claim comes first.
    length: usize,
    customer: Option<Box<str>>,
}

impl SubjectIndex {
    fn take_in(&mut self, Described { key, subject, stems, customer }: Described) {
        if let Some(old) = self.places.remove(&*key) {
            self.claims[old] = None;
        }
        let Some(name) = subject.map(Arc::<str>::from) else { return };
        let subject = *self.subject_numbers.entry(name.clone()).or_insert(self.subjects.len());
        self.subjects.extend((subject == self.subjects.len()).then_some(name));
        for stem in stems.split_whitespace() {
            self.places_by_stem.entry(stem.into()).or_default().push(self.claims.len());
        }
        let key = Arc::<str>::from(key);
        self.places.insert(key.clone(), self.claims.len());
        self.claims.push(Some(SubjectClaim {
            key,
            subject,
            length: stems.chars().count(),
            customer: customer.map(Into::into),
        }));
    }

    fn is_mostly_left_behind(&self) -> bool {
        self.claims.len() > 2 * self.places.len() + limits::ENTRY_CLAIMS
    }

    /// Ranks the subjects that have at least half of the stems, the best match first.
    /// Returns the keys of the first claims of each subject whose rank is in `ranks`.
    fn search(&self, stems: &[String], is_seen: impl Fn(Option<&str>) -> bool, ranks: Range<usize>) -> Vec<Arc<str>> {
        let seen = |place: usize| self.claims[place].as_ref().filter(|claim| is_seen(claim.customer.as_deref()));
        // Each subject gets a bit for each stem that it has, and the length of its shortest claim.
        let mut matches = vec![(0_u32, usize::MAX); self.subjects.len()];
        for claim in (0..self.claims.len()).filter_map(seen) {
            matches[claim.subject].1 = matches[claim.subject].1.min(claim.length);
        }
        for (bit, stem) in stems.iter().enumerate() {
            let places = self.places_by_stem.get(&**stem).into_iter().flatten();
            places.filter_map(|place| seen(*place)).for_each(|claim| matches[claim.subject].0 |= 1 << bit);
        }
        let is_found =
            |(bits, length): &(u32, usize)| *length < usize::MAX && 2 * bits.count_ones() as usize >= stems.len();
        let found = matches.iter().zip(&self.subjects).enumerate().filter(|(_, (found, _))| is_found(found));
        let mut ranked: Vec<_> = found
            .map(|(subject, ((bits, length), name))| (Reverse(bits.count_ones()), *length, name, subject))
            .collect();
        if ranks.end < ranked.len() {
            ranked.select_nth_unstable(ranks.end);
            ranked.truncate(ranks.end);
        }
        ranked.sort_unstable();
        let wanted = ranked.into_iter().skip(ranks.start).map(|(.., subject)| subject);
        let rank_of: HashMap<usize, usize> = wanted.zip(0..).collect();
        let mut keys = vec![Vec::new(); rank_of.len()];
        for claim in (0..self.claims.len()).filter_map(seen) {
            rank_of.get(&claim.subject).into_iter().for_each(|rank| keys[*rank].push(claim.key.clone()));
        }
        keys.iter_mut().for_each(|keys| keys.sort_unstable());
        keys.into_iter().flat_map(|keys| keys.into_iter().take(limits::CARD_CLAIMS)).collect()
    }
}

impl Register {
    /// Searches the index, after it has taken in every change that any replica has acknowledged.
    pub(super) async fn find_subjects(
        &self,
        words: &str,
        scope: Scope<'_>,
        ranks: Range<usize>,
    ) -> Result<Vec<Arc<str>>> {
        // Searches take turns, so that a flood of them uses one core and leaves the others to checks.
        let mut known = self.subject_index.clone().lock_owned().await;
        let wanted = history::last_change(&mut self.db().await?).await?;
        if known.seq.is_none() || known.is_mostly_left_behind() {
            *known = SubjectIndex::default();
            let mut after = String::new();
            loop {
                let page = subjects::page_of_all(&mut self.db().await?, &after).await?;
                let Some(last) = page.last() else { break };
                after.clone_from(&last.key);
                page.into_iter().for_each(|claim| known.take_in(claim));
            }
            known.seq = Some(wanted);
        }
        while let Some(seq) = known.seq.filter(|seq| *seq < wanted) {
            let (last, changed) = subjects::changed_after(&mut self.db().await?, seq).await?;
            changed.into_iter().for_each(|claim| known.take_in(claim));
            known.seq = Some(last.unwrap_or(wanted));
        }
        let stems: Vec<String> = index::stems(words).into_iter().take(limits::SEARCH_WORDS).collect();
        let only_for = match scope {
            Scope::Everyone => None,
            Scope::Customer(customer) => Some(customer.cloned()),
        };
        let is_seen = move |customer: Option<&str>| {
            only_for.as_ref().is_none_or(|asking| customer.is_none() || customer == asking.as_deref())
        };
        blocking(move || known.search(&stems, is_seen, ranks)).await
    }
}
