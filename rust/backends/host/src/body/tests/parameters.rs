//! Each kind of parameter, variants and panics.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use gangway_hal::{Constant, ErrorKind, ParameterKind};
use gangway_kernel::{Accumulator, AtomicF64, JavaEnum, Part, Private, kernel, plugin};

use super::*;

at_each_level!(the_body_of_that_level_runs, every_operator_reduces);

#[derive(JavaEnum, Clone, Copy)]
enum Tone {
    #[java(name = "GREY", alias = "GRAY")]
    Grey = 7,
    #[java(catch_all)]
    Other = 3,
}

#[kernel]
fn values(_: Part, a: i8, b: u16, c: i64, d: f64, e: bool, tone: Tone, r#in: [i16; 2], out: &mut [[f64; 8]]) {
    out[0] = [a.into(), b.into(), c as f64, d, e.into(), (tone as u8).into(), r#in[0].into(), r#in[1].into()];
}

#[test]
fn values_arrive_and_are_declared() {
    let body = load(plugin!(values), "values").unwrap();
    let declared: Vec<_> = body.parameters().iter().map(|p| format!("{}: {}", p.name, p.type_name)).collect();
    let expected = "a: i8, b: u16, c: i64, d: f64, e: bool, tone: Tone, in: [i16; 2], out: &mut [[f64; 8]]";
    assert_eq!(declared.join(", "), expected);
    let ParameterKind::Enum(tone) = &body.parameters()[5].kind else { panic!("not an enum") };
    assert_eq!((&tone.constants[0][..], tone.catch_all), (&["GREY".to_owned(), "GRAY".to_owned()][..], Some(1)));

    let (block, out) = (Argument::Block(bytes_of(&[-5i16, 6]).into()), array(&[0f64; 8]));
    let scalars = [scalar(-1i8), scalar(u16::MAX), scalar(i64::MIN), scalar(0.5), scalar(1u8), scalar(1u32)];
    launch(&body, range(&[1]), &[&scalars[..], &[block, out.clone()]].concat()).unwrap();
    assert_eq!(contents::<f64>(&out), [-1.0, 65535.0, i64::MIN as f64, 0.5, 1.0, 3.0, -5.0, 6.0]);
}

#[kernel]
fn level_of(part: Part, out: &mut [u8]) {
    out.fill(part.level() as u8);
}

fn the_body_of_that_level_runs(level: Level) {
    let (body, out) = (load(plugin!(level_of), "level_of").unwrap(), [array(&[9u8])]);
    launch_on(level, &body, &*body.program(), range(&[1]), &out).unwrap();
    assert_eq!(contents::<u8>(&out[0]), [level as u8]);
}

#[kernel]
fn coordinates(part: Part, count: i32, #[per_index(3)] points: &mut [i32], #[per_index(count)] runs: &mut [i32]) {
    points.iter_mut().zip(part.points().flatten()).for_each(|(out, value)| *out += value as i32);
    let indices = part.indices().flat_map(|index| std::iter::repeat_n(index as i32, count as usize));
    runs.iter_mut().zip(indices).for_each(|(out, index)| *out += index);
}

#[test]
fn each_index_runs_once_with_its_own_share() {
    let mut random = fastrand::Rng::with_seed(3);
    let known = load(plugin!(coordinates), "coordinates").unwrap();
    for _ in 0..200 {
        let sizes: Vec<_> = (0..random.usize(1..=3)).map(|_| random.usize(1..24)).collect();
        let ([width, height, _], count) = (range(&sizes).size().map(|n| n as i32), random.usize(0..3));
        let total = sizes.iter().product::<usize>();
        let points = (0..total as i32).flat_map(|i| [i % width, i / width % height, i / width / height]);
        let runs = (0..total as i32).flat_map(|index| std::iter::repeat_n(index, count));
        // A kernel that has never run is always shared out; a known one may not be.
        let body = if random.bool() { known.clone() } else { load(plugin!(coordinates), "coordinates").unwrap() };
        let arguments = [scalar(count as i32), array(&vec![0; 3 * total + 1]), array(&vec![0; count * total + 1])];
        launch(&body, range(&sizes), &arguments).unwrap();
        assert!(points.chain([0]).eq(contents::<i32>(&arguments[1])), "{sizes:?}");
        assert!(runs.chain([0]).eq(contents::<i32>(&arguments[2])), "{sizes:?}");
    }
}

#[test]
fn shares_must_fit() {
    let body = load(plugin!(coordinates), "coordinates").unwrap();
    let refusal = |sizes: &[usize], count: i32, points: usize, runs: usize| {
        let arguments = [scalar(count), array(&vec![0; points]), array(&vec![0; runs])];
        let error = launch(&body, range(sizes), &arguments).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        error.to_string()
    };
    assert!(refusal(&[2, 2], 1, 11, 4).contains("`points` of the kernel coordinates has 11 elements, but needs 3 for"));
    assert!(refusal(&[4], 2, 12, 7).contains("`runs` of the kernel coordinates has 7 elements, but needs 2 for"));
    assert!(refusal(&[4], -1, 12, 4).contains("but is -1"));
    assert!(refusal(&[(1 << 63) - 1], 1, 12, 4).contains("has 12 elements"));
}

#[kernel]
fn histogram(part: Part, keys: &[u8], counts: &[AtomicI32], totals: &[AtomicF64]) {
    for &key in &keys[part.indices()] {
        counts[usize::from(key)].fetch_add(1, Relaxed);
        totals[0].fetch_add(key.into(), Relaxed);
        totals[1].fetch_min(key.into(), Relaxed);
        totals[2].fetch_max(key.into(), Relaxed);
    }
}

#[test]
fn atomics_lose_nothing() {
    let keys: Vec<_> = (0..90_000).map(|i| (i % 3 + 1) as u8).collect();
    let arguments = [Argument::Cache(view(&keys)), array(&[0; 4]), array(&[0.0, f64::NAN, 0.0])];
    launch(&load(plugin!(histogram), "histogram").unwrap(), range(&[keys.len()]), &arguments).unwrap();
    assert_eq!(contents::<i32>(&arguments[1]), [0, 30_000, 30_000, 30_000]);
    assert_eq!(contents::<f64>(&arguments[2]), [180_000.0, 1.0, 3.0]);
}

#[kernel]
fn count_up(_: Part, mut zeroed: Private<i32>, mut copied: Private<i32>, out: &mut [[i32; 2]]) {
    for out in out {
        *out = [zeroed[16], copied[1]];
        (zeroed[16], copied[1]) = (out[0] + 1, out[1] + 1);
    }
}

#[test]
fn private_data_is_per_group() {
    let body = load(plugin!(count_up), "count_up").unwrap();
    for group in [[1, 1, 1], [4, 1, 1], [4, 3, 1], [12, 2, 2], [12, 6, 4]] {
        let private = [Argument::Scratch { bytes: 68, zeroed: true }, Argument::FirstPrivate(view(&[0, 100]))];
        let arguments = [&private[..], &[array(&[0; 2 * 288])]].concat();
        launch(&body, range(&[12, 6, 4]).group(&group).unwrap(), &arguments).unwrap();
        let [x, y, z] = group.map(|size| size as i32);
        let local_ids = (0..288).map(|i| (i / 72 % z * y + i / 12 % 6 % y) * x + i % 12 % x);
        assert!(local_ids.flat_map(|id| [id, 100 + id]).eq(contents::<i32>(&arguments[2])), "{group:?}");
        assert_eq!(contents::<i32>(&arguments[1]), [0, 100]);
    }
}

macro_rules! reductions {
    ($($name:ident: $type:ty),+) => {$(
        #[kernel]
        fn $name(part: Part, values: &[$type], singly: &mut Accumulator<$type>, in_bulk: &mut Accumulator<$type>) {
            values[part.indices()].iter().for_each(|&value| singly.combine(value));
            values[part.indices()].chunks(700).for_each(|chunk| in_bulk.combine_all(chunk.iter().copied()));
        }
    )+};
}

reductions!(bytes: i8, shorts: u16, ints: i32, longs: i64, floats: f32, doubles: f64);

fn every_operator_reduces(level: Level) {
    let plugin = plugin!(bytes, shorts, ints, longs, floats, doubles);
    let mut random = fastrand::Rng::with_seed(4);
    macro_rules! agree {
        ($name:ident, $type:ty, $element:ident, $draw:expr; $($operator:ident $reference:expr),+) => {
            for length in [1, 2, 17, 512, 40_009] {
                let values: Vec<$type> = (0..length).map(|_| $draw).collect();
                $(for start in [0 as $type, 3 as $type] {
                    let result = || reduce(Reduction::$operator, ElementType::$element, start);
                    let body = load(plugin, stringify!($name)).unwrap();
                    let arguments = [array(&values), result(), result()];
                    launch_on(level, &body, &*body.program(), range(&[length]), &arguments).unwrap();
                    let expected = vec![values.iter().copied().fold(start, $reference)];
                    let results = [contents::<$type>(&arguments[1]), contents(&arguments[2])];
                    assert_eq!(results, [expected.clone(), expected], "{} {}", body.name(), Reduction::$operator);
                })+
            }
        };
    }
    macro_rules! integers {
        ($name:ident, $type:ident, $element:ident) => {
            agree!($name, $type, $element, random.$type(..) | 1;
                Sum $type::wrapping_add, Product $type::wrapping_mul, Min $type::min, Max $type::max,
                BitAnd |a, b| a & b, BitOr |a, b| a | b, BitXor |a, b| a ^ b);
            agree!($name, $type, $element, random.$type(0..2) * 6;
                And |a, b| (a != 0 && b != 0).into(), Or |a, b| (a != 0 || b != 0).into());
        };
    }
    macro_rules! floats {
        ($name:ident, $type:ident, $element:ident) => {
            agree!($name, $type, $element, random.i8(..).into(); Sum |a, b| a + b);
            agree!($name, $type, $element, if random.bool() { 1.0 } else { -1.0 }; Product |a, b| a * b);
            agree!($name, $type, $element, if random.bool() { $type::NAN } else { random.i16(..).into() };
                Min $type::min, Max $type::max);
            agree!($name, $type, $element, random.choice([0.0, -0.0, 0.5]).unwrap();
                And |a, b| (a != 0.0 && b != 0.0).into(), Or |a, b| (a != 0.0 || b != 0.0).into());
        };
    }
    integers!(bytes, i8, Byte);
    integers!(shorts, u16, Short);
    integers!(ints, i32, Int);
    integers!(longs, i64, Long);
    floats!(floats, f32, Float);
    floats!(doubles, f64, Double);
}

#[kernel(specialize(long = [i64::MIN, -1], float = [-0.0, f32::NAN], flag))]
fn baked(_: Part, long: i64, float: f32, flag: bool, _other: i32, out: &mut [[i64; 3]]) {
    out[0] = [long, float.to_bits().into(), flag.into()];
}

#[test]
fn variants_have_their_constants_bit_for_bit() {
    let body = load(plugin!(baked), "baked").unwrap();
    let variant = |constants: &[(usize, u64)]| {
        let constants: Vec<_> = constants.iter().map(|&(index, bits)| Constant { index, bits }).collect();
        body.program().variant(&constants).unwrap()
    };
    for (long, float) in [(i64::MIN, -0f32), (-1, f32::NAN)] {
        let constants = [(0, long as u64), (1, float.to_bits().into()), (2, 1)];
        let run = |program: &dyn Program, given: [Argument; 3]| {
            let arguments = [&given[..], &[scalar(0), array(&[0i64; 3])]].concat();
            launch_on(Level::detect(), &body, program, range(&[1]), &arguments).unwrap();
            contents::<i64>(&arguments[4])
        };
        let expected = [long, float.to_bits().into(), 1];
        for given in [&constants[..], &constants[..1], &constants[1..]] {
            assert_eq!(run(&*variant(given).unwrap(), [scalar(long), scalar(float), scalar(1u8)]), expected);
        }
        assert_eq!(run(&*variant(&constants[2..]).unwrap(), [scalar(5i64), scalar(0f32), scalar(1u8)]), [5, 0, 1]);
    }
    assert!(variant(&[(0, 5)]).is_none());
    assert!(variant(&[(1, 0f32.to_bits().into())]).is_none());
    assert!(variant(&[(2, 1), (3, 0)]).is_none());
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        std::panic::resume_unwind(Box::new("again"));
    }
}

#[kernel(check = if at < 0 { panic!("in the check") } else { Ok(()) })]
fn explode(part: Part, at: i32, how: u8) {
    match how {
        _ if !part.x().contains(&(at as usize)) => {}
        0 => panic!("no\0{at}"),
        1 => panic!("{}", "é".repeat(10_000)),
        _ => std::panic::panic_any(Bomb),
    }
}

#[test]
fn a_panic_is_an_error_with_its_text_and_place() {
    let body = load(plugin!(explode), "explode").unwrap();
    let run = |at: i32, how: u8| launch(&body, range(&[1000]), &[scalar(at), scalar(how)]);
    for (at, how, text) in [(999, 0, ": no\\0999"), (0, 1, "ééé"), (500, 2, "(no text)")] {
        let error = run(at, how).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Kernel);
        let start = concat!("the kernel explode failed: panicked at ", file!(), ":");
        assert!(error.message().starts_with(start) && error.message().contains(text), "{error}");
        run(1000, how).unwrap();
    }
    assert!(run(-1, 0).unwrap_err().message().ends_with("in the check"));
}
