//! The edges of each tiling. Small integers keep the float arithmetic exact.

use gangway_runtime::{Arg, DeviceType, Edge, Kernel, Reduction, Var};

use crate::support::*;

fn numbers(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| f32::from(random.i8(-4..=4))).collect()
}

#[test]
fn saxpy_and_sdot_cover_partial_shares() {
    let queue = queue!();
    let (saxpy, sdot) = (Kernel::saxpy(), Kernel::sdot());
    for n in [1, 33, 16384 + 45] {
        let (x, before) = (numbers(n, 1), numbers(n + 1, 2));
        let (mut y, mut sum, all) = (before.clone(), [5f32], range(&[n as u64]));
        let args = [Var::of(&x).into(), Var::of(&y).into(), Var::of_mut(&mut sum).reduce(Reduction::Sum).into()];
        queue.launch(&sdot, all, &args).unwrap();
        assert_eq!(sum[0], 5.0 + x.iter().zip(&y).map(|(x, y)| x * y).sum::<f32>());
        queue.launch(&saxpy, all, &[3.into(), Var::of(&x).into(), Var::of_mut(&mut y).into()]).unwrap();
        assert!((0..n).all(|i| y[i] == 3.0 * x[i] + before[i]) && y[n] == before[n], "{n}");
    }
}

#[test]
fn saxpy_takes_sections() {
    let queue = queue!();
    let (x, mut y) = ([1f32, 2.0, 3.0], [10f32, 20.0, 30.0, 40.0]);
    queue.enter(&[Var::of(&x).copy_in(), Var::of(&y).copy_in()]).unwrap();
    let (from, to) = (Var::of(&x).section(1, 2).unwrap(), Var::of_mut(&mut y).section(2, 2).unwrap());
    queue.launch(&Kernel::saxpy(), range(&[2]), &[2.into(), from.into(), to.into()]).unwrap();
    queue.exit(&[Var::of(&x).delete(), Var::of_mut(&mut y).copy_out()]).unwrap();
    assert_eq!(y, [10.0, 20.0, 34.0, 46.0]);
}

#[test]
fn sgemm_covers_partial_tiles_and_ignores_c_when_beta_is_zero() {
    let queue = queue!();
    let sgemm = Kernel::sgemm();
    let partial = [(1, 1, 1, 0), (67, 7, 17, 2), (3, 197, 2, 0), (17, 5, 259, 3), (16, 6, 0, 2), (2, 2, 0, 0)];
    for (n, m, k, beta) in partial.into_iter().chain([(64, 64, 12, 0), (132, 129, 12, 2)]) {
        let (a, b, before) = (numbers(m * k, 3), numbers(k * n, 4), numbers(m * n, 5));
        let mut c = if beta == 0 { vec![f32::NAN; m * n] } else { before.clone() };
        let (in_a, in_b, out) = (Var::of(&a).into(), Var::of(&b).into(), Var::of_mut(&mut c).into());
        let args = [(k as i32).into(), 2.into(), in_a, in_b, beta.into(), out];
        queue.launch(&sgemm, range(&[n as u64, m as u64]), &args).unwrap();
        let product = |at: usize| (0..k).map(|p| a[at / n * k + p] * b[p * n + at % n]).sum::<f32>();
        let expected: Vec<f32> = (0..m * n).map(|at| 2.0 * product(at) + beta as f32 * before[at]).collect();
        assert_eq!(c, expected, "{n} by {m} by {k}");
    }
}

#[test]
fn convolve_handles_each_edge_in_variants_and_in_the_general_body() {
    let queue = queue!();
    let convolve = Kernel::convolve().variant_limit(3);
    let (clamp, wrap, zero) = (Edge::Clamp, Edge::Wrap, Edge::Zero);
    let cases = [
        (53, 21, 2, clamp),
        (4133, 3, 1, zero),
        (9, 19, 1, zero),
        (41, 13, 3, wrap),
        (37, 19, 2, wrap),
        (3, 2, 5, wrap),
        (2, 3, 4, clamp),
        (20, 1, 0, zero),
    ];
    for (width, height, radius, edge) in cases {
        let side = 2 * radius + 1;
        let (weights, source) = (numbers((side * side) as usize, 6), numbers((width * height) as usize, 7));
        let mut target = vec![f32::NAN; source.len()];
        let (cached, input, output) = (Var::of(&weights).cache(), Var::of(&source), Var::of_mut(&mut target));
        let args = [radius.into(), Arg::constant(edge), cached.into(), input.into(), output.into()];
        queue.launch(&convolve, range(&[width as u64, height as u64]), &args).unwrap();
        let inside = |at: i32, size: i32| match edge {
            Edge::Clamp => Some(at.clamp(0, size - 1)),
            Edge::Wrap => Some(at.rem_euclid(size)),
            Edge::Zero => (0..size).contains(&at).then_some(at),
        };
        let term = |at: i32, tap: i32| {
            let (x, y) =
                (inside(at % width + tap % side - radius, width)?, inside(at / width + tap / side - radius, height)?);
            Some(weights[tap as usize] * source[(y * width + x) as usize])
        };
        let pixel = |at| (0..side * side).filter_map(|tap| term(at, tap)).sum::<f32>();
        assert_eq!(
            target,
            (0..width * height).map(pixel).collect::<Vec<_>>(),
            "{width} by {height}, {radius}, {edge:?}"
        );
    }
}

#[test]
fn short_macros_in_the_build_options_leave_the_built_ins_alone() {
    let queue = queue!();
    let options = "-Dd=1 -Dcount=1 -Dtotal=1 -Di=1 -D n=1 -Dk=1 -Drow -Dsum=1 -DDEPTH=0 -DSHARE_X=0";
    for built_in in [Kernel::saxpy(), Kernel::sgemm(), Kernel::convolve()] {
        built_in.build_options(options).unwrap().prepare(queue.device()).unwrap();
    }
    let (x, mut sum) = ([1f32, 2.0], [0f32]);
    let args = [Var::of(&x).into(), Var::of(&x).into(), Var::of_mut(&mut sum).reduce(Reduction::Sum).into()];
    queue.launch(&Kernel::sdot().build_options(options).unwrap(), range(&[2]), &args).unwrap();
    assert_eq!(sum, [5.0]);
}

/// The next test also runs this one, as its child, so that no other test's builds are counted.
#[test]
fn one_convolution() {
    let queue = queue!();
    let (convolve, mut target) = (Kernel::convolve(), [0f32]);
    let (weights, source, output) = (Var::of(&[1f32; 9]), Var::of(&[2f32]), Var::of_mut(&mut target));
    let args = [1.into(), Arg::constant(Edge::Wrap), weights.into(), source.into(), output.into()];
    queue.launch(&convolve, range(&[1, 1]), &args).unwrap();
    assert_eq!(target, [18.0]);
    let launched = records("built kernel convolve ");
    convolve.prepare(queue.device()).unwrap();
    println!("[launched {launched}, prepared {}]", records("built kernel convolve "));
}

#[test]
fn a_cpu_builds_convolves_general_body_only_when_it_is_wanted() {
    let launched = u8::from(queue!().device().device_type() != DeviceType::Cpu);
    let output = passed(child().args(["--exact", "--nocapture", "builtins::one_convolution"]));
    assert!(output.contains(&format!("[launched {launched}, prepared 1]")), "{output}");
}
