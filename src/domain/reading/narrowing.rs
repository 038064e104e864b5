//! Chooses among the claims that share a name.

use std::sync::Arc;

use super::names::Entry;
use super::words::Word;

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
    let mut beaten = fits.iter().copied().map(is_beaten);
    claims.retain(|_| beaten.next() == Some(false));
    claims.len() < fits.len()
}

/// Keeps those that pass, unless none does.
pub fn prefer(claims: &mut Vec<Arc<Entry>>, test: impl Fn(&Entry) -> bool) -> bool {
    let (before, any) = (claims.len(), claims.iter().any(|claim| test(claim)));
    claims.retain(|claim| !any || test(claim));
    claims.len() < before
}
