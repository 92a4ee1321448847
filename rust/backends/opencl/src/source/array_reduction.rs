//! The OpenCL C of a reduction into an array. Each group folds its work-items' accumulators, and combines them into the
//! result with atomics: partial results would take the array's size for every group.

use gangway_hal::Reduction;

use super::reduction::Fold;

/// What follows the parameter for the accumulators.
pub(super) fn parameters(Fold { index: i, .. }: &Fold) -> String {
    format!("ulong gangway_length_{i}, __global uchar* gangway_result_{i}, ulong gangway_offset_{i}")
}

pub(super) fn prologue(fold: &Fold) -> String {
    let (i, identity) = (fold.index, fold.identity());
    format!(
        "for (size_t gangway_at = 0; gangway_at < gangway_length_{i}; gangway_at++) \
         gangway_{i}[gangway_item * gangway_length_{i} + gangway_at] = {identity}; "
    )
}

/// Only the first group contributes an identity, which turns a caller's 5 into the 1 of `AND` and `OR`.
pub(super) fn epilogue(fold: &Fold) -> String {
    let (i, t, identity) = (fold.index, fold.scalar.name, fold.identity());
    format!(
        "barrier(CLK_LOCAL_MEM_FENCE); \
         for (size_t gangway_at = gangway_item; gangway_at < gangway_length_{i}; gangway_at += gangway_items) {{ \
         {t} gangway_total = gangway_{i}[gangway_at]; \
         for (size_t gangway_other = 1; gangway_other < gangway_items; gangway_other++) gangway_total = \
         gangway_combine_{i}(gangway_total, gangway_{i}[gangway_other * gangway_length_{i} + gangway_at]); \
         if (gangway_total != {identity} || (get_group_id(0) | get_group_id(1) | get_group_id(2)) == 0) \
         gangway_contribute_{i}(gangway_result_{i}, gangway_offset_{i} + gangway_at * sizeof({t}), gangway_total); }} "
    )
}

/// A number of less than four bytes is changed within its word, which is why buffers have whole words.
pub(super) fn definitions(fold: &Fold) -> String {
    let (i, t, element) = (fold.index, fold.scalar.name, fold.scalar.element);
    let (word, atomic, enable) = match element.bytes() {
        8 => ("ulong", "atom", "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"),
        _ => ("uint", "atomic", ""),
    };
    let update = if fold.operator == Reduction::Sum && element.is_integer() && element.bytes() >= 4 {
        format!("{atomic}_add(gangway_word, ({word})gangway_value);")
    } else {
        format!(
            "const uint gangway_lane = gangway_byte % sizeof({word}) / sizeof({t});
    union {{ {word} gangway_bits; {t} gangway_lanes[sizeof({word}) / sizeof({t})]; }} gangway_new;
    {word} gangway_old, gangway_found = {atomic}_add(gangway_word, 0);
    do {{
        gangway_new.gangway_bits = gangway_old = gangway_found;
        gangway_new.gangway_lanes[gangway_lane] = gangway_combine_{i}(gangway_new.gangway_lanes[gangway_lane], gangway_value);
        if (gangway_new.gangway_bits == gangway_old) return;
        gangway_found = {atomic}_cmpxchg(gangway_word, gangway_old, gangway_new.gangway_bits);
    }} while (gangway_found != gangway_old);"
        )
    };
    format!(
        "{enable}{t} gangway_combine_{i}({t} gangway_a, {t} gangway_b) {{ return ({t})({}); }}
void gangway_contribute_{i}(__global uchar* gangway_buffer, ulong gangway_byte, {t} gangway_value) {{
    volatile __global {word}* gangway_word = (volatile __global {word}*)gangway_buffer + gangway_byte / sizeof({word});
    {update}
}}\n",
        fold.combination("gangway_a", "gangway_b")
    )
}
