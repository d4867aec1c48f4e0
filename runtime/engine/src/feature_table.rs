//! The features of an output, for those who fit the ranker.

use crate::plan::SAMPLE;
use crate::rank::{features::Rows, novelty};
use crate::read::Pages;
use crate::survey::Survey;
use crate::{Engine, Error, Options};

/// The ranker's view of an output, for fitting weights.
pub struct FeatureTable {
    /// The line number of each row.
    pub lines: Vec<u64>,
    /// Per feature of [`Engine::feature_names`], its value in each row. All are below 64.
    pub columns: Vec<Vec<u8>>,
    /// The same for how each row stands to [`Options::against`]; none without that.
    pub novelty: Vec<Vec<u8>>,
}

impl Engine<'_> {
    /// The name of every feature that the rules give the ranker.
    pub fn feature_names(&self) -> Vec<String> {
        Rows::feature_names(self.rules)
    }

    /// The features of the lines of `text` that a budget would choose from.
    pub fn features(&self, text: &[u8], options: &Options) -> Result<FeatureTable, Error> {
        let plan = self.plan(options, &text[..text.len().min(SAMPLE)], text);
        let page = Survey::take(&mut Pages::new(self.rules, &plan, text), 0, None)?;
        let rows = Rows::of(self.rules, &page);
        Ok(FeatureTable {
            lines: rows.rows.iter().map(|row| row.line.number).collect(),
            columns: self.feature_names().iter().map(|name| rows.column(name)).collect(),
            novelty: options
                .against
                .iter()
                .flat_map(|earlier| novelty::columns(&rows, earlier))
                .collect(),
        })
    }
}
