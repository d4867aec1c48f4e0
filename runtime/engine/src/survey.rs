//! Keeping a bounded set of candidate lines from an output of any size.

use std::io::Read;

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_ruleset::Class;

use crate::Error;
use crate::against::Earlier;
use crate::plan::Plan;
use crate::query::output::{Answer, Finder, Question};
use crate::read::{Line, Page, Pages};

/// The lines that survive a thinning under a small budget.
const MIN_CAPACITY: usize = 24 << 10;
/// Lines are thinned out in chunks, so that what stays can still be read.
const CHUNK: usize = 16;
/// The chunks at the start and at the end always stay.
const HEAD_CHUNKS: usize = 4;
const TAIL_CHUNKS: usize = 128;

/// A line whose template an earlier run lacks has this many times the interest.
const NEW: u32 = 32;

/// Of the lines that have the same clues to a query, this many from each end outlast all others.
const MATCHES_KEPT: usize = 64;
/// The interest of such a line for each unit that its clues count.
const MATCH: f32 = (1 << 20) as f32;

/// The lines of an output that a budget may yet show, and stubs for the others.
pub(crate) struct Survey<'a, 'r> {
    finder: Option<Finder<'a>>,
    plan: &'a Plan,
    capacity: usize,
    page: Page<'r>,
}

impl<'a, 'r> Survey<'a, 'r> {
    /// Reads every page, and keeps more lines than `budget` tokens can pay for.
    pub fn take(
        pages: &mut Pages<'a, 'r, impl Read + Send>,
        budget: usize,
        question: Option<&'a Question<'a>>,
    ) -> Result<Page<'r>, Error> {
        let capacity = MIN_CAPACITY.max(budget.saturating_mul(2));
        let mut survey = Self {
            finder: question.map(Finder::new),
            plan: pages.plan(),
            capacity,
            page: Page::default(),
        };
        pages.for_each(|page| {
            survey.page.append(page);
            if survey.page.lines.len() / 2 > capacity {
                survey.thin();
            }
            Ok(())
        })?;
        if survey.page.lines.len() > capacity {
            survey.thin();
        }
        Ok(survey.page)
    }

    fn thin(&mut self) {
        // A chunk is whole lines or pieces of one line, so that its stub has one kind of marker.
        let alike = |a: &Line<'_>, b: &Line<'_>| {
            a.is_stub == b.is_stub && (a.number == b.number || (a.is_whole() && b.is_whole()))
        };
        let chunks: Vec<&[Line<'r>]> =
            self.page.lines.chunk_by(alike).flat_map(|run| run.chunks(CHUNK)).collect();
        let mut matches = Vec::new();
        if let Some(finder) = &mut self.finder {
            matches = with_clues(finder, &self.page, &chunks);
            let selected = Answer::by_values(finder, &self.page, self.plan);
            matches.extend(selected.iter().flat_map(|lines| chunks_with(lines, &chunks)));
        }
        let interests = interests(&chunks, &matches, self.plan.against.as_deref());
        let mut order: Vec<usize> = (0..chunks.len()).collect();
        order.sort_unstable_by_key(|&at| std::cmp::Reverse((interests[at], at)));
        let (mut keep, mut kept) = (vec![false; chunks.len()], 0);
        for at in order.into_iter().take_while(|&at| interests[at] > 0) {
            keep[at] = kept < self.capacity;
            kept += chunks[at].len();
        }
        for (keep, chunk) in keep.iter_mut().zip(&chunks) {
            *keep |= chunk.iter().any(Line::is_fixed);
        }
        let mut stays: Vec<bool> = chunks
            .iter()
            .zip(keep)
            .flat_map(|(chunk, keep)| std::iter::repeat_n(keep, chunk.len()))
            .collect();
        // Lines that are yet to come may stand under the last one, or under its headers.
        if let Some(last) = self.page.index_of(self.page.last_number()) {
            stays[last] = true;
        }
        self.page.add_headers(&mut stays);
        // Lines and their text move down in place, so that the page's memory serves again.
        let (Page { text, lines }, mut len, mut end) = (&mut self.page, 0, 0);
        for (at, stays) in stays.into_iter().enumerate() {
            if stays {
                let own = lines[at].text.clone();
                lines[len] = lines[at].moved_to(end..end + own.len());
                text.copy_within(own.clone(), end);
                (len, end) = (len + 1, end + own.len());
            } else {
                len = add_stub(lines, len, at);
            }
        }
        text.truncate(end);
        lines.truncate(len);
    }
}

/// Adds a stub for the line at `at` to the first `len` lines, or lets the last of them stand for it
/// too. It gives how many they then are.
fn add_stub(lines: &mut [Line<'_>], len: usize, at: usize) -> usize {
    let (before, rest) = lines.split_at_mut(at);
    let (kept, line) = (&mut before[..len], &rest[0]);
    let class = line.class.filter(|class| matches!(class, Class::Error | Class::Verdict));
    let joins = |last: &&mut Line<'_>| {
        last.is_stub && (last.number == line.number || (last.is_whole() && line.is_whole()))
    };
    let Some(stub) = kept.last_mut().filter(joins) else {
        lines[len] = Line {
            number: line.number,
            raw: line.raw.clone(),
            starts: line.starts,
            ends: line.ends,
            blank: line.blank,
            dropped: line.dropped,
            class,
            is_stub: true,
            ..Line::default()
        };
        return len + 1;
    };
    merge(stub, line, class);
    // The pieces of a line may have added up to all of it.
    match kept {
        [.., before, last] if before.is_stub && before.is_whole() && last.is_whole() => {
            merge(before, last, last.class);
            len - 1
        }
        _ => len,
    }
}

fn merge<'r>(stub: &mut Line<'r>, next: &Line<'r>, class: Option<Class>) {
    (stub.number, stub.raw.end, stub.ends) = (next.number, next.raw.end, next.ends);
    stub.class = stub.class.or(class);
    stub.dropped = match (stub.dropped, next.dropped) {
        (same, other) if same == other || next.blank => same,
        (Some(_), Some(_)) => Some(crate::render::MIXED_NOISE),
        _ => None,
    };
    stub.blank &= next.blank;
}

/// The chunks that have `selected` lines, with an interest above any other's, the first the most.
fn chunks_with(selected: &[bool], chunks: &[&[Line<'_>]]) -> Vec<(usize, u32)> {
    let mut rest = selected;
    let has_any = chunks.iter().map(|chunk| {
        let own;
        (own, rest) = rest.split_at(chunk.len());
        own.contains(&true)
    });
    let found = has_any.enumerate().filter(|(_, has_any)| *has_any);
    found.map(|(at, _)| (at, u32::MAX - 1 - at as u32)).collect()
}

/// The chunks that have a query's clues, noise or not, each with its interest for that.
fn with_clues(
    finder: &mut Finder<'_>,
    page: &Page<'_>,
    chunks: &[&[Line<'_>]],
) -> Vec<(usize, u32)> {
    let mut alike = FxHashMap::<Vec<(usize, u32)>, Vec<(usize, u32)>>::default();
    for (at, chunk) in chunks.iter().enumerate() {
        for line in chunk.iter().filter(|candidate| !candidate.is_stub && !candidate.repeats) {
            let hits = finder.hits(page.text_of(line), line.class, line.signals);
            if !hits.is_empty() {
                let clues = hits.iter().map(|hit| (hit.0, hit.1.to_bits())).collect();
                alike.entry(clues).or_default().push((at, (MATCH * finder.weight(&hits)) as u32));
            }
        }
    }
    for places in alike.values_mut().filter(|same| same.len() > 2 * MATCHES_KEPT) {
        places.drain(MATCHES_KEPT..places.len() - MATCHES_KEPT);
    }
    alike.into_values().flatten().collect()
}

/// How likely each chunk is to be shown; 0 if it never will be.
fn interests(
    chunks: &[&[Line<'_>]],
    matches: &[(usize, u32)],
    against: Option<&Earlier>,
) -> Vec<u32> {
    let mut seen = FxHashMap::<u64, u32>::default();
    let (mut causes, mut novelty) = (FxHashSet::default(), 0);
    let mut interest_of = |line: &Line<'_>| {
        if line.is_stub || line.dropped.is_some() {
            return 0;
        }
        let count = seen.entry(line.template).and_modify(|count| *count += 1).or_insert(1);
        let weight = match line.class {
            Some(Class::Error | Class::Verdict) => 4096,
            Some(Class::Failure | Class::Summary) => 1024,
            Some(Class::Frame | Class::Warning | Class::Step) => 512,
            _ => 256,
        };
        // Names set equal failures apart, so it takes their cause to tell the odd one.
        if let Some(cause) = line.cause.filter(|cause| cause.opens) {
            novelty = u32::from(causes.insert((true, cause.exact)))
                + u32::from(causes.insert((false, cause.loose)));
        }
        let bonus = if line.cause.is_some_and(|cause| cause.tells) { novelty * weight } else { 0 };
        let is_new = against.is_some_and(|earlier| !earlier.has_template(line.template));
        (1 + bonus + weight / (*count).min(64).pow(2)) * if is_new { NEW } else { 1 }
    };
    let mut own: Vec<u32> =
        chunks.iter().map(|chunk| chunk.iter().map(&mut interest_of).max().unwrap_or(0)).collect();
    matches.iter().for_each(|&(at, interest)| own[at] = own[at].max(interest));
    let with_neighbours = |at: usize| {
        let is_edge = at < HEAD_CHUNKS || at + TAIL_CHUNKS >= own.len();
        match own[at] {
            0 => 0,
            _ if is_edge => u32::MAX,
            interest => interest.max(own[at - 1].max(own[at + 1]) / 4),
        }
    };
    (0..own.len()).map(with_neighbours).collect()
}
