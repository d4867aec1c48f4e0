//! How a line stands to an earlier run of the same job.

use super::features::Rows;
use crate::against::Earlier;

pub(crate) fn columns(rows: &Rows<'_>, earlier: &Earlier) -> Vec<Vec<u8>> {
    let each = |of: &dyn Fn(&super::features::Row<'_>) -> u8| rows.rows.iter().map(of).collect();
    vec![
        each(&|row| u8::from(!earlier.has_line(row.line.template, row.text))),
        each(&|row| u8::from(!earlier.has_template(row.line.template))),
        each(&|row| (earlier.share_of_new_words(row.text) * 20.0) as u8),
    ]
}
