//! The operations of `Matrix`, which keeps its layout as words.

use gangway_runtime::Result;
use gangway_runtime::library::Layout;

use crate::operation;
use crate::values::size;

#[operation("Matrix.of")]
pub fn dense_layout(length: i64, rows: i64, columns: i64) -> Result<[i64; Layout::WORDS]> {
    Layout::dense(length as u64, size("the rows", rows)?, size("the columns", columns)?).map(Layout::words)
}

#[operation("Matrix.transposed")]
pub fn transposed_layout(layout: [i64; Layout::WORDS]) -> [i64; Layout::WORDS] {
    Layout::of_words(layout).transposed().words()
}

#[operation("Matrix.block")]
pub fn block_layout(
    layout: [i64; Layout::WORDS],
    row: i64,
    column: i64,
    rows: i64,
    columns: i64,
) -> Result<[i64; Layout::WORDS]> {
    let (row, column) = (size("the row", row)?, size("the column", column)?);
    Layout::of_words(layout)
        .block(row, column, size("the rows", rows)?, size("the columns", columns)?)
        .map(Layout::words)
}

#[operation("Matrix.batch")]
pub fn batch_layout(layout: [i64; Layout::WORDS], count: i64, step: i64) -> Result<[i64; Layout::WORDS]> {
    Layout::of_words(layout).batch(size("the count", count)?, size("the step", step)?).map(Layout::words)
}
