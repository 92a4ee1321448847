//! The constructs that the generator does not write.

#[gangway_kernel::portable(lanes)]
pub mod kernels {
    use std::f32::consts::PI;
    use std::ops::{Add, AddAssign, Mul};

    use gangway_kernel::Index;

    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    struct Pair<T> {
        x: T,
        y: T,
    }

    impl<T: Add<Output = T>> Add for Pair<T> {
        type Output = Self;

        fn add(self, other: Self) -> Self::Output {
            Self { x: self.x + other.x, y: self.y + other.y }
        }
    }

    impl<T: AddAssign> AddAssign for Pair<T> {
        fn add_assign(&mut self, Pair { x, y }: Self) {
            self.x += x;
            self.y += y;
        }
    }

    impl Mul<Pair<f32>> for f32 {
        type Output = Pair<f32>;

        fn mul(self, pair: Pair<f32>) -> Pair<f32> {
            Pair { x: self * pair.x, y: self * pair.y }
        }
    }

    trait Size: Copy {
        const UNIT: i64 = 1;

        fn size(self) -> i64;

        fn twice(self) -> i64 {
            2 * self.size() + Self::UNIT
        }
    }

    impl Size for Pair<i8> {
        fn size(self) -> i64 {
            i64::from(self.x.abs()) - self.y as i64
        }
    }

    fn largest<T: PartialOrd + Copy, const N: usize>(all: &[T; N]) -> T {
        let mut best = all[0];
        for &one in &all[1..N] {
            if one > best {
                best = one;
            }
        }
        best
    }

    #[kernel]
    pub fn structs(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let own = data[at.linear()];
        let mut pairs = [Pair::<i8>::default(); 3];
        for (i, pair) in pairs.iter_mut().enumerate() {
            *pair += Pair { x: (own >> i) as i8, y: 100 } + Pair { y: 100, ..*pair };
        }
        pairs.swap(0, at.x() % 3);
        let scaled = 2.0 * Pair { x: PI, y: own as u8 as f32 };
        let (mut a, mut b) = (own, 1);
        (a, b) = (b, a * b);
        std::mem::swap(&mut a, &mut b);
        out.copy_from_slice(&[
            largest(&pairs).twice(),
            (scaled.x * scaled.y).powi(2) as i64,
            a - b,
            (pairs[0] == pairs[1]) as i64,
        ]);
    }

    #[derive(Clone, Copy)]
    enum Shape {
        Dot,
        Square(u8),
        Frame { side: u8, hole: Option<u8> },
    }

    #[derive(Clone, Copy)]
    enum Code {
        Low = -2,
        Next,
        High = 70,
    }

    fn find(values: &[i64], bit: u32) -> Option<usize> {
        for (i, value) in values.iter().enumerate() {
            if value >> bit & 7 == 0 {
                return Some(i);
            }
        }
        None
    }

    #[kernel]
    pub fn enums(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        use Shape::*;
        let own = data[at.linear()] as u8;
        let shape = match own {
            0..50 => Dot,
            side @ 50..=120 => Square(side),
            side => Frame { side, hole: side.checked_add(60) },
        };
        out[0] = match shape {
            Square(side) | Frame { side, hole: None } if side % 2 == 0 => side.into(),
            Frame { hole: Some(hole), .. } => -i64::from(hole),
            _ => matches!(shape, Dot).into(),
        };
        out[1] = [Code::Low, Code::Next, Code::High][own as usize % 3] as i64;
        let Some(found) = find(&data[at.x()..][..6], at.y() as u32) else { return };
        out[2] = found as i64;
        if let [first, .., last] = &data[..found]
            && first < last
        {
            out[3] = data.get(found * 90).copied().unwrap_or(-1);
        }
    }

    #[kernel]
    pub fn iterators(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (i, n) = (at.linear() % 20, at.height() + 2);
        for other in data[..4 * n].chunks_exact(n) {
            for (a, b) in data[i * n..(i + 1) * n].iter().zip(other) {
                out[0] += a * b;
            }
        }
        out[1] = data[i..at.x() + i].iter().rev().step_by(3).sum();
        let mut rest = &data[i..];
        out[2] = 'search: loop {
            for pair in rest.windows(2).take(3) {
                if pair[0] < pair[1] {
                    break 'search pair[1];
                }
            }
            rest = &rest[2..];
        };
        for (x, y) in (-2..=at.x() as i8).zip(250u8..=255) {
            out[3] = out[3] * 3 + i64::from(x) * i64::from(y);
        }
    }

    const SIDE: usize = 2 + 1;
    const WEIGHTS: [[i16; SIDE]; SIDE] = [[1, 2, 1], [0, 0, 0], [-1, -2, -1]];
    const SQUARES: [u32; 40] = squares();

    const fn squares() -> [u32; 40] {
        let (mut all, mut i) = ([0; 40], 0);
        while i < all.len() {
            all[i] = (i * i) as u32;
            i += 1;
        }
        all
    }

    #[kernel]
    pub fn constants(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (float, int) = (data[at.linear()], data[at.linear() / at.width()]);
        for (dy, row) in WEIGHTS.iter().enumerate() {
            out[0] += row[(at.x() + dy) % SIDE] as i64 * int;
        }
        out[1] = SQUARES[float as usize % SQUARES.len()].into();
        out[2] = (i32::MAX + (float & 1) as i32 + 1).into();
        out[3] = (1 << (at.x() + 30)) as i64;
    }

    #[kernel]
    pub fn faults(at: Index, armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let divisor = at.x() as i64 % 4;
        // The lanes that are off would divide by zero, and read far outside.
        if divisor != 0 {
            out[0] = 100 / divisor + data[divisor as usize - 1];
        }
        if armed && at.linear() == 17 {
            out[1] = data[data.len() + 3];
        }
    }

    /// A driver's compiler can work these arguments out, though Gangway's does not.
    #[kernel]
    pub fn foreseen(at: Index, _armed: bool, _data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (nan, narrow) = (f64::NAN + at.x() as f64, f32::NAN * at.x() as f32);
        out[0] += i64::from(nan.ceil().is_nan()) + i64::from(nan.round_ties_even().is_nan());
        out[1] += i64::from(nan.exp().is_nan()) + i64::from(narrow.exp().is_nan());
        out[2] += i64::from(narrow.tanh().is_nan()) + i64::from(narrow.round_ties_even().is_nan());
        out[3] += (at.x() as f32).max(f32::INFINITY).round_ties_even() as i64 / 2;
    }

    type Real = f64;

    struct Random(u64);

    impl Random {
        const FACTOR: u64 = 0x5851_f42d_4c95_7f2d;

        fn new(seed: impl Into<u64>) -> Self {
            Self(seed.into() | 1)
        }

        fn real(&mut self) -> Real {
            self.0 = self.0.wrapping_mul(Self::FACTOR).rotate_left(7) + 1;
            Real::from_bits(self.0 >> 12 | 1f64.to_bits()) - 1.
        }
    }

    struct Grid<'a> {
        cells: &'a [i64],
        width: usize,
    }

    impl Grid<'_> {
        fn at(&self, (x, y): (usize, usize)) -> i64 {
            self.cells[y * self.width + x]
        }
    }

    fn blend<T>(a: T, b: T) -> T
    where
        T: Copy + From<u8> + Add<Output = T> + Mul<T, Output = T>,
    {
        a * T::from(3) + b
    }

    fn sort(values: &mut [u16]) {
        for i in 1..values.len() {
            let mut j = i;
            while j > 0 && values[j - 1] > values[j] {
                values.swap(j - 1, j);
                j -= 1;
            }
        }
    }

    #[kernel]
    pub fn sundries(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        const COUNT: usize = 5;
        let (mut random, grid) = (Random::new(at.linear() as u32), Grid { cells: data, width: at.width() });
        let (mut window, mut seen, mut best) = ([[0; COUNT]; 2], [false; 4], None);
        for k in 0..COUNT {
            window[k % 2][k] = grid.at((at.x() + k, at.y())) as u16;
            let real = random.real();
            seen[(real * 4.0) as usize] = true;
            if best.is_none() || real > 0.5 {
                best = Some((k, real));
            }
        }
        sort(&mut window[at.x() & 1]);
        let (k, real) = best.expect("the loop has run");
        #[allow(clippy::needless_late_init, reason = "it is the construct under test")]
        let sign;
        if (0.25..0.75).contains(&real) && !seen[k % 4] {
            sign = -1;
        } else {
            sign = std::cmp::max(k as i32, 2).pow(2).rem_euclid(5);
        }
        assert_eq!(window.len(), 2, "it has {} rows", window.len());
        let own = &data[at.linear()];
        out[0] = blend(window[0][COUNT - 1], window[1][3]) as i64 * sign as i64;
        out[1] = (blend(real, f64::EPSILON).clamp(0.1, 2.0).to_degrees() * 1e6).round() as i64;
        out[2] = own.checked_mul(*own).unwrap_or(own.signum()) + own.unsigned_abs().isqrt() as i64 + own.div_euclid(-7);
        out[3] =
            (*own as i8).saturating_add_unsigned(at.x() as u8) as i64 + (at.x() as u8 * 3).next_power_of_two() as i64;
    }

    #[cfg(test)]
    #[allow(dead_code)]
    fn only_for_tests() -> Vec<String> {
        Vec::new()
    }
}
