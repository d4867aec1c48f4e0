//! The features of an output, for those who fit the ranker.

use crate::linear::Features;
use crate::plan::SAMPLE;
use crate::rank::{features::Rows, novelty::Novelty, shares_alone};
use crate::read::{Page, Pages};
use crate::survey::Survey;
use crate::{Earlier, Engine, Error, Options};

/// The ranker's view of an output, for fitting weights.
pub struct FeatureTable {
    /// The line number of each row.
    pub lines: Vec<u64>,
    /// Per feature of [`Engine::feature_names`], its value in each row. All are below 64.
    pub columns: Vec<Vec<u8>>,
}

impl<'a> Engine<'a> {
    /// The name of every feature that the rules give the ranker.
    pub fn feature_names(&self) -> Vec<String> {
        Rows::feature_names(self.rules)
    }

    /// The features of the lines of `text` that a budget would choose from.
    pub fn features(&self, text: &[u8], options: &Options) -> Result<FeatureTable, Error> {
        let page = self.candidates(text, options)?;
        let rows = Rows::of(self.rules, &page);
        Ok(FeatureTable { lines: numbers(&rows), columns: rows.columns(&self.feature_names()) })
    }

    /// The numbers of those lines, and the features by which they are ranked against `earlier`.
    pub fn features_against(
        &self,
        text: &[u8],
        options: &Options,
        earlier: &Earlier,
    ) -> Result<(Vec<u64>, Features), Error> {
        let page = self.candidates(text, options)?;
        let rows = Rows::of(self.rules, &page);
        Ok((numbers(&rows), Novelty::of(&rows, earlier).features(&rows, &shares_alone(&rows))))
    }

    fn candidates(&self, text: &[u8], options: &Options) -> Result<Page<'a>, Error> {
        let plan = self.plan(options, &text[..text.len().min(SAMPLE)], text);
        Survey::take(&mut Pages::new(self.rules, &plan, text), 0, None)
    }
}

fn numbers(rows: &Rows<'_>) -> Vec<u64> {
    rows.rows.iter().map(|row| row.line.number).collect()
}
