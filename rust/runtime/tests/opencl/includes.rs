use std::fs;
use std::path::{Path, PathBuf};

use gangway_runtime::{Kernel, Queue, Var};

use crate::support::*;

const GAIN: &str = "__kernel void gain(__global int* out) { *out = GAIN; }";

fn folder(queue: &Queue, name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = empty_folder(&format!("{name}-{}", queue.device().name().replace(' ', "-")));
    fs::create_dir(folder.join("inner")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    folder
}

fn including(folder: &Path, lines: &str) -> Kernel {
    kernel(&format!("{lines}\n{GAIN}"), "gain").build_options(&format!("-I {}", folder.display())).unwrap()
}

/// What the kernel writes at this index. Any but 0 needs another build.
fn gain_at(queue: &Queue, kernel: &Kernel, index: usize) -> i32 {
    let mut out = [0; 2];
    queue.enter(&[Var::of(&out).copy_in()]).unwrap();
    queue.launch(kernel, range(&[1]), &[Var::of_mut(&mut out).section(index as u64, 1).unwrap().into()]).unwrap();
    queue.exit(&[Var::of_mut(&mut out).copy_out()]).unwrap();
    out[index]
}

#[test]
fn a_new_kernel_sees_an_edited_header_and_an_old_one_never_does() {
    let queue = queue!();
    let files = [("inner/outer.h", "#include \"gain.h\""), ("inner/gain.h", "\u{feff}// Gain.\r#define GAIN 1")];
    let folder = folder(&queue, "edited", &files);
    let old = including(&folder, "#define OUTER <inner/outer.h>\n#include OUTER");
    assert_eq!(gain_at(&queue, &old, 0), 1);
    fs::write(folder.join("inner/gain.h"), "#define GAIN 2").unwrap();
    let new = including(&folder, "#define OUTER <inner/outer.h>\n#include OUTER");
    assert_eq!([gain_at(&queue, &new, 0), gain_at(&queue, &new, 1), gain_at(&queue, &old, 1)], [2, 2, 1]);
    assert_eq!(gain_at(&queue, &old.variant_limit(1), 0), 2);
}

#[test]
fn a_new_kernel_sees_a_header_whose_name_a_macro_computes() {
    let queue = queue!();
    let folder = folder(&queue, "computed", &[]);
    for gain in [1, 2] {
        fs::write(folder.join("gain.h"), format!("#define GAIN {gain}")).unwrap();
        assert_eq!(gain_at(&queue, &including(&folder, "#define NAME(a) #a\n#include NAME(gain.h)"), 0), gain);
    }
}

#[test]
fn errors_name_the_header_and_a_kernel_that_failed_reads_it_again() {
    let queue = queue!();
    let folder = folder(&queue, "faulty", &[("gain.h", "\n\nint f() { return missing; }"), ("unused.h", "\n\n\n\n")]);
    let gain = including(&folder, "#include \"gain.h\"\n#if 0\n#include \"unused.h\"\n#include <absent.h>\n#endif");
    assert_mentions(&gain.prepare(queue.device()).unwrap_err(), &["gain.h:3:18", "source.cl:6:48"]);
    fs::write(folder.join("gain.h"), "#define GAIN __LINE__").unwrap();
    assert_eq!(gain_at(&queue, &gain, 0), 6);
}

#[test]
fn guarded_headers_may_all_include_each_other() {
    let queue = queue!();
    let (folder, all) =
        (folder(&queue, "web", &[]), (0..30).map(|n| format!("#include \"{n}.h\"\n")).collect::<String>());
    for n in 0..30 {
        let body = format!("{all}int f{n}() {{ return {n}; }}\n");
        let guarded = format!("// Header.\n#ifndef H{n}\n#define H{n}\n{body}#endif\n");
        fs::write(folder.join(format!("{n}.h")), if n % 2 == 0 { guarded } else { format!("#pragma once\n{body}") })
            .unwrap();
    }
    let lines = format!("#ifdef NO\n#include \"3.h\"\n#endif\n{all}#define GAIN f3() + f28()");
    assert_eq!(gain_at(&queue, &including(&folder, &lines), 0), 31);

    fs::write(folder.join("endless.h"), "#include \"endless.h\"\n#include \"endless.h\"\n").unwrap();
    let error = including(&folder, "#include \"endless.h\"").prepare(queue.device()).unwrap_err();
    assert_mentions(&error, &["endless.h"]);
}
