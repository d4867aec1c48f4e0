//! Where in a file the frames and citations of a query lead.

use std::ops::Range;

use super::file::Source;
use crate::query::location::Location;
use crate::query::parsed::Query;

/// How many lines on each side of a place belong to it.
const AROUND_PLACE: usize = 4;
/// The most of a query's places that count in one file.
const MAX_PLACES: usize = 64;
/// The worth that the first place gets, beside 1 for all that the ranking found.
const FIRST_WORTH: f32 = 0.12;
/// What each further place gets of the one before.
const NEXT_WORTH: f32 = 0.5;

impl Source<'_> {
    /// The query's places in this file: citations, then frames from the innermost. Without a path,
    /// those are the frames that lie in a definition of their name.
    pub(super) fn places<'q>(&self, query: &'q Query) -> Vec<&'q Location> {
        let is_here = |place: &&Location| match self.path {
            "" => self.owners.get(place.line.wrapping_sub(1)).is_some_and(|&owner| {
                Some(&self.definitions[owner].name) == place.function.as_ref()
            }),
            path => place.likeness(path) > 0,
        };
        let mut places: Vec<_> = query.locations.iter().filter(is_here).collect();
        places.sort_by_key(|place| place.depth);
        places.truncate(MAX_PLACES);
        places
    }

    /// Gives the lines at a place worth of their own, whatever the ranking thinks of them.
    /// `earlier` counts the places that come before it.
    pub fn raise(&self, values: &mut [f32], place: &Location, earlier: usize) {
        let lines = self.lines_at(place);
        let worth = FIRST_WORTH * NEXT_WORTH.powi(earlier as i32) / lines.len() as f32;
        values[lines].iter_mut().for_each(|value| *value += worth);
    }

    /// The definition that a place in this file means. A trace may be of another version, so its
    /// function counts before its line.
    pub fn definition_at(&self, place: &Location) -> Option<usize> {
        let line = place.line.saturating_sub(1);
        let distance = |&at: &usize| {
            let lines = &self.definitions[at].lines;
            line.abs_diff(line.clamp(lines.start, lines.end - 1))
        };
        let is_named = |&at: &usize| Some(&self.definitions[at].name) == place.function.as_ref();
        let named = (1..self.definitions.len()).filter(is_named).min_by_key(distance);
        named.or_else(|| self.owners.get(line).copied())
    }

    /// The lines around a place in this file, or if its function has moved, all of that.
    fn lines_at(&self, place: &Location) -> Range<usize> {
        let Some(definition) = self.definition_at(place) else { return 0..0 };
        let (lines, line) = (&self.definitions[definition].lines, place.line.saturating_sub(1));
        if !lines.contains(&line) {
            return lines.clone();
        }
        line.saturating_sub(AROUND_PLACE).max(lines.start)..lines.end.min(line + AROUND_PLACE + 1)
    }
}
