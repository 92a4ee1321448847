//! References that are chosen at run time, and the parts of `std` that lean on them.

#[gangway_kernel::portable(lanes)]
pub mod kernels {
    use std::cmp::Ordering;
    use std::ops::{self, IndexMut};

    use gangway_kernel::Index;

    const PRIMES: [i64; 5] = [2, 3, 5, 7, 11];

    fn longer<'a>(a: &'a [i64], b: &'a [i64]) -> &'a [i64] {
        if a.len() > b.len() { a } else { b }
    }

    #[kernel]
    pub fn choices(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (mut even, mut odd, own) = (1, 2, [data[at.linear()], 8, 9]);
        *if data[at.linear()] & 1 == 0 { &mut even } else { &mut odd } += 10;
        let row = longer(&data[..at.x() % 7], if at.y() == 1 { &own } else { &PRIMES });
        out[0] = row[row.len() - 1] + even * 100 + odd;

        let (mut first, mut second) = ([1i64, 2, 3], [0i64; 3]);
        let (mut from, mut to) = (&mut first, &mut second);
        for _ in 0..at.x() % 4 {
            for i in 0..3 {
                to[i] = from[i] + from[(i + 1) % 3] * 2;
            }
            std::mem::swap(&mut from, &mut to);
        }
        out[1] = from[1];

        let rows = [&data[3..], &own[..], &PRIMES[1..]];
        let rest = if at.x() > 40 { None } else { Some(rows[at.x() % 3]) };
        out[2] = rest.unwrap_or(&PRIMES)[2];
        if let Some(cell) = out.get_mut(at.x() % 8) {
            *cell ^= 5;
        }
        if let Some((head, tail)) = rows[at.y()].split_first() {
            out[3] += head + tail[0];
        }
    }

    struct Square([i16; 9]);

    impl ops::Index<(usize, usize)> for Square {
        type Output = i16;

        fn index(&self, (x, y): (usize, usize)) -> &i16 {
            &self.0[y * 3 + x]
        }
    }

    impl IndexMut<(usize, usize)> for Square {
        fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut i16 {
            &mut self.0[y * 3 + x]
        }
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    enum Token {
        End,
        Number(i8),
        Pair(u8, f32),
    }

    fn token(bits: i64) -> Token {
        match bits & 3 {
            0 => Token::End,
            1 => Token::Number((bits >> 2) as i8),
            _ => Token::Pair((bits >> 2) as u8 & 1, (bits >> 3) as f32),
        }
    }

    #[kernel]
    pub fn orders(at: Index, _armed: bool, data: &[i64], #[per_index(4)] out: &mut [i64]) {
        let (a, b, mut square) = (data[at.linear()], data[at.x()], Square([0; 9]));
        for i in 0..9 {
            square[(i % 3, i / 3)] += data[at.linear() + i] as i16;
        }
        square.0[..at.x() % 10].sort_unstable();
        out[0] = square[(1, 1)].into();
        square.0.sort();
        let (Ok(place) | Err(place)) = square.0.binary_search(&(b as i16));
        square.0.rotate_left(place);
        square.0.copy_within(1..4, at.x() % 6);
        for chunk in square.0.chunks(4) {
            out[1] = out[1] * 31 + i64::from(*chunk.iter().max().unwrap()) - i64::from(chunk[0]);
        }
        let order = (a & 3).cmp(&(b & 3)).then((a as f32).total_cmp(&(b as f32)).reverse());
        out[2] = order as i64 + if matches!(token(a).partial_cmp(&token(b)), Some(Ordering::Less)) { 10 } else { 20 };
        out[2] += i64::from(token(a) == token(b)) * 100 + i64::from(Some(a) < (b > 0).then_some(b)) * 1000;

        let bytes: [u8; 4] = a.to_be_bytes()[3..7].try_into().unwrap();
        out[3] = i64::from(u32::from_le_bytes(bytes)) + i64::from(u8::try_from(b >> 3).unwrap_or(9));
        out[3] += i64::from((a as u64 | 1).ilog10()) + i64::from((b as i8).checked_pow(at.x() as u32 % 4).unwrap_or(1));
        out[3] += (a.clamp(-5, 5) as usize % 64).next_multiple_of(size_of::<f32>()) as i64;
    }
}
