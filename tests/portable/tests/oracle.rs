//! Compares each kernel with its own function, called index by index: on every device, and at every vector level.

use std::cell::Cell;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::f64::consts::FRAC_PI_2;
use std::path::Path;
use std::process::Command;
use std::sync::Once;
use std::{env, fs, panic};

use gangway_kernel::Index;
use gangway_portable::LoadError;
use gangway_portable_tests::{Function, Norm, RANDOM, WRITTEN, edges, shares};
use gangway_runtime::{Arg, Device, DeviceType, ErrorKind, Kernel, Queue, Range, Reduction, SpecializationKind, Var};
use gangway_test_support::{SKIPPED, skip_missing};

/// `host` or `opencl`, for a child that tests only those devices.
const ONLY: &str = "PORTABLE_ONLY";

fn kernel(name: &str) -> Kernel {
    let library = env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}gangway_portable_tests{DLL_SUFFIX}"));
    Kernel::rust(&library, name).unwrap()
}

fn queues() -> Vec<Queue> {
    let (only, mut devices) = (env::var(ONLY).unwrap_or_default(), Device::list(DeviceType::All).unwrap());
    if devices.iter().all(Device::is_host) && only != "host" {
        skip_missing("an OpenCL device");
    }
    devices.retain(|device| only.is_empty() || device.is_host() == (only == "host"));
    devices.iter().map(|device| device.new_queue().unwrap()).collect()
}

fn range(size: &[usize]) -> Range {
    Range::of(&size.iter().map(|&size| size as u64).collect::<Vec<_>>()).unwrap()
}

/// The line at which the work panics, if it does.
fn failing_line(work: impl FnOnce()) -> Option<u32> {
    thread_local!(static LINE: Cell<Option<u32>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match LINE.get() {
            Some(_) => LINE.set(info.location().map(|place| place.line())),
            None => previous(info),
        }));
    });
    LINE.set(Some(0));
    let failed = panic::catch_unwind(panic::AssertUnwindSafe(work)).is_err();
    LINE.take().filter(|_| failed)
}

/// How many of the launches had to fail.
fn compare(programs: &[(&str, Function)], width: usize) -> usize {
    let (queues, mut random, mut failures) = (queues(), fastrand::Rng::with_seed(1), 0);
    let data: Vec<_> = (0..4 * width + 17).map(|_| random.i64(..) >> (random.u8(..3) * 28)).collect();
    for &(name, function) in programs {
        for (size, armed) in [([width, 3], false), ([width, 3], true), ([1, 1], false)] {
            let (mut expected, mut lines) = (vec![7; 4 * size[0] * size[1] + 5], Vec::new());
            for (at, own) in Index::all(size).zip(expected.chunks_mut(4)) {
                lines.extend(failing_line(|| function(at, armed, &data, own)));
            }
            failures += usize::from(!lines.is_empty());
            for queue in &queues {
                let mut out = vec![7i64; expected.len()];
                let arguments = [armed.into(), Var::of(&data).into(), Var::of_mut(&mut out).into()];
                let what = format!("{name} on {} over {size:?}, armed: {armed}", queue.device());
                match queue.launch(&kernel(name), range(&size), &arguments) {
                    Ok(()) => {
                        let wrong = out.iter().zip(&expected).enumerate().find(|(_, (found, wanted))| found != wanted);
                        assert_eq!((wrong, lines.first()), (None, None), "{what}");
                    }
                    Err(error) => {
                        let is_known = lines.iter().any(|line| error.message().contains(&format!(".rs:{line}:")));
                        assert!(error.kind() == ErrorKind::Kernel && is_known, "{what}: {error}; expected {lines:?}");
                        let _ = queue.finish();
                    }
                }
            }
        }
    }
    failures
}

#[test]
fn written_programs_agree_with_their_functions() {
    // Rows this long have spans of several vectors at every level.
    assert_eq!(compare(WRITTEN, 211), 3);
}

#[test]
fn random_programs_agree_with_their_functions() {
    assert!(compare(RANDOM, 71) < 2 * RANDOM.len());
}

#[test]
fn the_functions_wrap_in_a_debug_build() {
    let mut out = [0; 4];
    WRITTEN[3].1(Index::new([3], [4]), false, &[0; 4], &mut out);
    assert_eq!(out[2..], [i32::MIN.into(), 2]);
}

#[test]
fn a_fault_has_its_place_and_numbers_and_the_next_launch_works() {
    for queue in queues() {
        let (data, mut out) = ([0i64; 5], [0i64; 80]);
        let mut launch = |armed: bool| {
            queue.launch(
                &kernel("faults"),
                range(&[20]),
                &[armed.into(), Var::of(&data).into(), Var::of_mut(&mut out).into()],
            )
        };
        let error = launch(true).unwrap_err().to_string();
        assert!(error.contains("language.rs:") && error.contains("the len is 5 but the index is 8"), "{error}");
        launch(false).unwrap();
    }
}

#[test]
fn a_kernel_is_specialized_checked_and_replaced_as_any_other() {
    let (image, size) = ((0..70 * 5).map(|i| (i * i % 23) as f32).collect::<Vec<_>>(), [70, 5]);
    let source = "kernel void own(uchar armed, global const long* data, global long* out) { out[0] = 42; }";
    for queue in queues() {
        let (special, mut found, mut expected) =
            (kernel("edges").specialize_on(&["norm"]).unwrap(), [0.0f32; 350], [0.0; 350]);
        Index::all(size).zip(&mut expected).for_each(|(at, own)| edges(at, Norm::Euclidean, &image, own));
        let mut launch = |image| {
            queue.launch(
                &special,
                range(&size),
                &[Arg::constant(Norm::Euclidean), Var::of(image).into(), Var::of_mut(&mut found).into()],
            )
        };
        assert_eq!(launch(&image[1..]).unwrap_err().kind(), ErrorKind::Argument);
        launch(&image[..]).unwrap();
        assert_eq!((found, special.specialization(queue.device())), (expected, SpecializationKind::Specialized));

        let (joined, mut out) = (kernel("faults").or(&Kernel::open_cl(source, "own").unwrap()).unwrap(), [0i64; 4]);
        queue
            .launch(&joined, range(&[1]), &[false.into(), Var::of(&[0i64]).into(), Var::of_mut(&mut out).into()])
            .unwrap();
        assert_eq!(out[0], if queue.device().is_host() { 0 } else { 42 });
    }
    assert!(edges::OPEN_CL.contains("const float gx = "), "{}", edges::OPEN_CL);
}

#[test]
fn only_the_lanes_that_are_on_count() {
    let values: Vec<i32> = (0..203).map(|i| i * 7).collect();
    let (counted, mut expected) = (values.iter().filter(|&value| value % 3 != 0), ([0i8; 3], vec![1; 20_000]));
    for &value in counted.clone() {
        expected.0[value as usize % 3] += 1;
        expected.1[value as usize] += 2;
    }
    for queue in queues() {
        let (mut small, mut wide, mut real, mut total, mut bins) = ([0i8; 3], [0i64], [0f32], [5i64], vec![1; 20_000]);
        let atomics = [Var::of(&values), Var::of_mut(&mut small), Var::of_mut(&mut wide), Var::of_mut(&mut real)];
        let sums = [Var::of_mut(&mut total), Var::of_mut(&mut bins)].map(|sum| sum.reduce(Reduction::Sum));
        let arguments: Vec<Arg<'_>> = atomics.into_iter().chain(sums).map(Into::into).collect();
        queue.launch(&kernel("tally"), range(&[203]), &arguments).unwrap();
        assert_eq!((wide[0], real[0], total[0]), (202 * 7, 67.5, 5 + i64::from(counted.clone().sum::<i32>())));
        assert!((small, bins) == expected);
    }
}

#[test]
fn each_index_has_its_own_elements_in_a_section() {
    let (size, weights) = ([19, 3, 2], [2.0f32, 3.0, 5.0]);
    let points: Vec<_> = (0..114 * 3).map(|i| i as f32).collect();
    let (mut scaled, mut rows) = (vec![[0.0; 3]; 114], vec![9u8; 1 + 114 * 5]);
    for ((at, scaled), row) in Index::all(size).zip(&mut scaled).zip(rows[1..].chunks_mut(5)) {
        shares(at, 5, weights, points.as_chunks().0, scaled, row);
    }
    for queue in queues() {
        let (mut found, mut bytes) = (vec![0f32; 114 * 3], vec![9i8; rows.len()]);
        let whole = Var::of_mut(&mut bytes);
        let region = queue.data(&[whole]).unwrap();
        let arrays = [Var::of(&weights), Var::of(&points), Var::of_mut(&mut found), whole.section(1, 114 * 5).unwrap()];
        queue
            .launch(
                &kernel("shares"),
                range(&size),
                &[5.into()].into_iter().chain(arrays.map(Into::into)).collect::<Vec<_>>(),
            )
            .unwrap();
        region.close().unwrap();
        assert!(found == scaled.as_flattened() && bytes.iter().map(|&byte| byte as u8).eq(rows.iter().copied()));
    }
}

/// Arguments of every size, small ones, and those next to the zeros of sine and cosine, each kind beside each other.
fn arguments(any: impl Fn(&mut fastrand::Rng) -> f64) -> Vec<f64> {
    let special =
        [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 88.8, -103.0, 709.5, -740.0, 1e-40];
    let mut random = fastrand::Rng::with_seed(2);
    let mut all: Vec<_> = (0..6000)
        .flat_map(|i| [any(&mut random), random.f64() * 20.0 - 10.0, random.f64() * 2.0, f64::from(i) * FRAC_PI_2])
        .collect();
    random.shuffle(&mut all);
    all.extend(special.iter().flat_map(|&x| special.iter().flat_map(move |&y| [x, y])));
    all
}

fn on_the_host(name: &str, count: usize, arguments: Var<'_>, results: Var<'_>) {
    let queue = Device::host().new_queue().unwrap();
    queue.launch(&kernel(name), range(&[count]), &[arguments.into(), results.into()]).unwrap();
}

#[test]
fn the_hosts_functions_keep_to_opencls_bounds() {
    let arguments: Vec<_> =
        arguments(|random| f32::from_bits(random.u32(..)).into()).iter().map(|&x| x as f32).collect();
    let mut results = vec![0f32; 11 * arguments.len()];
    on_the_host("function", arguments.len(), Var::of(&arguments), Var::of_mut(&mut results));
    for (at, found) in results.chunks(11).enumerate() {
        let [x, y] = [at, (at + 1) % arguments.len()].map(|at| f64::from(arguments[at]));
        let exact = [
            x.exp(),
            x.ln(),
            x.sin(),
            x.cos(),
            x.tanh(),
            x.exp2(),
            x.log2(),
            x.log10(),
            x.atan(),
            x.atan2(y),
            x.powf(y),
        ];
        for ((&found, exact), ulps) in found.iter().zip(exact).zip([3, 3, 4, 4, 5, 3, 3, 3, 5, 6, 16]) {
            let ulp = f64::from((exact as f32).abs().next_up() - (exact as f32).abs());
            let is_close = found == exact as f32 || (f64::from(found) - exact).abs() <= f64::from(ulps) * ulp;
            assert!(is_close || found.is_nan() && exact.is_nan(), "{x} and {y} give {found}, not {exact}");
        }
    }
}

#[test]
fn so_do_those_of_f64() {
    let arguments = arguments(|random| f64::from_bits(random.u64(..)));
    let mut results = vec![0f64; 4 * arguments.len()];
    on_the_host("wide_function", arguments.len(), Var::of(&arguments), Var::of_mut(&mut results));
    for (&x, found) in arguments.iter().zip(results.chunks(4)) {
        // `std` may be off by one itself.
        for ((&found, close), ulps) in found.iter().zip([x.exp(), x.ln(), x.sin(), x.cos()]).zip([2, 2, 3, 3]) {
            let is_close = found.to_bits().abs_diff(close.to_bits()) <= ulps;
            assert!(is_close || found.is_nan() && close.is_nan(), "{x} gives {found}, not {close}");
        }
    }
}

#[test]
fn the_first_version_of_the_form_loads_and_damage_to_it_is_refused() {
    let stored = include_str!("first-version.txt");
    let load = gangway_portable::Kernel::load;
    assert_eq!(load(stored).unwrap().parameters.len(), 3);
    assert_eq!(load(&format!("2{}", &stored[1..])), Err(LoadError::Newer(2)));
    let (words, mut refused) = (stored.split_whitespace().collect::<Vec<_>>(), 0);
    for (at, other) in (0..words.len()).flat_map(|at| ["", "9999", "1", "f64"].map(|other| (at, other))) {
        match load(&[&words[..at], &[other], &words[at + 1..]].concat().join(" ")) {
            Ok(kernel) => assert!(gangway_portable::opencl::translate(&kernel).source.contains("__kernel")),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 3 * words.len());
}

fn run_child(environment: &[(&str, &str)]) {
    let mut child = Command::new(env::current_exe().unwrap());
    let output =
        child.args(["--skip", "again", "--skip", "first_version"]).envs(environment.iter().copied()).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success() && !text.contains(" 0 passed") && !text.contains(SKIPPED),
        "{environment:?}: {text}"
    );
}

#[test]
fn again_at_each_vector_level() {
    // One thread gets the whole range as one part. With more, the first parts are too short for the short cuts.
    for level in ["baseline", "avx2", "avx512"] {
        run_child(&[(ONLY, "host"), ("GANGWAY_VECTOR", level), ("GANGWAY_THREADS", "1")]);
    }
}

#[test]
fn again_on_oclgrind_which_sees_no_race_or_bad_access() {
    let folders = ["/usr/lib/oclgrind", "/usr/lib64/oclgrind", "/usr/lib", "/usr/lib64", "/usr/local/lib"];
    let mut drivers = folders.iter().map(|folder| Path::new(folder).join("liboclgrind-rt-icd.so"));
    let Some(driver) = drivers.find(|driver| driver.is_file()) else { return skip_missing("Oclgrind") };
    let log = concat!(env!("CARGO_TARGET_TMPDIR"), "/portable-oclgrind.log");
    run_child(&[
        (ONLY, "opencl"),
        ("OCL_ICD_VENDORS", driver.to_str().unwrap()),
        ("OCLGRIND_LOG", log),
        ("OCLGRIND_DATA_RACES", "1"),
    ]);
    assert_eq!(fs::read_to_string(log).unwrap(), "");
}
