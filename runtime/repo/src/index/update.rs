//! Bringing an index up to date.
//!
//! An index is two segments: a base, and a small one of what has changed since. An edit rewrites
//! only the second, until that has grown enough to be worth merging.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use squeeze_ruleset::RuleSet;

use super::document::Analyser;
use super::segment::{Builder, Content, Record, Segment};
use super::shelf::Shelf;
use crate::hash::hash;
use crate::tree::walk::Stamp;
use crate::tree::{MAX_FILE_SIZE, Reason, Tree, text};

const BASE: usize = 0;
const RECENT: usize = 1;
/// The segments are merged when more than one in this many records of the base is out of date.
const STALE_SHARE: usize = 16;
/// Each thread that parses holds a syntax tree and a table of terms.
const MAX_THREADS: usize = 8;

/// A segment, and a record in it.
pub type Slot = (usize, usize);

/// An index that is up to date.
pub struct Current {
    pub segments: [Segment; 2],
    /// The record of each file that was read, in no order.
    pub places: Vec<Slot>,
    /// The files that were not.
    pub skipped: Vec<(String, Reason)>,
    pub shelf: Shelf,
}

/// A file whose content is indexed already.
struct Known {
    place: Slot,
    stamp: Option<Stamp>,
    /// Whether the stamp is on record too.
    is_recorded: bool,
}

pub fn update(tree: &Tree, rules: &RuleSet) -> Result<Current> {
    let load = || {
        let shelf = Shelf::of(tree, rules);
        ([BASE, RECENT].map(|slot| shelf.load(slot).unwrap_or_default()), shelf)
    };
    let (listing, (mut segments, shelf)) = rayon::join(|| tree.list(), load);
    let listing = listing?;
    let (mut known, mut changed, mut skipped) = (Vec::new(), Vec::new(), listing.skipped);
    let catalogue = Catalogue::of(&segments);
    let found = listing.files.par_iter().map(|(path, stamp)| catalogue.find(tree, path, *stamp));
    for (found, file) in found.collect::<Vec<_>>().into_iter().zip(listing.files) {
        match found {
            Some(found) => known.push(found),
            None => changed.push(file),
        }
    }
    let (mut builder, unread) = analyse(tree, rules, &changed);
    let added = changed.len() - unread.len();
    skipped.extend(unread);

    let record = |file: &Known| &segments[file.place.0].records()[file.place.1];
    let is_fresh = |file: &&Known| file.place.0 == BASE && record(file).stamp == file.stamp;
    let (in_base, fresh) = (segments[BASE].records().len(), known.iter().filter(is_fresh).count());
    let stale = (in_base - fresh).max(known.len() - fresh + added);
    let slot = if stale * STALE_SHARE > in_base { BASE } else { RECENT };
    if slot == RECENT && added == 0 && known.iter().all(|file| file.is_recorded) {
        let places = known.iter().map(|file| file.place).collect();
        return Ok(Current { segments, places, skipped, shelf });
    }

    let mut places = Vec::new();
    for (source, segment) in segments.iter().enumerate() {
        let own = known.iter().filter(|file| file.place.0 == source);
        if source >= slot {
            builder.copy(segment, &Vec::from_iter(own.map(|file| (file.place.1, file.stamp))));
            continue;
        }
        for it in own {
            places.push(it.place);
            if !is_fresh(&it) {
                let (stamp, content) = (it.stamp, Content::Elsewhere);
                builder.add(Record { stamp, content, ..record(it).clone() }, &[]);
            }
        }
    }
    segments[slot..].fill_with(Segment::default);
    segments[slot] = builder.finish(shelf.recipe);
    shelf.remove(RECENT);
    shelf.save(slot, &segments[slot]);
    let records = segments[slot].records().iter().enumerate();
    let own = records.filter(|(_, record)| !matches!(record.content, Content::Elsewhere));
    places.extend(own.map(|(number, _)| (slot, number)));
    Ok(Current { segments, places, skipped, shelf })
}

/// The records of each segment, by path.
struct Catalogue<'s>([FxHashMap<&'s str, (usize, &'s Record)>; 2]);

impl<'s> Catalogue<'s> {
    fn of(segments: &'s [Segment; 2]) -> Self {
        Self(segments.each_ref().map(|segment| {
            segment
                .records()
                .iter()
                .enumerate()
                .map(|numbered| (numbered.1.path.as_str(), numbered))
                .collect()
        }))
    }

    /// Finds a file by its stamp or, failing that, by its content.
    fn find(&self, tree: &Tree, path: &str, stamp: Option<Stamp>) -> Option<Known> {
        let records =
            [BASE, RECENT].map(|slot| self.0[slot].get(path).map(|numbered| (slot, numbered)));
        let records =
            || records.iter().flatten().map(|&(slot, &(at, record))| ((slot, at), record));
        records().next()?;
        let stamped = records().find(|(_, record)| stamp.is_some() && record.stamp == stamp);
        let hash = match stamped {
            Some((_, record)) => record.hash,
            None => hash(&text::bytes(&tree.root().join(path), MAX_FILE_SIZE).ok()?),
        };
        let holds =
            |record: &Record| record.hash == hash && !matches!(record.content, Content::Elsewhere);
        let place = records().find(|&(_, record)| holds(record))?.0;
        Some(Known { place, stamp, is_recorded: stamp.is_none() || stamped.is_some() })
    }
}

/// Reads `files` into a new segment, and says which could not be read.
fn analyse(
    tree: &Tree,
    rules: &RuleSet,
    files: &[(String, Option<Stamp>)],
) -> (Builder, Vec<(String, Reason)>) {
    let (builder, next) = (Mutex::new(Builder::default()), AtomicUsize::new(0));
    let work = |_| {
        let (mut analyser, mut unread) = (Analyser::default(), Vec::new());
        while let Some((path, stamp)) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            let bytes = match text::bytes(&tree.root().join(path), MAX_FILE_SIZE) {
                Ok(bytes) => bytes,
                Err(reason) => {
                    unread.push((path.clone(), reason));
                    continue;
                }
            };
            let document = analyser.analyse(rules, path, &bytes);
            let (path, stamp, content) = (path.clone(), *stamp, document.content);
            let record = Record { path, hash: hash(&bytes), stamp, content };
            let mut builder = builder.lock().expect("no other thread has panicked");
            let number = builder.add(record, &document.syntax);
            for (list, keys) in document.keys.into_iter().enumerate() {
                keys.into_iter().for_each(|key| builder.post(list, key, number));
            }
        }
        unread
    };
    let unread = (0..MAX_THREADS.min(files.len())).into_par_iter().flat_map_iter(work).collect();
    (builder.into_inner().expect("no thread has panicked"), unread)
}
