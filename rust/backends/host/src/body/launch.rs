//! Decides how many threads a launch is worth, and hands its pieces out.
//!
//! The size of a range says little of its cost, so each kernel remembers its pace. A launch that is expected to be
//! brief stays on the calling thread, but times its first piece, and shares the rest out if the guess was wrong.

use std::ops::Range as Span;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::Instant;

use gangway_hal::{Argument, Flow, Range, Result, Streamed, error};
use gangway_kernel::abi;

use super::call::{Worker, invoke};
use super::declared::Declared;
use super::streamed::{Buffers, MIN_ROWS};
use super::{parts, team};

/// Below this, a helper would arrive too late to pay for its wake-up.
const WORTH_SHARING_NANOS: f32 = 30_000.0;
/// The shortest piece that is worth claiming.
const PIECE_NANOS: f32 = 10_000.0;
/// A shorter time is mostly the calls' own, and so says only that an index is no slower than that.
const OVERHEAD_NANOS: f32 = 1_000.0;
const MAX_PIECES_PER_THREAD: u64 = 32;

/// The nanoseconds that one index has lately taken one thread, as the bits of an `f32`; zero until a launch has run.
#[derive(Default)]
pub(super) struct Pace(AtomicU32);

impl Pace {
    fn get(&self) -> Option<f32> {
        Some(f32::from_bits(self.0.load(Ordering::Relaxed))).filter(|&pace| pace > 0.0)
    }

    /// It rises at once and falls in steps, since a heavy launch on one thread loses more than a light one on many.
    fn record(&self, nanos: f32, indices: u64) {
        let (old, sample) = (self.get().unwrap_or(0.0), nanos.max(1.0) / indices as f32);
        // Leaving it alone when it is about right keeps its cache line shared between launching threads.
        let slower = sample > old * 1.25 && (nanos > OVERHEAD_NANOS || old == 0.0);
        if slower || sample < old * 0.75 {
            self.0.store(sample.max(old / 4.0).to_bits(), Ordering::Relaxed);
        }
    }
}

/// One launch. Its work is counted in units: work-groups if they matter to the body, else indices.
pub(super) struct Launch<'a> {
    pub declared: &'a Declared,
    pub function: abi::Function,
    pub features: u64,
    pub range: &'a Range,
    pub arguments: &'a [Argument],
    pub streamed: &'a [Streamed<'a>],
}

impl Launch<'_> {
    /// Runs these row-major indices, which must be all of them if groups matter.
    pub(super) fn run(&self, indices: Span<u64>, pace: &Pace) -> Result<()> {
        let (count, threads) = (indices.end - indices.start, team::threads() as u64);
        let units = self.group().map_or(indices, |group| 0..count / group.iter().product::<u64>());
        if units.end - units.start <= 1 || threads == 1 {
            return self.alone(units);
        }
        let expected = pace.get().map_or(f32::INFINITY, |pace| pace * count as f32);
        let nanos = if expected < WORTH_SHARING_NANOS {
            self.brief(units, threads)?
        } else {
            self.shared(units, expected, threads)?
        };
        pace.record(nanos, count);
        Ok(())
    }

    fn group(&self) -> Option<[u64; 3]> {
        self.range.group_size().filter(|_| self.declared.has_private)
    }

    fn round(&self, units: u64) -> u64 {
        if self.group().is_some() {
            return units.max(1);
        }
        // Each piece of a stencil copies the rows around it too.
        let is_stencil = self.streamed.iter().any(|array| matches!(array.flow, Flow::Stencil { .. }));
        parts::round_piece(self.range, if is_stencil { units.max(MIN_ROWS * self.range.size()[0]) } else { units })
    }

    fn own_buffers(&self) -> Buffers<'_> {
        Buffers::new(self.streamed).expect("the calling thread can reach its own data")
    }

    fn alone(&self, units: Span<u64>) -> Result<()> {
        let mut worker = Worker::new(self.declared, self.arguments)?;
        self.piece(&mut worker, &mut self.own_buffers(), units)?;
        worker.contribute();
        Ok(())
    }

    /// Returns the nanoseconds that one thread would take for all the units, as does `shared`.
    fn brief(&self, span: Span<u64>, threads: u64) -> Result<f32> {
        let units = span.end - span.start;
        let first = if self.declared.coarse { units } else { self.round(units / 16).min(units) };
        let (mut worker, start) = (Worker::new(self.declared, self.arguments)?, Instant::now());
        let mut buffers = self.own_buffers();
        self.piece(&mut worker, &mut buffers, span.start..span.start + first)?;
        let first_nanos = nanos_since(start);
        let rest_nanos = first_nanos * (units - first) as f32 / first as f32;
        if rest_nanos > 2.0 * WORTH_SHARING_NANOS {
            worker.contribute();
            return Ok(first_nanos + self.shared(span.start + first..span.end, rest_nanos, threads)?);
        }
        self.piece(&mut worker, &mut buffers, span.start + first..span.end)?;
        worker.contribute();
        Ok(nanos_since(start))
    }

    fn shared(&self, units: Span<u64>, expected_nanos: f32, threads: u64) -> Result<f32> {
        let count = units.end - units.start;
        let most = if self.declared.coarse { threads } else { threads * MAX_PIECES_PER_THREAD };
        let length = self.round(count.div_ceil(((expected_nanos / PIECE_NANOS) as u64).clamp(2, most)));
        let pieces = count.div_ceil(length);
        let (next, busy_nanos, failure) = (AtomicU64::new(0), AtomicU64::new(0), OnceLock::new());
        let turn = parking_lot::Mutex::new(());
        let work = || -> Result<()> {
            let Some(mut buffers) = Buffers::new(self.streamed) else { return Ok(()) };
            let (mut worker, start) = (Worker::new(self.declared, self.arguments)?, Instant::now());
            while let piece = next.fetch_add(1, Ordering::Relaxed)
                && piece < pieces
            {
                let first = units.start + piece * length;
                self.piece(&mut worker, &mut buffers, first..first.saturating_add(length).min(units.end))?;
            }
            busy_nanos.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
            let _turn = turn.lock();
            worker.contribute();
            Ok(())
        };
        team::share(pieces as usize, &|| {
            if let Err(error) = work() {
                next.store(pieces, Ordering::Relaxed);
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(busy_nanos.into_inner() as f32), Err)
    }

    fn piece(&self, worker: &mut Worker<'_>, buffers: &mut Buffers<'_>, units: Span<u64>) -> Result<()> {
        let size = self.range.size();
        let Some(group) = self.group() else {
            return buffers.pass(self.range, units, worker, |worker, range, indices| {
                parts::of_indices(range.size(), indices).try_for_each(|bounds| {
                    worker.start_group();
                    self.part(worker, range, bounds)
                })
            });
        };
        for number in units {
            worker.start_group();
            parts::of_group(size, group, number).try_for_each(|bounds| self.part(worker, self.range, bounds))?;
        }
        Ok(())
    }

    fn part(&self, worker: &Worker<'_>, range: &Range, bounds: parts::Bounds) -> Result<()> {
        // SAFETY: the runtime has checked the arguments against this kernel's parameters and keeps their memory for
        // it, each index is in one part only, and the CPU has the features.
        unsafe { invoke(self.function, range, bounds, self.features, worker.arguments()) }
            .map_err(|reason| error!(Kernel, "the kernel {} failed: {reason}", self.declared.name))
    }
}

fn nanos_since(start: Instant) -> f32 {
    let elapsed = start.elapsed();
    elapsed.as_secs() as f32 * 1e9 + elapsed.subsec_nanos() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_rises_at_once_falls_in_steps_and_ignores_overhead() {
        let pace = Pace::default();
        let after = |nanos, indices| {
            pace.record(nanos, indices);
            pace.get().unwrap()
        };
        assert_eq!(after(256.0, 1024), 0.25);
        assert_eq!(after(200.0, 2), 0.25);
        assert_eq!(after(8192.0, 1024), 8.0);
        assert_eq!([after(256.0, 1024), after(256.0, 1024), after(256.0, 1024)], [2.0, 0.5, 0.25]);
    }
}
