//! Finding or making the storage behind a launch's array arguments.

use std::sync::Arc;

use gangway_hal::{Result, bail};
use smallvec::SmallVec;

use super::copy_back::{Output, Temporaries};
use super::ledger::Books;
use super::mapping::{Request, outermost};
use super::{Inner, Step};
use crate::data::{Cluster, HostSection, Presence, Section, Span, Table, clusters};
use crate::kernel::{Operand, Pitfall, Source, Warnings};

/// That of the widest vector.
const MAX_ALIGNMENT: u64 = 128;

/// The storage of each operand; `None` where the launch must make its own.
pub(super) type Spans = SmallVec<[Option<Span>; 4]>;

/// What a launch has made for itself alone.
#[derive(Default)]
pub(super) struct Staged {
    pub temporaries: Temporaries,
    /// What must run before the kernel.
    pub before: Vec<Step>,
    /// What is copied back afterwards.
    pub outputs: Vec<Output>,
}

impl Inner {
    /// The storage that exists already. It makes every check that depends on the table.
    pub(super) fn locate(&self, books: &Books, operands: &[Operand<'_>]) -> Result<Spans> {
        let locate = |operand: &Operand<'_>| {
            let section = match operand.source {
                Source::Buffer(var) => {
                    let span = var.buffer_span(&self.device)?;
                    return if operand.writes { span.check_writable() } else { Ok(()) }.map(|()| Some(span));
                }
                Source::Mapped(host, _) => &host.section,
                Source::Values(_) => return Ok(None),
            };
            match (books.table.find(section)?, operand.map().presence) {
                (Some(_), Presence::Forbidden) => Err(Table::already_present(section)),
                (None, Presence::Required) => Err(Table::absent(section)),
                (mapping, _) => Ok(mapping.map(|mapping| mapping.span_of(section))),
            }
        };
        let mut spans = Spans::new();
        for operand in operands {
            spans.push(locate(operand).map_err(|error| error.within(operand))?);
        }
        Ok(spans)
    }

    /// Makes the checks of [`Inner::stage`], and no storage.
    pub(super) fn check_stage(&self, operands: &[Operand<'_>], spans: &Spans) -> Result<()> {
        let groups = plan(operands, spans)?.groups;
        let snapshots = (0..spans.len()).filter(|&index| needs_snapshot(operands, spans, index));
        let snapshots =
            snapshots.map(|i| spans[i].as_ref().map_or_else(|| operands[i].host().section.bytes, |s| s.bytes));
        self.device.0.allocator.check(groups.iter().map(|group| group.extent.bytes).chain(snapshots))
    }

    /// Gives every operand storage that the kernel may use as the operand says. It runs outside the device's lock.
    pub(super) fn stage(&self, operands: &[Operand<'_>], spans: &mut Spans) -> Result<Staged> {
        let Plan { groups, outputs } = plan(operands, spans)?;
        let mut before = Vec::new();
        let temporaries = self.fill(&groups, |index| Request::of(&operands[index]), Some(&mut before))?;
        let locate =
            |group: usize, host: &HostSection<'_>| temporaries[group].locate(&groups[group].extent, &host.section);
        for (group, cluster) in groups.iter().enumerate() {
            cluster.members.iter().for_each(|&index| spans[index] = Some(locate(group, operands[index].host())));
        }
        let output = |(group, index): (usize, usize)| {
            let (host, bytes) = (operands[index].host(), operands[index].bytes());
            let transit = self.device.goes_in_stream(bytes).then(|| self.device.0.transit.take(bytes)).transpose()?;
            let in_stream = transit.map(|transit| (Arc::new(transit), Arc::default()));
            Ok(Output { span: locate(group, host), argument: operands[index].index(), in_stream })
        };
        let outputs = outputs.into_iter().map(output).collect::<Result<_>>()?;

        let mut staged = Staged { temporaries: Temporaries(temporaries), before, outputs };
        for index in 0..spans.len() {
            if needs_snapshot(operands, spans, index) {
                let source = spans[index].take().expect("it overlaps another");
                let snapshot = self.device.new_storage(source.bytes, false)?;
                spans[index] = Some(snapshot.clone());
                staged.before.push(Step::copy(&source, &snapshot).awaited());
                staged.temporaries.0.push(snapshot);
            }
        }
        Ok(staged)
    }
}

/// The storage that a launch lacks.
struct Plan {
    groups: Vec<Cluster>,
    /// What to copy back: the indices of a group and of an operand.
    outputs: Vec<(usize, usize)>,
}

fn plan(operands: &[Operand<'_>], spans: &Spans) -> Result<Plan> {
    let section = |index: usize| (index, operands[index].host().section);
    let (shared, separate): (Vec<_>, Vec<_>) =
        (0..spans.len()).filter(|&index| spans[index].is_none()).partition(|&index| operands[index].is_mapped());
    let mut groups = clusters(shared.into_iter().map(section))?;
    for (position, &index) in separate.iter().enumerate() {
        let operand = &operands[index];
        let clashes = |other: &&Operand<'_>| other.writes && other.host().section.overlaps(&operand.host().section);
        if let Some(other) = separate[..position].iter().map(|&i| &operands[i]).find(clashes).filter(|_| operand.writes)
        {
            bail!(Argument, "{other} and {operand} reduce into the same element; give each its own");
        }
        groups.extend(clusters(std::iter::once(section(index)))?);
    }

    let mut outputs = Vec::new();
    for (group, cluster) in groups.iter().enumerate() {
        let members = || cluster.members.iter().map(|&index| &operands[index]);
        // Only what the kernel can write goes back, since other threads may own the rest of the array. The same
        // section given twice has the attributes of both.
        let goes_back = |writer: &&Operand<'_>| {
            let section = &writer.host().section;
            let is_same = |other: &Section| other.contains(section) && section.contains(other);
            writer.writes && members().any(|member| member.map().copy_out && is_same(&member.host().section))
        };
        let hosts: Vec<_> = members().filter(goes_back).map(Operand::host).collect();
        hosts.iter().try_for_each(|host| host.section.check_writable())?;
        let index_of = |host| cluster.members.iter().copied().find(|&index| std::ptr::eq(operands[index].host(), host));
        outputs.extend(outermost(hosts.into_iter()).into_iter().filter_map(|host| Some((group, index_of(host)?))));
    }
    Ok(Plan { groups, outputs })
}

/// The offset that each operand is going to have in its storage, snapshots aside.
pub(super) fn offsets(operands: &[Operand<'_>], spans: &Spans) -> Result<SmallVec<[u64; 4]>> {
    let mut offsets: SmallVec<_> = spans.iter().map(|span| span.as_ref().map_or(0, |span| span.offset)).collect();
    if spans.iter().any(Option::is_none) {
        for Cluster { extent, members } in plan(operands, spans)?.groups {
            members.into_iter().for_each(|index| offsets[index] = operands[index].host().section.start - extent.start);
        }
    }
    Ok(offsets)
}

/// Whether a clause could make its data, if that is absent, useless to the launch.
pub(super) fn is_suspect(operand: &Operand<'_>) -> bool {
    let Source::Mapped(_, map) = operand.source else { return false };
    map.copy_in != map.copy_out && map.copy_in == operand.writes
}

pub(super) fn warn_of_clauses(operands: &[Operand<'_>], spans: &Spans, warnings: &Warnings) {
    let absent = || (0..spans.len()).filter(|&index| spans[index].is_none() && is_suspect(&operands[index]));
    // What another operand asks for the same data holds for this one too.
    let is_alone = |index| !(0..spans.len()).any(|other| other != index && overlap(operands, spans, index, other));
    let keeps_result = |index: usize| {
        operands[index].writes && (spans[index].is_some() || operands[index].map().copy_out || !is_alone(index))
    };
    for operand in absent().filter(|&index| is_alone(index)).map(|index| &operands[index]) {
        if !operand.writes {
            let text = "is only read, but copyOut() gives it zeros in place of the caller's values; use copyIn()";
            warnings.once(Pitfall::ZerosIn, operand, format_args!("{text}"));
        } else if !(0..spans.len()).any(keeps_result) {
            let text = "is copyIn() and not mapped, so the launch's result is lost; use copy(), or map the data first";
            warnings.once(Pitfall::ResultLost, operand, format_args!("{text}"));
        }
    }
}

/// Whether the launch can run on `spans` as they are.
pub(super) fn is_in_place(operands: &[Operand<'_>], spans: &Spans) -> bool {
    (0..spans.len()).all(|index| spans[index].is_some() && !needs_snapshot(operands, spans, index))
}

pub(super) fn needs_snapshot(operands: &[Operand<'_>], spans: &Spans, index: usize) -> bool {
    !operands[index].writes
        && (0..spans.len()).any(|other| operands[other].writes && overlap(operands, spans, index, other))
}

fn overlap(operands: &[Operand<'_>], spans: &Spans, first: usize, second: usize) -> bool {
    match (&spans[first], &spans[second]) {
        (Some(first), Some(second)) => first.overlaps(second),
        (None, None) if operands[first].is_mapped() && operands[second].is_mapped() => {
            operands[first].host().section.overlaps(&operands[second].host().section)
        }
        _ => false,
    }
}

/// Refuses two writable operands that overlap.
pub(super) fn check_exclusive(operands: &[Operand<'_>], spans: &Spans) -> Result<()> {
    let writers = || (0..spans.len()).filter(|&index| operands[index].writes);
    for later in writers() {
        if let Some(earlier) = writers().take_while(|&i| i < later).find(|&i| overlap(operands, spans, i, later)) {
            let (earlier, later) = (&operands[earlier], &operands[later]);
            bail!(Argument, "{earlier} and {later} overlap, and the Rust body can write both; give it separate data");
        }
    }
    Ok(())
}

/// Refuses a section that starts where its parameter's type cannot.
pub(super) fn check_alignment(operands: &[Operand<'_>], spans: &Spans) -> Result<()> {
    for (operand, span) in operands.iter().zip(spans) {
        if let Some(Span { storage, offset, bytes: 1.. }) = span
            && let offset = storage.address % MAX_ALIGNMENT + offset
            && !offset.is_multiple_of(operand.pointer.alignment)
        {
            let alignment = operand.pointer.alignment;
            bail!(
                Argument,
                "{operand} starts {offset} bytes into its storage, which must be a multiple of {alignment}"
            );
        }
    }
    Ok(())
}
