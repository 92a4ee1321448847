use std::sync::Barrier;
use std::thread;

use gangway_runtime::{Arg, ErrorKind, Kernel, Reduction, Var};

use crate::support::*;

#[test]
fn kernels_of_one_source_and_their_threads_share_one_build() {
    let queue = queue!();
    let source =
        "__kernel void shared_a(__global int* a) { *a += 1; } __kernel void shared_b(__global int* a) { *a *= 2; }";
    let start = Barrier::new(4);
    thread::scope(|scope| {
        for (name, expected) in [("shared_a", 6), ("shared_b", 10), ("shared_a", 6), ("shared_b", 10)] {
            let (start, queue) = (&start, &queue);
            scope.spawn(move || {
                let mut value = [5];
                start.wait();
                queue.launch(&kernel(source, name), range(&[1]), &[Var::of_mut(&mut value).into()]).unwrap();
                assert_eq!(value, [expected]);
            });
        }
    });
    assert_eq!(records("built kernel shared_"), 1);
    assert_eq!(records("built adapter of shared_") + records("built type probe of shared_"), 0);
    assert_mentions(&kernel(source, "absent").prepare(queue.device()).unwrap_err(), &["absent", "shared_a, shared_b"]);
}

#[test]
fn all_sections_share_one_more_build() {
    let queue = queue!();
    let shift = kernel("__kernel void shift(__global const short* a, __global short* b) { *b = *a; }", "shift");
    let (from, mut to) = ([1i16, 2, 3], [0i16; 3]);
    queue.enter(&[Var::of(&from).copy_in(), Var::of(&to).create()]).unwrap();
    for (a, b) in [(0, 1), (2, 0), (1, 2)] {
        let args = [Var::of(&from).section(a, 1).unwrap().into(), Var::of_mut(&mut to).section(b, 1).unwrap().into()];
        queue.launch(&shift, range(&[1]), &args).unwrap();
    }
    queue.exit(&[Var::of(&from).delete(), Var::of_mut(&mut to).copy_out()]).unwrap();
    assert_eq!((to, records("built adapter of shift ")), ([3, 1, 2], 1));
}

#[test]
fn a_failed_build_has_the_whole_log_the_device_and_the_users_line_numbers() {
    let queue = queue!();
    let faults: String = (0..12).map(|line| format!("    {}_{line};\n", "undeclared".repeat(90))).collect();
    let broken = kernel(&format!("\u{feff}// one\n__kernel void broken() {{\n{faults}}}"), "broken");
    let error = broken.enums(&[("Mode", &["A", "B"])]).unwrap().prepare(queue.device()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Kernel);
    assert!(error.message().len() > 8192);
    assert_mentions(&error, &[queue.device().name(), "source.cl:3:5", "source.cl:14:5", "undeclared_11"]);
}

#[test]
fn options_reach_the_compiler_and_bad_ones_are_named() {
    let queue = queue!();
    let (plain, mut value) = (kernel("__kernel void opted(__global int* a) { *a = A + B; }", "opted"), [0]);
    let opted = plain.build_options("-DA=1 -Werror").unwrap().build_options("-D B=2").unwrap();
    queue.launch(&opted, range(&[1]), &[Var::of_mut(&mut value).into()]).unwrap();
    assert_eq!(value, [3]);
    let error = opted.build_options("-no-such-option").unwrap().prepare(queue.device()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Kernel);
    assert_mentions(&error, &["-no-such-option"]);
}

#[test]
fn bad_text_is_refused_before_any_build() {
    let huge = " ".repeat((8 << 20) + 1);
    assert_mentions(&Kernel::open_cl(&huge, "k").unwrap_err(), &["8388609", "8388608"]);
    assert_mentions(&Kernel::open_cl("a\0", "k").unwrap_err(), &["NUL"]);
    assert_mentions(&kernel("", "k").build_options("-D\0").unwrap_err(), &["NUL"]);
    assert_mentions(&kernel("", "k").enums(&[("E", &["A"]), ("E", &["B"])]).unwrap_err(), &["two enums named E"]);
    for name in ["", "1k", "k()", "k\0"] {
        assert_eq!(Kernel::open_cl("", name).unwrap_err().kind(), ErrorKind::Argument);
    }
}

#[test]
fn a_source_without_kernels_says_so() {
    let queue = queue!();
    assert_mentions(&kernel("", "k").prepare(queue.device()).unwrap_err(), &["no __kernel named k", "none"]);
}

#[test]
fn the_compilers_warnings_are_logged_once() {
    let queue = queue!();
    let warned = kernel("\n#warning mind the gap\n__kernel void warned(__local int* sum) { *sum += 1; }", "warned");
    queue.launch(&warned, range(&[1]), &[Var::of_mut(&mut [0]).reduce(Reduction::Sum).into()]).unwrap();
    let [record] = &records_from("the compiler warns of the kernel warned ")[..] else { panic!("not one record") };
    assert!(record.contains("source.cl:2:") && record.contains("mind the gap"), "{record}");
    kernel("__kernel void quiet() {}", "quiet").prepare(queue.device()).unwrap();
    assert_eq!(records("the compiler warns of the kernel quiet "), 0);
}

#[test]
fn control_characters_in_names_are_escaped() {
    let queue = queue!();
    let plain = kernel("__kernel void plain(Mode mode) {}", "plain").enums(&[("Mode", &["A"])]).unwrap();
    for control in ['\n', '\r', '\u{1b}', '\u{85}', '\u{2028}', '\u{202e}'] {
        let name = &*format!("a{control}b");
        let prepared = |kernel: gangway_runtime::Result<Kernel>| kernel?.prepare(queue.device());
        let errors = [
            prepared(Kernel::open_cl("", name)),
            prepared(plain.enums(&[(name, &["A"])])),
            prepared(plain.enums(&[("E", &[name])])),
            prepared(plain.specialize_on(&[name])),
            queue.launch(&plain, range(&[1]), &[Arg::Constant(name)]),
        ];
        for error in errors.map(Result::unwrap_err) {
            assert!(!error.message().contains(control), "{:?}", error.message());
            assert_mentions(&error, &[&name.escape_debug().to_string()]);
        }
    }
    let error = plain.build_options("-no\u{1b}[2J").unwrap().prepare(queue.device()).unwrap_err();
    assert!(!error.message().contains('\u{1b}'), "{:?}", error.message());
}
