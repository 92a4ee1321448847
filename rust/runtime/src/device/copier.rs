//! Transfers that are over when they return, for storage that no command is writing.
//!
//! They are commands like any other, on a stream of their own, so that they wait for no queue. A large one goes piece by
//! piece through a few reused buffers, and the device copies one piece while this thread copies another.

use std::collections::VecDeque;
use std::sync::Arc;

use gangway_hal::{Command, Event, Memory, Pattern, Result, Stream, View};
use parking_lot::Mutex;

use super::Device;
use crate::data::{HostSection, LARGEST_TRANSIT_BYTES, Transit};

/// More streams than this are released after use.
const SPARE_STREAMS: usize = 8;
const PIECES_IN_FLIGHT: usize = 3;
/// A smaller piece costs more in commands than it hides of the copying.
const MIN_PIECE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct IdleStreams(Mutex<Vec<Box<dyn Stream>>>);

/// A stream, and its commands that have not been waited for, each with what it needs until then.
struct Flight<T> {
    stream: Box<dyn Stream>,
    commands: Commands<T>,
}

struct Commands<T>(VecDeque<(Arc<dyn Event>, T)>);

impl<T> Drop for Commands<T> {
    fn drop(&mut self) {
        self.0.iter().for_each(|(event, _)| event.wait());
    }
}

impl<T> Flight<T> {
    /// `more_follow` starts the command at once. The wait starts the last one.
    fn add(&mut self, command: Command, kept: T, more_follow: bool) -> Result<()> {
        self.commands.0.push_back((self.stream.enqueue(command, &[])?, kept));
        if more_follow { self.stream.flush() } else { Ok(()) }
    }

    /// Waits until at most `left` commands are in flight, and passes on what the others have kept.
    fn land(&mut self, left: usize, mut take: impl FnMut(T) -> Result<()>) -> Result<()> {
        while self.commands.0.len() > left {
            let (event, kept) = self.commands.0.pop_front().expect("there is one");
            event.wait();
            event.outcome().and_then(|_| take(kept))?;
        }
        Ok(())
    }
}

/// The offset and the length of each piece, and whether another follows.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u64, bool)> {
    let piece = (bytes / 8).next_power_of_two().clamp(MIN_PIECE_BYTES, LARGEST_TRANSIT_BYTES);
    (0..bytes).step_by(piece as usize).map(move |offset| (offset, piece.min(bytes - offset), offset + piece < bytes))
}

impl Device {
    /// Whether a transfer of this size is best left to the stream of the queue that needs it, in one piece.
    pub(crate) fn goes_in_stream(&self, bytes: u64) -> bool {
        (1..=MIN_PIECE_BYTES).contains(&bytes) && self.capabilities().direct_from_bytes.is_none_or(|from| bytes < from)
    }

    fn direct<'v>(&self, view: &'v View) -> Option<&'v dyn Memory> {
        let is_quicker = self.capabilities().direct_from_bytes.is_some_and(|from| view.bytes >= from);
        view.memory.as_deref().filter(|_| is_quicker)
    }

    pub(crate) fn write_now(&self, target: View, host: &HostSection<'_>) -> Result<()> {
        self.with_room(|| match self.direct(&target) {
            _ if target.bytes == 0 => Ok(()),
            Some(memory) => memory.write(target.offset, target.bytes, &mut |bytes| host.read(bytes)),
            None => self.in_flight(|flight| {
                for (offset, bytes, more) in pieces(target.bytes) {
                    flight.land(PIECES_IN_FLIGHT - 1, |_| Ok(()))?;
                    let transit = self.0.transit.holding(&host.part(offset, bytes))?;
                    flight.add(transit.upload(target.part(offset, bytes)), transit, more)?;
                }
                flight.land(0, |_| Ok(()))
            }),
        })
    }

    pub(crate) fn read_now(&self, source: View, host: &HostSection<'_>) -> Result<()> {
        let deliver = |(transit, offset, bytes): (Transit, _, _)| transit.deliver(&host.part(offset, bytes));
        self.with_room(|| match self.direct(&source) {
            _ if source.bytes == 0 => Ok(()),
            Some(memory) => memory.read(source.offset, source.bytes, &mut |bytes| host.write(bytes)),
            None => self.in_flight(|flight| {
                for (offset, bytes, more) in pieces(source.bytes) {
                    flight.land(PIECES_IN_FLIGHT - 1, deliver)?;
                    let transit = self.0.transit.take(bytes)?;
                    flight.add(transit.download(source.part(offset, bytes)), (transit, offset, bytes), more)?;
                }
                flight.land(0, deliver)
            }),
        })
    }

    pub(crate) fn fill_now(&self, target: View, pattern: Pattern) -> Result<()> {
        let fill = |flight: &mut Flight<()>| {
            flight.add(Command::Fill { target: target.clone(), pattern }, (), false)?;
            flight.land(0, Ok)
        };
        if target.bytes == 0 { Ok(()) } else { self.with_room(|| self.in_flight(fill)) }
    }

    fn in_flight<T>(&self, work: impl FnOnce(&mut Flight<T>) -> Result<()>) -> Result<()> {
        let spare = self.0.idle_streams.0.lock().pop();
        let stream = spare.map_or_else(|| self.0.backend.new_stream(false), Ok)?;
        let mut flight = Flight { stream, commands: Commands(VecDeque::new()) };
        let outcome = work(&mut flight);
        drop(flight.commands);
        // A stream on which something failed is not used again.
        outcome?;
        let mut spares = self.0.idle_streams.0.lock();
        if spares.len() < SPARE_STREAMS {
            spares.push(flight.stream);
        }
        Ok(())
    }
}
