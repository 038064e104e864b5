//! A list of claims that is sorted by key and kept in short runs, so that adding one to half a million moves few.

use std::sync::Arc;

use super::IndexedClaim;

const RUN: usize = 1024;

/// No run is empty. Copies of the list share its runs.
#[derive(Clone, Default)]
pub struct ByKey(Vec<Arc<Vec<Arc<IndexedClaim>>>>);

impl ByKey {
    pub fn of(entry: Arc<IndexedClaim>) -> Self {
        Self(vec![Arc::new(vec![entry])])
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|run| run.len()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<IndexedClaim>> {
        self.0.iter().flat_map(|run| run.iter())
    }

    fn run_for(&self, entry: &IndexedClaim) -> usize {
        self.0.partition_point(|run| run[0].key <= entry.key).saturating_sub(1)
    }

    pub fn insert(&mut self, entry: Arc<IndexedClaim>) {
        let place = self.run_for(&entry);
        let Some(run) = self.0.get_mut(place).map(Arc::make_mut) else { return self.0.push(Arc::new(vec![entry])) };
        run.insert(run.partition_point(|other| other.key < entry.key), entry);
        if run.len() == RUN {
            let later = run.split_off(RUN / 2);
            self.0.insert(place + 1, Arc::new(later));
        }
    }

    pub fn remove(&mut self, entry: &IndexedClaim) {
        let place = self.run_for(entry);
        let Some(run) = self.0.get_mut(place).map(Arc::make_mut) else { return };
        if let Ok(found) = run.binary_search_by(|other| other.key.cmp(&entry.key)) {
            run.remove(found);
        }
        if run.is_empty() {
            self.0.remove(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::claim::Claim;
    use crate::claim::value::Value;

    #[test]
    fn it_stays_in_order_as_runs_split_and_empty() {
        let entry = |key: &str| {
            let value = Value::number(1.into(), None).unwrap();
            IndexedClaim::of(&Claim::new(key.parse().unwrap(), "x".parse().unwrap(), value, "1d".parse().unwrap()))
        };
        let (mut list, mut keys, mut random) = (ByKey::default(), BTreeSet::new(), fastrand::Rng::with_seed(1));
        for key in std::iter::repeat_with(|| format!("k{}", random.u16(..9000))).take(5000) {
            if keys.insert(key.clone()) {
                list.insert(Arc::new(entry(&key)));
            }
        }
        keys.extract_if(.., |key| key.as_str() < "k5").for_each(|key| list.remove(&entry(&key)));
        assert!(list.iter().map(|entry| &*entry.key).eq(keys.iter().map(String::as_str)));
    }
}
