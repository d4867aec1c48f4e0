//! Which failures have one cause. `docs/shrinking.md` states the rules for users.

use rustc_hash::{FxHashMap, FxHashSet};

use super::account::{Account, hash};

/// A message that tests give at this many places has one cause, however little it says.
const MANY_PLACES: usize = 3;
/// At fewer, it takes a message of this many words, and places in tests.
const TELLING_WORDS: usize = 7;
/// Where this many failures at one place, and four in five, have the very same message, the rest
/// differ by more than a test's parameters. So many wordings of one finding are one cause.
const CROWD: usize = 5;

/// The failures of each cause. Causes and their failures keep the order of `accounts`.
pub(super) fn group(accounts: Vec<Account>) -> Vec<Vec<Account>> {
    let mut keys: Vec<u64> = accounts.iter().map(site_key).collect();
    set_odd_ones_apart(&accounts, &mut keys);
    join_sites(&accounts, &mut keys);
    join_crowds_of_findings(&accounts, &mut keys);
    let (mut groups, mut indices) = (Vec::<Vec<Account>>::new(), FxHashMap::default());
    for (account, key) in accounts.into_iter().zip(keys) {
        match *indices.entry(key).or_insert(groups.len()) {
            at if at < groups.len() => groups[at].push(account),
            _ => groups.push(vec![account]),
        }
    }
    groups
}

/// Equal for findings of one check or wording, and for tests that fail alike at one place.
fn site_key(account: &Account) -> u64 {
    match (&account.test, &account.code, account.site()) {
        (None, Some(code), _) => hash((0, code)),
        (None, None, _) => hash((1, account.wording.numberless)),
        (Some(_), _, Some(site)) => hash((2, site, account.wording.loose)),
        // Nothing says why it failed, so nothing says that it shares a cause.
        (Some(_), _, None) if account.message.is_empty() => {
            hash((4, &account.test, &account.lines))
        }
        (Some(_), _, None) => hash((3, account.wording.exact)),
    }
}

/// Joins findings that differ only in the names that they quote, if they come in a crowd.
fn join_crowds_of_findings(accounts: &[Account], keys: &mut [u64]) {
    let is_finding = |account: &Account| account.test.is_none() && account.code.is_none();
    let mut wordings = FxHashMap::<u64, FxHashSet<u64>>::default();
    for (account, &key) in accounts.iter().zip(&*keys).filter(|(account, _)| is_finding(account)) {
        wordings.entry(account.wording.loose).or_default().insert(key);
    }
    for (account, key) in accounts.iter().zip(keys).filter(|(account, _)| is_finding(account)) {
        if wordings[&account.wording.loose].len() >= CROWD {
            *key = hash((5, account.wording.loose));
        }
    }
}

fn set_odd_ones_apart(accounts: &[Account], keys: &mut [u64]) {
    let (mut sizes, mut counts) = (FxHashMap::<u64, usize>::default(), FxHashMap::default());
    for (account, &key) in accounts.iter().zip(&*keys) {
        *sizes.entry(key).or_default() += 1;
        *counts.entry((key, account.wording.exact)).or_insert(0_usize) += 1;
    }
    for (account, key) in accounts.iter().zip(keys).filter(|(account, _)| account.test.is_some()) {
        let count = counts[&(*key, account.wording.exact)];
        if count >= CROWD && count * 5 >= sizes[key] * 4 {
            *key = hash((*key, account.wording.exact));
        }
    }
}

/// Joins the places at which tests meet one message, unless the project's own code raised it there.
fn join_sites(accounts: &[Account], keys: &mut [u64]) {
    let mut firsts = FxHashMap::<u64, &Account>::default();
    let mut mixed = FxHashSet::default();
    for (account, &key) in accounts.iter().zip(&*keys) {
        if firsts.entry(key).or_insert(account).wording.exact != account.wording.exact {
            mixed.insert(key);
        }
    }
    firsts.retain(|key, first| {
        let was_raised = !first.is_in_test && first.places.len() > 1;
        first.test.is_some() && !first.message.is_empty() && !was_raised && !mixed.contains(key)
    });
    let mut sites = FxHashMap::<u64, usize>::default();
    firsts.values().for_each(|first| *sites.entry(first.wording.exact).or_default() += 1);
    for key in keys {
        let Some(first) = firsts.get(key) else { continue };
        let is_telling = first.is_in_test && first.wording.words >= TELLING_WORDS;
        if is_telling || sites[&first.wording.exact] >= MANY_PLACES {
            *key = hash((3, first.wording.exact));
        }
    }
}
