//! Joining what an output says of one test in several places.
//!
//! A runner may name a test in its progress, over its report and in a closing list, each time in
//! another way. Two names are of one test if the words of one end the other.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::account::{Account, Standing, hash};
use super::wording::pieces;

/// Only so many of a name's last words are compared.
const MAX_WORDS: usize = 48;

/// Hashes of the last word of a name, of the last two, and so on up to all.
fn endings(account: &Account) -> Vec<u64> {
    let words = account.test.iter().flat_map(|test| pieces(test).rev()).take(MAX_WORDS);
    let grow = |so_far: &mut u64, word| {
        *so_far = hash((*so_far, word));
        Some(*so_far)
    };
    words.scan(0, grow).collect()
}

/// One account for each failure, in order.
pub(super) fn join(accounts: Vec<Account>) -> Vec<Account> {
    let (named, reports): (Vec<_>, Vec<_>) =
        accounts.into_iter().partition(|account| account.standing == Standing::Named);
    let mut all = without_copies(reports);
    let mut index = Index::default();
    all.iter().enumerate().for_each(|(at, account)| index.add(at, &endings(account)));
    for name in named {
        let endings = endings(&name);
        let Some(at) = index.find(&endings) else {
            index.add(all.len(), &endings);
            all.push(name);
            continue;
        };
        let account = &mut all[at];
        if account.standing == Standing::Named
            && account.message.is_empty()
            && !name.message.is_empty()
        {
            let earlier = std::mem::replace(account, name);
            account.mentions.push(*earlier.lines.start());
            continue;
        }
        account.mentions.push(*name.lines.start());
        if account.standing == Standing::Tentative {
            account.standing = Standing::Reported;
        }
        if name.test.as_ref().map(String::len) > account.test.as_ref().map(String::len) {
            account.test = name.test;
        }
    }
    all.retain(|account| account.standing != Standing::Tentative);
    let parents = parents(&all);
    let is_parent = |account: &Account| {
        account.message.is_empty()
            && account.test.as_ref().is_some_and(|test| parents.contains(&hash(test.as_str())))
    };
    all.retain(|account| !is_parent(account));
    all.sort_by_key(|account| *account.lines.start());
    all
}

/// Hashes of the names under which other failed tests stand, as `Cart` is of `Cart/empty`.
fn parents(accounts: &[Account]) -> FxHashSet<u64> {
    let tests = accounts.iter().filter_map(|account| account.test.as_deref());
    tests.flat_map(|test| test.match_indices('/').map(|(at, _)| hash(&test[..at]))).collect()
}

/// Folds each report that was printed again, as in a closing summary or a retry, into the first.
fn without_copies(reports: Vec<Account>) -> Vec<Account> {
    let (mut kept, mut firsts) = (Vec::<Account>::new(), FxHashMap::default());
    for report in reports {
        let key = hash((&report.test, report.places.first(), report.wording.exact));
        match *firsts.entry(key).or_insert(kept.len()) {
            first if first < kept.len() => kept[first].copies.push(report.lines),
            _ => kept.push(report),
        }
    }
    kept
}

/// The accounts by their whole names, and by each ending of those.
#[derive(Default)]
struct Index {
    whole: FxHashMap<u64, VecDeque<usize>>,
    ending: FxHashMap<u64, VecDeque<usize>>,
}

impl Index {
    fn add(&mut self, at: usize, endings: &[u64]) {
        let Some((whole, shorter)) = endings.split_last() else { return };
        self.whole.entry(*whole).or_default().push_back(at);
        shorter.iter().for_each(|ending| self.ending.entry(*ending).or_default().push_back(at));
    }

    /// The account whose name fits best. Several that fit alike take turns, since lists keep order.
    fn find(&mut self, endings: &[u64]) -> Option<usize> {
        let name = endings.last()?;
        let queue = match self.ending.get_mut(name).filter(|_| !self.whole.contains_key(name)) {
            Some(longer) => longer,
            None => {
                let known = endings.iter().rev().find(|ending| self.whole.contains_key(ending))?;
                self.whole.get_mut(known)?
            }
        };
        queue.rotate_left(1);
        queue.back().copied()
    }
}
