//! Finds spans of a row in which a kernel's steady checks all pass, so that its vectors can run without them.

/// A shorter span, in vectors, does not repay the search.
const SHORTEST: u64 = 4;
/// The most lanes in a span. A ramp of 32 bits must be able to count them.
const LONGEST: u64 = 1 << 20;
const LONGEST_PAUSE: u32 = 64;

/// After each search that fails, it lets twice as many vectors pass before the next.
#[derive(Default)]
pub struct Spans {
    pause: u32,
    waiting: u32,
}

impl Spans {
    /// How many of the `left` indices from here on need no checks: whole vectors, or none. `passes` tests a count.
    #[inline(always)]
    pub fn next(&mut self, left: u64, lanes: usize, passes: &dyn Fn(usize) -> bool) -> u64 {
        let vectors = left.min(LONGEST) / lanes as u64;
        if vectors < SHORTEST {
            0
        } else if self.waiting > 0 {
            self.waiting -= 1;
            0
        } else {
            self.search(vectors, lanes, passes) * lanes as u64
        }
    }

    #[inline(never)]
    fn search(&mut self, vectors: u64, lanes: usize, passes: &dyn Fn(usize) -> bool) -> u64 {
        let passes = |vectors: &u64| passes(*vectors as usize * lanes);
        if !passes(&SHORTEST) {
            (self.waiting, self.pause) = (self.pause, (2 * self.pause + 1).min(LONGEST_PAUSE));
            return 0;
        }
        self.pause = 0;
        // Mostly it is the whole row, or all but a stencil's edge.
        [vectors, vectors - 1].into_iter().find(passes).unwrap_or_else(|| {
            let longer =
                (1..).map(|doublings| SHORTEST << doublings).take_while(|span| *span < vectors && passes(span));
            longer.last().unwrap_or(SHORTEST)
        })
    }
}
