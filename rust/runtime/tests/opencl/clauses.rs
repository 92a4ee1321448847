use gangway_runtime::{Arg, ElementType, ErrorKind, Reduction, Var};

use crate::support::*;

const PARAMETERS: &str = "__global const int* in, __global int* out, __local int* zeroed, __local int* own, \
    __local const int* cached, __local int* sum, __local uint* most, const int limit";

/// Reverses each group's inputs through `tile`, and uses every clause. It returns early after its barriers.
const BODY: &str = "{ TILE \
    const int item = get_local_id(0), last = get_local_size(0) - 1; \
    tile[item] += in[get_global_id(0)]; \
    if (item == last) own[0] += get_group_id(0); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const int value = tile[last - item]; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    *sum += value; \
    if (get_global_id(0) >= limit) return; \
    out[get_global_id(0)] = value + own[0] + own[1] + cached[item % 3] + zeroed[7]; \
    *most = (uint)-value; \
}";

fn assert_every_clause_works(source: &str) {
    let queue = queue!();
    let input: Vec<i32> = (0..24).collect();
    let (mut out, own, cached) = ([-1; 24], [100, 1000], [0, 10_000, 20_000, 30_000]);
    queue.enter(&[Var::of(&input).copy_in(), Var::of(&out).copy_in(), Var::of(&cached).copy_in()]).unwrap();
    let kernel = kernel(source, "mix");
    // The second round would see what the first left in local memory.
    for _ in 0..2 {
        let (mut sum, mut most) = ([1000], [7]);
        let args: [Arg<'_>; 8] = [
            Var::of(&input).section(3, 20).unwrap().into(),
            Var::of_mut(&mut out).section(1, 20).unwrap().into(),
            Var::of(&[9; 8]).as_private().into(),
            Var::of(&own).first_private().into(),
            Var::of(&cached).section(1, 3).unwrap().cache().into(),
            Var::of_mut(&mut sum).reduce(Reduction::Sum).into(),
            Var::of_mut(&mut most).reduce(Reduction::Max).into(),
            18.into(),
        ];
        queue.launch(&kernel, range(&[20]).group(&[5]).unwrap(), &args).unwrap();
        assert_eq!((sum, most), ([1000 + (3..23).sum::<i32>()], [-3]));
    }
    queue.exit(&[Var::of(&input).delete(), Var::of_mut(&mut out).copy_out(), Var::of(&cached).delete()]).unwrap();
    let mut expected = [-1; 24];
    for index in 0..18 {
        let (group, item) = (index / 5, index % 5);
        expected[1 + index] = input[3 + group * 5 + 4 - item] + 1100 + group as i32 + cached[1 + item % 3];
    }
    assert_eq!(out, expected);
}

const OWN_TILE: &str = "__local int tile[5]; tile[get_local_id(0)] = 0;";

#[test]
fn clauses_work_with_barriers_and_an_early_return() {
    assert_every_clause_works(&format!(
        "__kernel void mix({PARAMETERS}) {}",
        BODY.replace("TILE", "__local int* tile = zeroed;")
    ));
}

#[test]
fn clauses_work_in_a_kernel_that_declares_local_variables() {
    let body = BODY.replace("TILE", OWN_TILE).replace("return;", "LEAVE;");
    assert_every_clause_works(&format!(
        "#define LEAVE return\n__kernel void mix({PARAMETERS});\n// mix(int a) {{\n#if 0\n__kernel void mix(int a) {{}}\n\
         #else\n__kernel void\nmix({PARAMETERS})\n{body}\n#endif\nint after(int a) {{ return a; }}"
    ));
}

#[test]
fn clauses_work_in_such_a_kernel_when_a_macro_makes_it() {
    let (parameters, body) = (PARAMETERS.replace("const int* in", "const T* in"), BODY.replace("TILE", OWN_TILE));
    assert_every_clause_works(&format!(
        "#define MAKE(NAME, T) \\\n__kernel void NAME({parameters}) \\\n{body}\nMAKE(other, float)\nMAKE(mix, int)"
    ));
}

#[test]
fn a_definition_that_cannot_be_found_is_refused_only_where_it_needs_an_edit() {
    let queue = queue!();
    let source = "#define HEAD __kernel void hidden(__global int* a)
        HEAD { __local int tile[4]; int i = get_local_id(0); tile[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); a[i] = tile[3 - i]; }";
    let (hidden, mut data, four) = (kernel(source, "hidden"), [1, 2, 3, 4, 5], range(&[4]).group(&[4]).unwrap());
    queue.enter(&[Var::of(&data).copy_in()]).unwrap();
    let error = queue.launch(&hidden, four, &[Var::of_mut(&mut data).section(1, 4).unwrap().into()]).unwrap_err();
    assert_mentions(&error, &["hidden", "__local variables", "Var.local"]);
    queue.launch(&hidden, four, &[Var::of_mut(&mut data).into()]).unwrap();
    queue.exit(&[Var::of_mut(&mut data).copy_out()]).unwrap();
    assert_eq!(data, [4, 3, 2, 1, 5]);
}

#[test]
fn unsigned_accumulators_have_unsigned_identities_over_a_range_of_several_launches() {
    let queue = queue!();
    let source =
        "__kernel void ends(__local uchar* least, __local ushort* product, __local ulong* most, __local long* n) {
        size_t i = get_global_id(0);
        if (i == 1008) { *least = 200; *most = 1UL << 63; }
        if (i < 2) *product *= 65535u;
        *n += 1;
    }";
    let (mut least, mut product, mut most, mut count) = ([-1i8], [3i16], [5i64], [0i64]);
    let args = [
        Var::of_mut(&mut least).reduce(Reduction::Min).into(),
        Var::of_mut(&mut product).reduce(Reduction::Product).into(),
        Var::of_mut(&mut most).reduce(Reduction::Max).into(),
        Var::of_mut(&mut count).reduce(Reduction::Sum).into(),
    ];
    queue.launch(&kernel(source, "ends"), range(&[1009, 3]), &args).unwrap();
    assert_eq!((least[0] as u8, product[0], most[0], count[0]), (200, 3, i64::MIN, 3027));
}

#[test]
fn groups_shrink_until_their_accumulators_fit_beside_the_scratch() {
    let queue = queue!();
    let source = "__kernel void tight(__local char* scratch, __local long* n) { *n += 1; }";
    let (tight, mut count) = (kernel(source, "tight"), [0i64]);
    let mut launch = |spare: u64| {
        let scratch = Var::local(ElementType::Byte, queue.device().local_memory_bytes() - spare);
        queue.launch(&tight, range(&[512]), &[scratch.into(), Var::of_mut(&mut count).reduce(Reduction::Sum).into()])
    };
    launch(256).unwrap();
    assert_eq!(launch(4).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(count, [512]);
}

#[test]
fn short_macros_in_the_build_options_leave_generated_code_alone() {
    let queue = queue!();
    let names = ["a", "b", "d", "at", "count", "lane", "lanes", "total", "values"];
    let source = "__kernel void ones(__local int* sum) { *sum += count + 0 * get_global_id(0); }";
    let ones = kernel(source, "ones").build_options(&names.map(|name| format!("-D{name}=1")).join(" ")).unwrap();
    let mut sum = [0];
    queue.launch(&ones, range(&[300]), &[Var::of_mut(&mut sum).reduce(Reduction::Sum).into()]).unwrap();
    assert_eq!(sum, [300]);
}
