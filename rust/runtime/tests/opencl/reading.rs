//! Sources whose text is hard to read without a preprocessor.

use gangway_runtime::{Queue, Reduction, Var};

use crate::support::*;

const INDEX: &str = "get_group_id(0) * get_local_size(0) + get_local_id(0)";
const KERNEL: &str = "__kernel void fill(__global int* out) { out[place()] = get_global_id(0); }\n";

/// The size is one that is cut into several launches, unless the kernel can tell.
fn assert_fills(queue: &Queue, source: &str, options: &str) {
    let (fill, mut out) = (kernel(source, "fill").build_options(options).unwrap(), vec![-1; 10_007]);
    let launched = queue.launch(&fill, range(&[10_007]), &[Var::of_mut(&mut out).into()]);
    launched.unwrap_or_else(|error| panic!("{source:?}: {error}"));
    assert_eq!(out.iter().zip(0..).filter(|&(&value, index)| value != index).count(), 0, "{source:?}");
}

#[test]
fn line_ends_do_not_hide_a_group_function() {
    let queue = queue!();
    let source = format!("// One.\n#define ONE \\\n 1\nsize_t place() {{ return {INDEX}; }}\n{KERNEL}");
    assert_fills(&queue, &source.replace('\n', "\r"), "");
    let spliced = INDEX.replace("get_", "ge\\ \r\nt_");
    assert_fills(&queue, &format!("size_t place() {{ return {spliced}; }}\r\n{KERNEL}"), "");
}

#[test]
fn conditions_and_macros_do_not_hide_a_group_function() {
    let queue = queue!();
    let helpers = [
        format!("size_t place() {{\n#ifdef A\nif (1) {{\n#else\nif (2) {{\n#endif\nreturn {INDEX}; }} return 0; }}\n"),
        format!("#ifndef A\nsize_t place()\n#else\nsize_t other()\n#endif\n{{ return {INDEX}; }}\n"),
        format!("#define END }}\nvoid other() {{ END size_t place() {{ return {INDEX}; END\n"),
        format!("size_t (place)() <% return {INDEX}; %>\n"),
    ];
    for helper in helpers {
        assert_fills(&queue, &format!("size_t place();\n{KERNEL}{helper}"), "");
    }
    let pasted = "#define ID(a, b) a##b(0)
        size_t place() { return ID(get_gr, oup_id) * ID(get_lo, cal_size) + ID(get_lo, cal_id); }";
    assert_fills(&queue, &format!("{pasted}{KERNEL}"), "");
    assert_fills(&queue, &format!("size_t NAME() {{ return {INDEX}; }}\n{KERNEL}"), "-DNAME=place");
}

#[test]
fn a_kernel_with_local_variables_takes_sections_and_reductions_wherever_it_stands() {
    let queue = queue!();
    let turn = |branch: &str| {
        format!(
            "__kernel void turn(__global int* a, __local int* sum) {{\n__local int tile[4]; int i = get_local_id(0);\n\
             tile[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE);\n{branch}\na[i] = tile[3 - i]; }}\n*sum += a[i];\n}}\n"
        )
    };
    let (plain, forked) = (turn("{"), turn("#ifdef A\nif (i < 0) {\n#else\nif (i < 4) {\n#endif"));
    let linked = format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{plain}#ifdef __cplusplus\n}}\n#endif\n");
    for source in [linked, forked, format!("// Old Mac.\n{plain}").replace('\n', "\r")] {
        let (mut data, mut sum) = ([1, 2, 3, 4, 5], [0]);
        queue.enter(&[Var::of(&data).copy_in()]).unwrap();
        let (section, total) = (Var::of_mut(&mut data).section(1, 4).unwrap(), Var::of_mut(&mut sum));
        let args = [section.into(), total.reduce(Reduction::Sum).into()];
        queue.launch(&kernel(&source, "turn"), range(&[4]).group(&[4]).unwrap(), &args).unwrap();
        queue.exit(&[Var::of_mut(&mut data).copy_out()]).unwrap();
        assert_eq!((data, sum), ([1, 5, 4, 3, 2], [14]), "{source}");
    }
}

#[test]
fn an_edit_in_the_wrong_place_is_an_error_and_not_a_wrong_result() {
    let queue = queue!();
    let body = "__local int tile[4]; tile[0] = 1; barrier(CLK_LOCAL_MEM_FENCE);";
    let early_end = format!(
        "#define OPEN {{\n#define END }}\n__kernel void sum(__local int* n) {{ {body} OPEN *n += 1; }} *n += tile[0]; END"
    );
    let mut sum = [0];
    let args = [Var::of_mut(&mut sum).reduce(Reduction::Sum).into()];
    match queue.launch(&kernel(&early_end, "sum"), range(&[4]).group(&[4]).unwrap(), &args) {
        Ok(()) => assert_eq!(sum, [8]),
        Err(error) => assert_mentions(&error, &["__local variables", "Var.local"]),
    }
}
