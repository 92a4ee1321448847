//! Commands that stay on the device: `fill` and `copy`.

use gangway_hal::{Result, bail};

use super::claim::any_claimed;
use super::launch::refuse_known_damage;
use super::{Inner, Locked, Queue, Step};
use crate::data::Span;
use crate::{Arg, DeviceBuffer};

impl Queue {
    /// Sets every element of `target` to a number that its type can hold. It does not wait.
    pub fn fill<'a>(&self, target: &DeviceBuffer, value: impl Into<Arg<'a>>) -> Result<()> {
        let element = target.element_type();
        let pattern =
            value.into().as_element(element).map_err(|error| error.within(format_args!("a buffer of {element}")))?;
        self.device().with_room(|| {
            let (mut books, [target]) = self.0.unclaimed(|| Ok([target.span_on(self.device())?]))?;
            target.check_writable()?;
            if target.bytes > 0 {
                self.0.enqueue(&mut books, Step::fill(&target, pattern))?;
            }
            Ok(())
        })
    }

    /// Copies `length` elements between buffers of one type, as if through a third if they overlap. It does not wait.
    pub fn copy(
        &self,
        source: &DeviceBuffer,
        source_offset: u64,
        target: &DeviceBuffer,
        target_offset: u64,
        length: u64,
    ) -> Result<()> {
        if source.element_type() != target.element_type() {
            bail!(Argument, "cannot copy {source:?} to {target:?}; give buffers of one element type");
        }
        let (queue, device) = (&*self.0, self.device());
        let find = || {
            Ok([source.elements_on(device, source_offset, length)?, target.elements_on(device, target_offset, length)?])
        };
        let [source, target] = find()?;
        target.check_writable()?;
        let between = source.overlaps(&target).then(|| device.new_storage(source.bytes, false)).transpose()?;
        device.with_room(|| {
            let (mut books, [source, target]) = queue.unclaimed(find)?;
            if length == 0 {
                return Ok(());
            }
            refuse_known_damage(&books, [&source].into_iter())?;
            let mut step = Step::copy(between.as_ref().unwrap_or(&source), &target);
            if let Some(between) = &between {
                queue.enqueue(&mut books, Step::copy(&source, between).awaited())?;
                step.entry.temporary_bytes = between.storage.release();
            }
            queue.enqueue(&mut books, step).map(drop)
        })
    }
}

impl Inner {
    /// What `find` gives, and the lock, once the backlog has room and no other call is copying to or from that.
    fn unclaimed<const N: usize>(&self, find: impl Fn() -> Result<[Span; N]>) -> Result<(Locked<'static>, [Span; N])> {
        let mut books = self.admit()?;
        loop {
            let spans = find()?;
            if !any_claimed(&spans) {
                return Ok((books, spans));
            }
            books = self.ledger().await_claim_or_defer(books)?;
        }
    }
}
