//! Launching a kernel.

use gangway_hal::{Argument, Command, LogLevel, Range, Result, View, log};
use smallvec::SmallVec;

use super::claim::any_claimed;
use super::copy_back::{Launched, Output};
use super::ledger::{Audience, Books, Entry, Locked, Ticket, Use, damaged};
use super::staging::{self, Spans, Staged};
use super::{Inner, Queue, Step};
use crate::data::{HostSection, Span};
use crate::kernel::{Bound, Choice, Operand, Source};
use crate::{Arg, Kernel};

/// How far an attempt at a launch got.
enum Attempt {
    Done,
    /// It is enqueued, and its caller waits for the ticket. The result tells whether all its commands are.
    CopiesBack(Option<Ticket>, Staged, Result<()>),
    /// Another thread has mapped or unmapped its data, which now needs another build.
    Overtaken,
}

/// The mappings of a launch's reductions, each with the index of its operand.
type Mirrors = SmallVec<[(usize, Span); 1]>;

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
        let mut may_make_room = true;
        loop {
            let mut bound = Bound::default();
            prepared.bind(kernel, &range, args, &mut bound)?;
            let attempt = if range.count() == 0 {
                queue.run(None, &mut bound)
            } else {
                if prepared.minds_offsets() && bound.operands.iter().any(Operand::may_be_offset) {
                    queue.foresee_offsets(&mut bound)?;
                }
                if log::enabled(LogLevel::Warning) && bound.operands.iter().any(staging::is_suspect) {
                    let spans = queue.locate(&queue.lock(), &bound.operands)?;
                    staging::warn_of_clauses(&bound.operands, &spans, kernel.warnings());
                }
                // A launch that is going to be refused must not use up one of the variants.
                let check_data = || queue.check_data(&bound.operands);
                let choice = prepared.choose(kernel, &range, &bound.arguments, check_data, on_build)?;
                let variant = choice.variant;
                if let Some(in_place) = choice.program.in_place()
                    && let Some(lending) = queue.lend(in_place, &range, &bound.arguments, &bound.operands)?
                {
                    let note = || prepared.note(kernel, variant);
                    match queue.run_in_place(kernel, in_place, &range, bound.arguments, &lending, note)? {
                        true => return Ok(()),
                        false => continue,
                    }
                }
                let attempt = queue.run(Some((kernel, choice, range)), &mut bound);
                if let Ok(Attempt::Done | Attempt::CopiesBack(..)) = attempt {
                    prepared.note(kernel, variant);
                }
                attempt
            };
            match attempt {
                Ok(Attempt::Done) => return Ok(()),
                Ok(Attempt::CopiesBack(last, Staged { temporaries, outputs, .. }, enqueued)) => {
                    let launched = Launched { queue: self.clone(), last, outputs, enqueued, _temporaries: temporaries };
                    return launched.copy_back(|index| match args[index] {
                        Arg::Var(var) => Ok(var),
                        _ => unreachable!("an output is a variable"),
                    });
                }
                Ok(Attempt::Overtaken) => {}
                Err(error) if error.device_is_full() && may_make_room && queue.device.make_room() => {
                    may_make_room = false
                }
                Err(error) => return Err(error),
            }
        }
    }
}

impl Inner {
    /// Gives the views their offsets. These can cost a build, which must not happen under the lock.
    fn foresee_offsets(&self, bound: &mut Bound<'_>) -> Result<()> {
        let spans = self.locate(&self.lock(), &bound.operands)?;
        for (operand, offset) in bound.operands.iter().zip(staging::offsets(&bound.operands, &spans)?) {
            operand.set_view(&mut bound.arguments, View { memory: None, offset, bytes: operand.bytes() });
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

    /// Stages the data, and enqueues the program with all that goes before and after it. An empty launch has no program,
    /// and only applies its clauses. After an error, the caller's and the device's data are as they were.
    fn run(&self, work: Option<(&Kernel, Choice, Range)>, bound: &mut Bound<'_>) -> Result<Attempt> {
        let (mut arguments, operands) = (std::mem::take(&mut bound.arguments), &bound.operands[..]);
        let workspace = match work.as_ref().map_or(0, |(_, choice, _)| choice.workspace_bytes) {
            0 => None,
            bytes => Some(self.device.new_storage(bytes, false).map_err(|error| error.within("its partial results"))?),
        };
        let (mut books, mut spans, mut staged, mirrors) = self.gather(operands)?;
        staged.temporaries.0.extend(workspace.clone());
        let result_of = |index: usize| spans[index].as_ref().expect("each operand has storage");
        let mut after: Vec<_> = mirrors.iter().map(|(index, mirror)| Step::copy(result_of(*index), mirror)).collect();

        let mut launch = None;
        if let Some((kernel, Choice { program, .. }, range)) = work {
            let mut entry = Entry {
                launch: Some((kernel.clone(), range.count())),
                temporary_bytes: staged.temporaries.0.iter().map(|span| span.bytes).sum(),
                audience: if staged.outputs.is_empty() { Audience::Queue } else { Audience::Caller },
                ..Entry::default()
            };
            for (operand, span) in operands.iter().zip(spans.iter_mut().filter_map(Option::take)) {
                if span.offset != 0 && !program.compiled_ahead() && operand.offset_in(&arguments) == 0 {
                    return Ok(Attempt::Overtaken);
                }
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
            launch = Some(Step { command: Command::Launch { program, range, arguments }, entry });
        }
        let mut last = None;
        for step in staged.before.drain(..) {
            last = Some(self.enqueue(&mut books, step)?);
        }
        if let Some(launch) = launch {
            last = Some(self.enqueue(&mut books, launch)?);
        }
        self.status.counters.launches.add(1);
        if staged.outputs.is_empty() {
            drop(books);
            return Ok(Attempt::Done);
        }
        for Output { span, in_stream, .. } in &staged.outputs {
            after.extend(in_stream.iter().map(|(transit, report)| Step::download(span, transit).reporting_to(report)));
        }
        let enqueued = after
            .into_iter()
            .try_for_each(|step| self.enqueue(&mut books, step.awaited()).map(|ticket| last = Some(ticket)));
        Ok(Attempt::CopiesBack(last, staged, enqueued))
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
                if !self.device.capabilities().overlapping_writes {
                    staging::check_exclusive(operands, &spans)?;
                }
                staging::check_alignment(operands, &spans)?;
                return Ok((books, spans));
            }
            books = self.ledger().await_claim_or_defer(books)?;
        }
    }

    /// Storage for every operand, and the lock under which it is sure to be usable.
    fn gather(&self, operands: &[Operand<'_>]) -> Result<(Locked<'static>, Spans, Staged, Mirrors)> {
        loop {
            let (mut books, mut spans) = self.place(self.admit()?, operands)?;
            if staging::is_in_place(operands, &spans) {
                return Ok((books, spans, Staged::default(), Mirrors::new()));
            }
            // Earlier launches may be done with temporary storage that this one can reuse.
            books.poll_account(self.account);
            drop(books);
            let shared: Vec<_> = spans.iter().flatten().cloned().collect();
            let staged = self.stage(operands, &mut spans)?;
            staging::check_alignment(operands, &spans)?;
            let mut books = self.lock();
            let mirrors = loop {
                let mirrors = mirrors(&books, operands)?;
                if !any_claimed(shared.iter().chain(mirrors.iter().map(|(_, span)| span))) {
                    break mirrors;
                }
                books = self.ledger().await_claim(books);
            };
            // Otherwise another thread has unmapped something meanwhile.
            if shared.iter().all(|span| span.storage.is_live()) {
                return Ok((books, spans, staged, mirrors));
            }
        }
    }
}

/// Where the results of a launch's reductions are mapped. They go there as well as to the caller.
pub(super) fn mirrors(books: &Books, operands: &[Operand<'_>]) -> Result<Mirrors> {
    let mut mirrors = Mirrors::new();
    for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.writes) {
        let Source::Values(HostSection { section, .. }) = operand.source else { continue };
        match books.table.find(section) {
            Ok(mapping) => mirrors.extend(mapping.map(|mapping| (index, mapping.span_of(section)))),
            // One element that is mapped as another type has only ever gone to the caller.
            Err(_) if section.bytes == section.element.bytes() => {}
            Err(error) => return Err(error.within(operand)),
        }
    }
    Ok(mirrors)
}

/// Keeps a kernel from running on data that is known to be undefined. What is not known yet shows when it retires.
pub(super) fn refuse_known_damage<'s>(books: &Books, spans: impl Iterator<Item = &'s Span>) -> Result<()> {
    for span in spans {
        if let Some(cause) = span.damage()
            && !books.is_pending(span.storage.history().writer)
        {
            return Err(damaged(&cause));
        }
    }
    Ok(())
}
