//! The OpenCL C of a reduction. Each group folds its accumulators into one partial result, and a second kernel
//! folds those into the caller's value.

use gangway_hal::{ElementType, Reduction};

use super::signature::Scalar;

/// The reduction on the parameter at `index`, which is number `slot` among the kernel's reductions.
pub(super) struct Fold {
    pub index: usize,
    pub slot: usize,
    pub operator: Reduction,
    pub scalar: Scalar,
    /// The build options let the compiler assume that there is no infinity.
    pub finite: bool,
}

impl Fold {
    pub fn identity(&self) -> String {
        let Scalar { name, element, signed } = self.scalar;
        let largest = u64::MAX >> (64 - 8 * element.bytes() + u64::from(signed));
        let infinity = match element {
            ElementType::Float if self.finite => "FLT_MAX",
            ElementType::Double if self.finite => "DBL_MAX",
            _ => "INFINITY",
        };
        let value = match self.operator {
            Reduction::Sum | Reduction::BitOr | Reduction::BitXor | Reduction::Or => "0".into(),
            Reduction::Product | Reduction::And => "1".into(),
            Reduction::BitAnd => "-1".into(),
            Reduction::Min if !element.is_integer() => infinity.into(),
            Reduction::Max if !element.is_integer() => format!("-{infinity}"),
            Reduction::Min => largest.to_string(),
            Reduction::Max if signed => format!("(-{largest} - 1)"),
            Reduction::Max => "0".into(),
        };
        format!("(({name}){value})")
    }

    pub fn combination(&self, a: &str, b: &str) -> String {
        // Signed overflow is undefined, and so is that of two `ushort`s, which are promoted to `int`.
        let wrapping = match self.scalar.element {
            ElementType::Float | ElementType::Double => "",
            ElementType::Long => "(ulong)",
            _ => "(uint)",
        };
        match self.operator {
            Reduction::Sum => format!("{wrapping}{a} + {wrapping}{b}"),
            Reduction::Product => format!("{wrapping}{a} * {wrapping}{b}"),
            Reduction::Min => format!("({b} < {a}) | ({a} != {a}) ? {b} : {a}"),
            Reduction::Max => format!("({b} > {a}) | ({a} != {a}) ? {b} : {a}"),
            Reduction::BitAnd => format!("{a} & {b}"),
            Reduction::BitOr => format!("{a} | {b}"),
            Reduction::BitXor => format!("{a} ^ {b}"),
            Reduction::And => format!("({a} != 0) & ({b} != 0)"),
            Reduction::Or => format!("({a} != 0) | ({b} != 0)"),
        }
    }

    /// Functions to combine two values, and to fold an array in 16 independent lanes, which a CPU vectorises.
    fn functions(&self) -> String {
        let (i, t, identity) = (self.index, self.scalar.name, self.identity());
        let each_lane = "for (int gangway_lane = 0; gangway_lane < 16; gangway_lane++)";
        let fold = |name: &str, space: &str| {
            format!(
                "{t} gangway_{name}_{i}({space} const {t}* gangway_values, size_t gangway_count) {{
    {t} gangway_lanes[16];
    {each_lane} gangway_lanes[gangway_lane] = {identity};
    size_t gangway_at = 0;
    for (; gangway_at + 16 <= gangway_count; gangway_at += 16)
        {each_lane} gangway_lanes[gangway_lane] =
            gangway_combine_{i}(gangway_lanes[gangway_lane], gangway_values[gangway_at + gangway_lane]);
    {t} gangway_total = {identity};
    for (; gangway_at < gangway_count; gangway_at++)
        gangway_total = gangway_combine_{i}(gangway_total, gangway_values[gangway_at]);
    if (gangway_count >= 16)
        {each_lane} gangway_total = gangway_combine_{i}(gangway_total, gangway_lanes[gangway_lane]);
    return gangway_total;
}}\n"
            )
        };
        let combination = self.combination("gangway_a", "gangway_b");
        let combine =
            format!("{t} gangway_combine_{i}({t} gangway_a, {t} gangway_b) {{ return ({t})({combination}); }}\n");
        combine + &fold("fold_local", "__local") + &fold("fold_global", "__global")
    }

    /// This reduction's part of the buffer of partial results, in which each has 8 bytes for every slot.
    fn partials(&self) -> String {
        format!("((__global {}*)(gangway_partials + {} * gangway_slots))", self.scalar.name, self.slot)
    }
}

fn each(folds: &[Fold], text: impl Fn(&Fold, usize, &str) -> String) -> String {
    folds.iter().map(|fold| text(fold, fold.index, fold.scalar.name)).collect()
}

/// Statements that leave the fold of each array `gangway_N` in its first element, for work-item 0 to read.
fn tree(folds: &[Fold], cpu: bool) -> String {
    if cpu {
        // One core runs the whole group, and would pay for a pass over all of it at each level: so one wide level.
        let root =
            each(folds, |_, i, _| format!("gangway_{i}[0] = gangway_fold_local_{i}(gangway_{i}, gangway_items); "));
        return format!("barrier(CLK_LOCAL_MEM_FENCE); if (gangway_item == 0) {{ {root}}} ");
    }
    let level = each(folds, |_, i, _| {
        let own = format!("gangway_{i}[gangway_item]");
        format!("{own} = gangway_combine_{i}({own}, gangway_{i}[gangway_item + gangway_kept]); ")
    });
    format!(
        "for (uint gangway_live = gangway_items; gangway_live > 1; gangway_live = (gangway_live + 1) / 2) {{ \
         const uint gangway_kept = (gangway_live + 1) / 2; barrier(CLK_LOCAL_MEM_FENCE); \
         if (gangway_item + gangway_kept < gangway_live) {{ {level}}} }} "
    )
}

/// The parameters that a kernel with reductions has after its own.
pub(super) const PARAMETERS: &str = "__global ulong* gangway_partials, ulong gangway_slots, ulong gangway_first_group";

/// Statements, on one line, that follow the user's body.
pub(super) fn epilogue(folds: &[Fold], cpu: bool) -> String {
    let stores = each(folds, |fold, i, _| format!("{}[gangway_group] = gangway_{i}[0]; ", fold.partials()));
    format!(
        "{}if (gangway_item == 0) {{ const size_t gangway_group = gangway_first_group + get_group_id(0) + \
         get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)); {stores}}} ",
        tree(folds, cpu)
    )
}

/// The functions that [`epilogue`] calls, and the kernel `name`, which folds the slots from `first` to `end`: as one group
/// into the results, and as several into a slot for each from `end` on. For each reduction it then takes the result's
/// buffer, its index there,
/// and one local element for each work-item.
pub(super) fn definitions(folds: &[Fold], cpu: bool, name: &str) -> String {
    let parameters = each(folds, |_, i, t| {
        format!(", __global {t}* gangway_result_{i}, ulong gangway_at_{i}, __local {t}* gangway_{i}")
    });
    let gather = each(folds, |fold, i, t| {
        let (partials, identity) = (fold.partials(), fold.identity());
        if cpu {
            return format!("    gangway_{i}[0] = gangway_fold_global_{i}({partials}, gangway_end);\n");
        }
        format!(
            "    {t} gangway_own_{i} = {identity};
    for (size_t gangway_at = gangway_start; gangway_at < gangway_end; gangway_at += gangway_step)
        gangway_own_{i} = gangway_combine_{i}(gangway_own_{i}, {partials}[gangway_at]);
    gangway_{i}[gangway_item] = gangway_own_{i};\n"
        )
    });
    let store = each(folds, |_, i, _| {
        format!(
            "gangway_result_{i}[gangway_at_{i}] = gangway_combine_{i}(gangway_result_{i}[gangway_at_{i}], gangway_{i}[0]); "
        )
    });
    let pass_on =
        each(folds, |fold, i, _| format!("{}[gangway_end + get_group_id(0)] = gangway_{i}[0]; ", fold.partials()));
    format!(
        "{}__kernel void {name}(__global ulong* gangway_partials, ulong gangway_slots, ulong gangway_first, \
         ulong gangway_end{parameters}) {{
    const size_t gangway_item = get_local_id(0), gangway_items = get_local_size(0);
    const size_t gangway_start = gangway_first + get_global_id(0), gangway_step = get_global_size(0);
{gather}    {}
    if (gangway_item == 0 && get_num_groups(0) == 1) {{ {store}}}
    if (gangway_item == 0 && get_num_groups(0) > 1) {{ {pass_on}}}
}}\n",
        each(folds, |fold, _, _| fold.functions()),
        if cpu { String::new() } else { tree(folds, cpu) },
    )
}
