//! Launching a kernel.

use std::sync::Arc;

use super::claim::any_claimed;
use super::ledger::{Books, Entry, Locked, Ticket, Use, damaged};
use super::staging::{self, Spans, Staged};
use super::{Inner, Queue};
use crate::backend::{Argument, Command, Program, View};
use crate::data::Span;
use crate::kernel::{Bound, Operand};
use crate::{Arg, Kernel, Range, Result};

impl Queue {
    /// Runs `kernel` once for each index of `range`.
    ///
    /// It has read the arguments when it returns. It waits for the kernel only if it copies something back.
    pub fn launch(&self, kernel: &Kernel, range: Range, args: &[Arg<'_>]) -> Result<()> {
        let queue = &*self.0;
        queue.check_open()?;
        let counters = &queue.status.counters;
        let add_time = |duration| counters.add_time(&counters.build_nanos, duration);
        let on_build = counters.profiling.then_some(&add_time as _);
        let prepared = kernel.prepared(&queue.device, on_build)?;
        let mut bound = Bound::default();
        prepared.bind(kernel, &range, args, &mut bound)?;

        if range.count() == 0 {
            return queue.apply_clauses(&bound.operands);
        }
        if !queue.device.is_host() && bound.operands.iter().any(Operand::may_be_offset) {
            queue.foresee_offsets(&mut bound)?;
        }
        // A launch that is going to be refused must not use up one of the variants.
        let check_data = || queue.check_data(&bound.operands);
        let body = prepared.choose(kernel, &range, &bound.arguments, check_data, on_build)?;
        if let Some(in_place) = body.program.in_place()
            && let Some(lending) = queue.lend(in_place, &range, &bound.arguments, &bound.operands)?
        {
            prepared.note(kernel, body.variant);
            return queue.run_in_place(kernel, in_place, &range, bound.arguments, &lending);
        }
        let staged = queue.run(kernel, body.program, range, &mut bound)?;
        prepared.note(kernel, body.variant);
        staged.map_or(Ok(()), |(ticket, staged)| queue.copy_back(Some(ticket), &staged))
    }
}

impl Inner {
    /// Gives the views their likely offsets. These can cost a build, which should not happen under the lock.
    fn foresee_offsets(&self, bound: &mut Bound<'_>) -> Result<()> {
        let spans = self.locate(&self.lock(), &bound.operands)?;
        for (operand, span) in bound.operands.iter().zip(spans) {
            if let Some(span) = span {
                operand.set_view(&mut bound.arguments, View { memory: None, ..span.view() });
            }
        }
        Ok(())
    }

    /// Makes the checks of [`Inner::run`], and changes nothing.
    fn check_data(&self, operands: &[Operand<'_>]) -> Result<()> {
        let (books, spans) = self.place(self.lock(), operands)?;
        refuse_known_damage(&books, spans.iter().flatten())?;
        drop(books);
        self.check_stage(operands, &spans)
    }

    /// All that an empty launch does.
    fn apply_clauses(&self, operands: &[Operand<'_>]) -> Result<()> {
        let (books, _, staged) = self.gather(operands)?;
        drop(books);
        self.status.counters.launches.add(1);
        self.copy_back(None, &staged)
    }

    /// Stages the data and enqueues the program. It returns what is left to copy back, if anything.
    fn run<'a>(
        &self,
        kernel: &Kernel,
        program: Arc<dyn Program>,
        range: Range,
        bound: &mut Bound<'a>,
    ) -> Result<Option<(Ticket, Staged<'a>)>> {
        let (mut arguments, operands) = (std::mem::take(&mut bound.arguments), &bound.operands[..]);
        let workspace = match program.workspace_bytes(&range, &arguments)? {
            0 => None,
            bytes => Some(self.device.new_storage(bytes, false).map_err(|error| error.within("its partial results"))?),
        };
        let (mut books, mut spans, mut staged) = self.gather(operands)?;
        staged.temporaries.extend(workspace.clone());
        let mut entry = Entry {
            launch: Some((kernel.clone(), range.count())),
            temporary_bytes: staged.temporaries.iter().map(|span| span.bytes).sum(),
            awaited: !staged.outputs.is_empty(),
            ..Entry::default()
        };
        for (operand, span) in operands.iter().zip(spans.iter_mut().filter_map(Option::take)) {
            operand.set_view(&mut arguments, span.view());
            if span.bytes > 0 {
                entry.uses.push((span, if operand.writes { Use::Modify } else { Use::Read }));
            }
        }
        refuse_known_damage(&books, entry.uses.iter().map(|(span, _)| span))?;
        if let Some(workspace) = workspace {
            arguments.push(Argument::Global(workspace.view()));
            entry.uses.push((workspace, Use::Overwrite));
        }
        for (source, snapshot) in &staged.snapshots {
            let command = Command::Copy { source: source.view(), target: snapshot.view() };
            let uses = [(source.clone(), Use::Read), (snapshot.clone(), Use::Overwrite)].into_iter().collect();
            self.enqueue(&mut books, command, Entry { uses, awaited: true, ..Entry::default() })?;
        }
        let ticket = self.enqueue(&mut books, Command::Launch { program, range, arguments }, entry)?;
        drop(books);
        self.status.counters.launches.add(1);
        if staged.outputs.is_empty() {
            for span in &staged.temporaries {
                span.storage.release();
            }
            return Ok(None);
        }
        Ok(Some((ticket, staged)))
    }

    /// Finds the storage that exists, once no other call is copying to or from it.
    pub(super) fn place(
        &self,
        mut books: Locked<'static>,
        operands: &[Operand<'_>],
    ) -> Result<(Locked<'static>, Spans)> {
        loop {
            let spans = self.locate(&books, operands)?;
            if !any_claimed(spans.iter().flatten()) {
                if self.device.is_host() {
                    staging::check_exclusive(operands, &spans)?;
                }
                staging::check_alignment(operands, &spans)?;
                return Ok((books, spans));
            }
            books = self.ledger().await_claim(books);
        }
    }

    /// Storage for every operand, and the lock under which it is sure to be usable.
    fn gather<'a>(&self, operands: &[Operand<'a>]) -> Result<(Locked<'static>, Spans, Staged<'a>)> {
        loop {
            let (mut books, mut spans) = self.place(self.admit()?, operands)?;
            if staging::is_in_place(operands, &spans) {
                return Ok((books, spans, Staged::default()));
            }
            // Earlier launches may be done with temporary storage that this one can reuse.
            books.poll_lane(self.lane);
            drop(books);
            let shared: Vec<_> = spans.iter().flatten().cloned().collect();
            let staged = self.stage(operands, &mut spans)?;
            staging::check_alignment(operands, &spans)?;
            let mut books = self.lock();
            while any_claimed(&shared) {
                books = self.ledger().await_claim(books);
            }
            // Otherwise another thread has unmapped something meanwhile.
            if shared.iter().all(|span| span.storage.is_live()) {
                return Ok((books, spans, staged));
            }
        }
    }

    fn copy_back(&self, launch: Option<Ticket>, staged: &Staged<'_>) -> Result<()> {
        drop(self.ledger().complete(self.lock(), launch));
        if let Some(failure) = staged.outputs.iter().find_map(|(span, _)| span.damage()) {
            return Err(failure);
        }
        staged.outputs.iter().try_for_each(|(span, host)| self.download(span, host))
    }
}

/// Keeps a kernel from running on data that is known to be undefined. What is not known yet shows when it retires.
fn refuse_known_damage<'s>(books: &Books, spans: impl Iterator<Item = &'s Span>) -> Result<()> {
    for span in spans {
        if let Some(cause) = span.damage()
            && !books.is_pending(span.storage.history().writer)
        {
            return Err(damaged(&cause));
        }
    }
    Ok(())
}
