//! Results for a terminal.

use comfy_table::presets::NOTHING;

use super::tables::tables;
use crate::results::SuiteResult;

/// A suite's name and tables.
pub fn text(suite: &SuiteResult) -> String {
    let mut text = format!("{}\n\n", suite.name);
    for table in tables(suite) {
        let mut aligned = comfy_table::Table::new();
        aligned.load_style(NOTHING).set_header(table.header).add_rows(table.rows);
        text += &aligned.trim_fmt();
        text += "\n\n";
    }
    text
}
