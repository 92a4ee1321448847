//! The built-in kernels against scalar references.
//!
//! The data are small integers, so that every order of operations, fused or not, gives exactly the same floats.

use gangway_hal::{Constant, ErrorKind};

use super::*;

at_each_level!(saxpy_is_exact, sdot_is_exact, sdot_is_accurate, sgemm_is_exact, convolve_is_exact);

const LENGTHS: [usize; 10] = [0, 1, 7, 63, 64, 67, 251, 4099, 65_537, 300_007];
/// Stands after the elements that the range needs.
const GUARD: f32 = 12_345.0;
const EDGES: [&str; 3] = ["CLAMP", "WRAP", "ZERO"];

fn numbers(seed: usize, length: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed((seed * 1000 + length) as u64);
    (0..length).map(|_| f32::from(random.i8(-4..=4))).chain([GUARD]).collect()
}

fn run(level: Level, name: &str, sizes: &[usize], arguments: &[Argument]) -> Result<()> {
    let body = builtin(name)?;
    launch_on(level, &body, &*body.program(), range(sizes), arguments)
}

fn sum(start: f32) -> Argument {
    reduce(Reduction::Sum, ElementType::Float, start)
}

fn saxpy_is_exact(level: Level) {
    for n in LENGTHS {
        let (x, y) = (numbers(1, n), numbers(2, n));
        let arguments = [scalar(3f32), array(&x), array(&y)];
        run(level, "saxpy", &[n], &arguments).unwrap();
        let expected = (0..n).map(|i| 3.0 * x[i] + y[i]).chain([GUARD]);
        assert!(expected.eq(contents::<f32>(&arguments[2])), "n = {n}");
    }
}

fn sdot_is_exact(level: Level) {
    for n in LENGTHS {
        let (x, y) = (numbers(1, n), numbers(2, n));
        let arguments = [array(&x), array(&y), sum(5.0)];
        run(level, "sdot", &[n], &arguments).unwrap();
        assert_eq!(contents::<f32>(&arguments[2]), [(0..n).fold(5.0, |sum, i| sum + x[i] * y[i])], "n = {n}");
    }
}

/// A plain float sum of these is wrong by several percent.
fn sdot_is_accurate(level: Level) {
    let x = array(&[0.3f32; 1024].repeat(16 << 10));
    let arguments = [x.clone(), x, sum(0.0)];
    run(level, "sdot", &[16 << 20], &arguments).unwrap();
    let exact = f64::from(0.3f32).powi(2) * f64::from(16 << 20);
    let error = (f64::from(contents::<f32>(&arguments[2])[0]) / exact - 1.0).abs();
    assert!(error < 2e-6, "{error}");
}

fn sgemm_is_exact(level: Level) {
    let shapes = [[0, 3, 2], [3, 0, 2], [3, 2, 0], [1, 1, 1], [1, 1009, 3], [1009, 1, 3], [7, 13, 521], [131, 97, 61]];
    for [m, n, k] in shapes {
        for beta in [0f32, 1.0, -2.0] {
            let (a, b, mut c) = (numbers(1, m * k), numbers(2, k * n), numbers(3, m * n));
            let product = |i: usize| (0..k).map(|p| a[i / n * k + p] * b[p * n + i % n]).sum::<f32>();
            let expected: Vec<_> = (0..m * n).map(|i| 2.0 * product(i) + beta * c[i]).chain([GUARD]).collect();
            if beta == 0.0 {
                c[..m * n].fill(f32::NAN);
            }
            let arguments = [scalar(k as i32), scalar(2f32), array(&a), array(&b), scalar(beta), array(&c)];
            run(level, "sgemm", &[n, m], &arguments).unwrap();
            assert!(contents::<f32>(&arguments[5]) == expected, "{m} x {n} x {k}, beta {beta}");
        }
    }
}

fn convolved([width, height]: [i64; 2], radius: i64, edge: &str, weights: &[f32], source: &[f32]) -> Vec<f32> {
    let pixel = |x: i64, y: i64| match edge {
        "CLAMP" => source[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize],
        "WRAP" => source[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize],
        _ if x < 0 || y < 0 || x >= width || y >= height => 0.0,
        _ => source[(y * width + x) as usize],
    };
    let side = 2 * radius + 1;
    let tap = |x, y, tap: i64| weights[tap as usize] * pixel(x + tap % side - radius, y + tap / side - radius);
    (0..width * height).map(|i| (0..side * side).map(|t| tap(i % width, i / width, t)).sum()).chain([GUARD]).collect()
}

fn convolve_is_exact(level: Level) {
    let body = builtin("convolve").unwrap();
    let small = [[0, 5], [5, 0], [1, 1], [2, 3], [1, 37], [211, 1], [67, 13], [128, 16]];
    let cases = small.into_iter().flat_map(|size| (0..=4).map(move |radius| (size, radius)));
    for ([width, height], radius) in cases.chain([([3, 2], 19), ([41, 23], 7), ([139, 523], 1)]) {
        let (weights, source) = (numbers(1, (2 * radius + 1) * (2 * radius + 1)), numbers(2, width * height));
        for (ordinal, edge) in EDGES.into_iter().enumerate() {
            let expected = convolved([width as i64, height as i64], radius as i64, edge, &weights, &source);
            let constants = [Constant { index: 0, bits: radius as u64 }, Constant { index: 1, bits: ordinal as u64 }];
            let variant = body.program().variant(&constants).unwrap();
            assert_eq!(variant.is_some(), (1..=3).contains(&radius));
            let edge_only = body.program().variant(&constants[1..]).unwrap().unwrap();
            for program in [body.program(), edge_only].into_iter().chain(variant) {
                let (radius, target) = (scalar(radius as i32), array(&numbers(3, width * height)));
                let arguments = [radius, scalar(ordinal as u32), array(&weights), array(&source), target];
                launch_on(level, &body, &*program, range(&[width, height]), &arguments).unwrap();
                assert!(contents::<f32>(&arguments[4]) == expected, "{width} x {height}, {edge}, {constants:?}");
            }
        }
    }
}

#[test]
fn bad_launches_are_refused_with_their_numbers() {
    let floats = |length| array(&vec![0f32; length]);
    let one = || scalar(1f32);
    let sgemm = |k: i32, [a, b, c]: [usize; 3]| vec![scalar(k), one(), floats(a), floats(b), one(), floats(c)];
    let convolve = |r: i32, [w, s, t]: [usize; 3]| vec![scalar(r), scalar(0u32), floats(w), floats(s), floats(t)];
    let largest = reduce(Reduction::Max, ElementType::Float, 0f32);
    let cases: [(&str, &[usize], _, &str); 16] = [
        ("saxpy", &[4], vec![one(), floats(3), floats(4)], "`x` has 3 elements, but needs 4"),
        ("saxpy", &[4], vec![one(), floats(4), floats(0)], "`y` has 0 elements, but needs 4"),
        ("saxpy", &[2, 2], vec![one(), floats(4), floats(4)], "Range.of(n), not [2, 2]"),
        ("sdot", &[4], vec![floats(4), floats(3), sum(0.0)], "`y` has 3 elements"),
        ("sdot", &[4], vec![floats(4), floats(4), largest], "reduce(SUM), not reduce(MAX)"),
        ("sgemm", &[2, 3], sgemm(4, [11, 8, 6]), "`a` has 11 elements, but needs 3 x 4 = 12"),
        ("sgemm", &[2, 3], sgemm(4, [12, 7, 6]), "`b` has 7 elements"),
        ("sgemm", &[2, 3], sgemm(4, [12, 8, 5]), "`c` has 5 elements"),
        ("sgemm", &[0, 0], sgemm(-1, [0; 3]), "`k` is -1"),
        ("sgemm", &[1, 1 << 34], sgemm(1 << 30, [0; 3]), "needs 17179869184 x 1073741824;"),
        ("convolve", &[2, 3], convolve(-1, [9, 6, 6]), "`radius` is -1"),
        ("convolve", &[2, 3], convolve(1, [8, 6, 6]), "`weights` has 8 elements"),
        ("convolve", &[2, 3], convolve(i32::MAX, [9, 6, 6]), "4294967295 x 4294967295"),
        ("convolve", &[2, 3], convolve(1, [9, 5, 6]), "`source` has 5 elements"),
        ("convolve", &[2, 3], convolve(1, [9, 6, 5]), "`target` has 5 elements"),
        ("convolve", &[2, 3, 2], convolve(1, [9, 12, 12]), "Range.of(width, height)"),
    ];
    for (name, sizes, arguments, expected) in cases {
        let error = builtin(name).unwrap().as_signature().check(&range(sizes), &arguments).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        assert!(error.message().contains(name) && error.message().contains(expected), "{error}");
    }
}
