//! Chooses among the claims that share a name.

use std::sync::Arc;

use super::names::Entry;
use super::words::Word;
use crate::limits;

/// Drops each claim that another fits better in every respect. Returns whether any was dropped.
///
/// So `from size 10 to size 8` keeps both sizes, and words that no claim has change nothing.
pub fn narrow(claims: &mut Vec<Arc<Entry>>, said: &[Word]) -> bool {
    let fit = |claim: &Arc<Entry>| {
        let places = claim.options.iter().filter_map(|option| said.binary_search(option).ok());
        let (bits, count) = places.fold((0_u128, 0), |(bits, count), place| (bits | 1 << (place % 128), count + 1));
        (bits, count == claim.options.len())
    };
    let fits: Vec<(u128, bool)> = claims.iter().map(fit).collect();
    let mut distinct = fits.clone();
    distinct.sort_unstable();
    distinct.dedup();
    // `Pro is £29 a seat` says all of "Pro", and so is not taken for "Pro, extra seat".
    let is_beaten = |(ours, is_whole): (u128, bool)| {
        distinct.iter().any(|(theirs, theirs_is_whole)| {
            theirs & ours == ours && *theirs != ours && (*theirs_is_whole || !is_whole)
        })
    };
    let mut kept: Vec<bool> = fits.iter().map(|fit| !is_beaten(*fit)).collect();
    // A customer's own price need not repeat the list's options. It is out only if it has one that the best do not.
    let listed = || claims.iter().enumerate().filter(|(_, claim)| !claim.is_for_one_customer);
    for (place, own) in claims.iter().enumerate().filter(|(_, claim)| claim.is_for_one_customer).take(limits::TIES) {
        let shared: Vec<&Word> =
            own.options.iter().filter(|option| listed().any(|(_, other)| other.options.contains(option))).collect();
        kept[place] |=
            listed().any(|(best, other)| kept[best] && shared.iter().all(|option| other.options.contains(option)));
    }
    let mut kept = kept.into_iter();
    claims.retain(|_| kept.next() == Some(true));
    claims.len() < fits.len()
}

/// Keeps those that pass, unless none does.
pub fn prefer(claims: &mut Vec<Arc<Entry>>, test: impl Fn(&Entry) -> bool) -> bool {
    let (before, any) = (claims.len(), claims.iter().any(|claim| test(claim)));
    claims.retain(|claim| !any || test(claim));
    claims.len() < before
}
