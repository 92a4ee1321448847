//! Looks rows up in a table.

kernels!(bodies::gather);

#[gangway_kernel::portable]
pub mod bodies {
    use std::sync::atomic::Ordering::Relaxed;

    use gangway_kernel::{AtomicF32, Index};

    /// `steps` are from row to row, from column to column, and through the batch.
    fn place(steps: [i64; 4], row: usize, at: Index) -> usize {
        row * steps[0] as usize + at.x() * steps[1] as usize + at.z() * steps[2] as usize
    }

    #[kernel]
    #[allow(clippy::too_many_arguments, reason = "a kernel takes no structs")]
    pub fn gather(
        at: Index,
        table: &[f32],
        table_steps: [i64; 4],
        height: i64,
        rows: &[i32],
        rows_step: usize,
        target: &[AtomicF32],
        steps: [i64; 4],
    ) {
        let row = i64::from(rows[at.z() * rows_step + at.y()]);
        assert!((0..height).contains(&row), "a number in `rows` is no row of the table");
        target[place(steps, at.y(), at)].store(table[place(table_steps, row as usize, at)], Relaxed);
    }
}
