//! Input that would make a driver end the process.

use gangway_runtime::{ErrorKind, Queue, Range, Result, Var};

use crate::support::*;

fn run(queue: &Queue, source: &str, options: &str, range: Range) -> Result<Vec<i32>> {
    let mut out = vec![0; 1024];
    queue.launch(&kernel(source, "k").build_options(options)?, range, &[Var::of_mut(&mut out).into()])?;
    Ok(out)
}

/// The barrier makes a CPU driver keep an array for each work-item of a group.
fn with_private_array(length: &str) -> String {
    format!(
        "__kernel void k(__global int* out) {{
            int i = get_global_id(0), own[{length}];
            for (int at = 0; at < {length}; at++) own[at] = at + i;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = own[out[i] + 7];
        }}"
    )
}

#[test]
fn large_private_arrays_run_or_are_refused() {
    let queue = queue!();
    let (expected, all): (Vec<i32>, _) = ((7..1031).collect(), range(&[1024]));
    assert_eq!(run(&queue, &with_private_array("8192"), "", all).unwrap(), expected);
    assert_eq!(run(&queue, &with_private_array("8192"), "", all.group(&[512]).unwrap()).unwrap(), expected);
    assert_eq!(run(&queue, &with_private_array("sizeof(int[2048])"), "", all).unwrap(), expected);
    let large = with_private_array("(N * 2)");
    assert_eq!(run(&queue, &large, "-DN=(1<<18)", range(&[512])).unwrap()[..512], expected[..512]);
    assert_mentions(&run(&queue, &large, "-DN=(1<<18)", all.group(&[512]).unwrap()).unwrap_err(), &["private arrays"]);
    assert_mentions(&run(&queue, &large, "-D N=100000000", all).unwrap_err(), &["private arrays", "800000000"]);
}

#[test]
fn options_that_lack_their_value_are_refused() {
    let queue = queue!();
    for options in ["-I", "-D", "-DA=1 -I ", "-I . -D\n", "-DA=\"b"] {
        let error = run(&queue, "__kernel void k(__global int* out) {}", options, range(&[1])).unwrap_err();
        assert_mentions(&error, &["build options", options.trim()]);
    }
}

#[test]
fn the_longest_options_work() {
    let queue = queue!();
    let many: String = (0..4000).map(|n| format!("-D M{n}={n} ")).collect();
    let options = format!("{many} -DLONG={}", "x".repeat(5000));
    assert_eq!(
        run(&queue, "__kernel void k(__global int* out) { *out = M3999; }", &options, range(&[1])).unwrap()[0],
        3999
    );
}

#[test]
fn recursion_is_refused_unless_the_compiler_never_sees_it() {
    let queue = queue!();
    let run = |helpers: &str, options| {
        let source = format!("{helpers}\n__kernel void k(__global int* out) {{ *out = f(*out + 9); }}");
        run(&queue, &source, options, range(&[1])).map(|out| out[0])
    };
    let optional = "int f(int n) {\n#ifdef DEEP\nif (n > 1) return f(n - 1) + f(n - 2);\n#endif\nreturn n; }";
    let mutual = "int f(int n);\n#define NEXT(n) f(n - 1)\nint g(int n) { return NEXT(n) * NEXT(n - 1); }
        int f(int n) { return n < 2 ? 1 : g(n) + 1; }";
    let made = "#define MAKE(T) T f(T n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\nMAKE(int)";
    let unused = "int g(int n) { return n < 2 ? n : g(n - 1) + g(n - 2); } int f(int n) { return n; }
        __kernel void other(__global int* out) { *out = g(*out); }";
    for (helpers, cycle) in [(optional, "f calls f"), (mutual, "g calls"), (made, "f calls f")] {
        let error = run(helpers, "-DDEEP").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Kernel);
        assert_mentions(&error, &["recursion", cycle]);
    }
    let overloads = "__attribute__((overloadable)) int f(float n) { return n; }
        __attribute__((overloadable)) int f(int n) { return f((float)n); }";
    let wrapped = "int f(int n) { return n; }\n#define f(n) f(n)";
    assert_eq!([optional, overloads, wrapped, unused].map(|helpers| run(helpers, "").unwrap()), [9; 4]);
}

#[test]
fn too_many_groups_are_refused() {
    let queue = queue!();
    let ones = [range(&[1 << 32]).group(&[1]), range(&[1 << 16, 1 << 16]).group(&[1, 1]), Ok(range(&[1 << 40]))];
    for range in ones {
        let error = run(&queue, "__kernel void k(__global int* out) {}", "", range.unwrap()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        assert_mentions(&error, &["4294967295"]);
    }
}

#[test]
fn the_longest_name_runs_and_a_longer_one_is_refused() {
    let queue = queue!();
    let (longest, longer) = ("k".repeat(200), "k".repeat(300));
    let source =
        [&longest, &longer].map(|name| format!("__kernel void {name}(__global int* a) {{ *a = 1; }}")).concat();
    let launch = |name: &str| {
        let mut out = [0];
        let kernel = gangway_runtime::Kernel::open_cl(&source, name)?;
        queue.launch(&kernel, range(&[1]), &[Var::of_mut(&mut out).into()]).map(|()| out)
    };
    assert_eq!(launch(&longest), Ok([1]));
    assert_mentions(&launch(&longer).unwrap_err(), &["300", "200"]);
}

#[test]
fn deep_statements_are_refused_and_long_tables_are_not() {
    let queue = queue!();
    let run = |before: &str, statement: &str| {
        let source = format!("{before}\n__kernel void k(__global int* out) {{ int a = *out; {statement}; }}");
        run(&queue, &source, "", range(&[1])).map(|out| out[0])
    };
    for link in ["!", "- ", "(int)", "sizeof ", "a = ", "a ? a : ", "a + ", "a, ", "if (a) ", "if (a) {} else ", "l: "]
    {
        assert_mentions(&run("", &(link.repeat(100_000) + "a")).unwrap_err(), &["nested", "line 2"]);
    }
    let doubled: String = (0..20).map(|n| format!("#define N{} N{n} N{n}\n", n + 1)).collect();
    assert_mentions(&run(&format!("#define N0 !\n{doubled}"), "N20 a").unwrap_err(), &["nested"]);
    assert_mentions(&run(&format!("#if {}1\n#endif", "!".repeat(1_000_000)), "").unwrap_err(), &["nested"]);
    let table = format!("__constant int table[] = {{ {} }};", "-1, ".repeat(50_000));
    assert_eq!(run(&table, &format!("*out = table[a] + 3 * {}a", "!".repeat(19_901))), Ok(2));
    for link in ["(int)", "sizeof ", "a = ", "a + ", "a, ", "if (a) {} else "] {
        assert_eq!(run("", &(link.repeat(if link.starts_with("if") { 4900 } else { 19_900 }) + "a")), Ok(0), "{link}");
    }
}
