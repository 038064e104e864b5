//! The RFC 6962 Merkle tree over the ledger. `tlog_tiles` hashes and proves, and this module adds how it is stored.

use std::cell::RefCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use tlog_tiles::tlog::{self, HashReader};

pub use tlog_tiles::tlog::Hash;

/// The store keeps one root for each full 256 of a level, so any subtree is at most 256 stored hashes.
pub const FAN_OUT_BITS: u32 = 8;
pub const FAN_OUT: u64 = 1 << FAN_OUT_BITS;

pub fn leaf_hash(entry: &str) -> Hash {
    tlog::record_hash(entry.as_bytes())
}

pub fn to_base64(hash: &Hash) -> String {
    BASE64_STANDARD.encode(hash.0)
}

pub fn from_base64(text: &str) -> Option<Hash> {
    BASE64_STANDARD.decode(text).ok()?.try_into().ok().map(Hash)
}

pub fn from_hex(text: &str) -> Option<Hash> {
    hex::decode(text).ok()?.try_into().ok().map(Hash)
}

/// The root of a tree that is given leaf by leaf, in memory that grows with the logarithm of its size.
#[derive(Debug, Default)]
pub struct MerkleFrontier {
    size: u64,
    /// These are the roots of the tree's complete subtrees, the largest first.
    peaks: Vec<Hash>,
}

impl MerkleFrontier {
    pub fn root_of(leaves: impl IntoIterator<Item = Hash>) -> Hash {
        let mut tree = Self::default();
        for leaf in leaves {
            tree.push(leaf);
        }
        tree.root()
    }

    /// Resumes a tree of this size. `peaks` has the root of each run that is needed to compute the tree's root.
    pub fn resume(size: u64, peaks: Vec<Hash>) -> Self {
        Self { size, peaks }
    }

    /// Returns the stored nodes that this leaf completes.
    pub fn push(&mut self, mut hash: Hash) -> Vec<(TreeNode, Hash)> {
        self.size += 1;
        let mut completed = Vec::new();
        for height in 1..=self.size.trailing_zeros() {
            hash = self.peaks.pop().map_or(hash, |left| tlog::node_hash(left, hash));
            if height.is_multiple_of(FAN_OUT_BITS) {
                completed.push((TreeNode { level: height / FAN_OUT_BITS, position: (self.size >> height) - 1 }, hash));
            }
        }
        self.peaks.push(hash);
        completed
    }

    pub fn root(&self) -> Hash {
        let folded = self.peaks.iter().rev().copied().reduce(|right, left| tlog::node_hash(left, right));
        folded.unwrap_or_else(|| Hash(Sha256::digest([]).into()))
    }
}

/// A stored hash. Level 0 is the leaves; a node of level `n` covers 256 of level `n − 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeNode {
    pub level: u32,
    pub position: u64,
}

/// Neighbouring stored hashes that together make one complete subtree.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub first: TreeNode,
    pub count: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum TreeQuery {
    Root { size: u64 },
    Inclusion { size: u64, seq: u64 },
    Consistency { old: u64, new: u64 },
}

/// Hands out given subtree roots, and notes which were asked for.
struct Subtrees<'a> {
    roots: &'a [Hash],
    asked: RefCell<Vec<u64>>,
}

impl HashReader for Subtrees<'_> {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<Hash>, tlog::Error> {
        self.asked.borrow_mut().extend(indexes);
        if self.roots.len() == indexes.len() { Ok(self.roots.to_vec()) } else { Err(tlog::Error::IndexesNotInTree) }
    }
}

impl TreeQuery {
    fn ask(self, subtrees: &Subtrees) -> Option<Vec<Hash>> {
        match self {
            Self::Root { size } => tlog::tree_hash(size, subtrees).map(|root| vec![root]).ok(),
            Self::Inclusion { size, seq } => tlog::prove_record(size, seq.checked_sub(1)?, subtrees).ok(),
            Self::Consistency { old: 0, .. } => Some(Vec::new()),
            Self::Consistency { old, new } => tlog::prove_tree(new, old, subtrees).ok(),
        }
    }

    /// Returns the stored hashes that the answer needs. `tlog_tiles` reads synchronously, so a dry run finds them.
    pub fn needs(self) -> Vec<Run> {
        let probe = Subtrees { roots: &[], asked: RefCell::default() };
        self.ask(&probe);
        let run = |index| {
            let (height, position) = tlog::split_stored_hash_index(index);
            let (level, above) = (u32::from(height) / FAN_OUT_BITS, u32::from(height) % FAN_OUT_BITS);
            Run { first: TreeNode { level, position: position << above }, count: 1 << above }
        };
        probe.asked.into_inner().into_iter().map(run).collect()
    }

    /// Computes the root or the proof. `roots` has the root of each run that `needs` returned, in order.
    pub fn answer(self, roots: &[Hash]) -> Option<Vec<Hash>> {
        self.ask(&Subtrees { roots, asked: RefCell::default() })
    }
}

pub fn includes(proof: Vec<Hash>, size: u64, root: Hash, seq: u64, leaf: Hash) -> bool {
    (1..=size).contains(&seq)
        && size <= i64::MAX as u64
        && tlog::check_record(&proof, size, root, seq - 1, leaf).is_ok()
}
