//! Finding or making the storage behind a launch's array arguments.

use smallvec::SmallVec;

use super::Inner;
use super::ledger::Books;
use super::mapping::{Request, outermost};
use crate::data::{Cluster, HostSection, Presence, Section, Span, Table, clusters};
use crate::error::{Result, bail};
use crate::kernel::{Operand, Source};

/// The storage of each operand; `None` where the launch must make its own.
pub(super) type Spans = SmallVec<[Option<Span>; 4]>;

/// The storage that a launch has made for itself alone.
#[derive(Default)]
pub(super) struct Staged<'a> {
    pub temporaries: Vec<Span>,
    /// Pairs of a source and its snapshot, to be copied before the kernel runs.
    pub snapshots: Vec<(Span, Span)>,
    /// What is copied back afterwards.
    pub outputs: Vec<(Span, &'a HostSection<'a>)>,
}

impl Inner {
    /// The storage that exists already. It makes every check that depends on the table.
    pub(super) fn locate(&self, books: &Books, operands: &[Operand<'_>]) -> Result<Spans> {
        let locate = |operand: &Operand<'_>| {
            let section = match operand.source {
                Source::Buffer(var) => return var.buffer_span(&self.device).map(Some),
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
    pub(super) fn stage<'a>(&self, operands: &[Operand<'a>], spans: &mut Spans) -> Result<Staged<'a>> {
        let Plan { groups, outputs } = plan(operands, spans)?;
        let temporaries = self.fill(&groups, |index| Request::of(&operands[index]))?;
        let locate =
            |group: usize, host: &HostSection<'_>| temporaries[group].locate(&groups[group].extent, &host.section);
        for (group, cluster) in groups.iter().enumerate() {
            cluster.members.iter().for_each(|&index| spans[index] = Some(locate(group, operands[index].host())));
        }
        let outputs = outputs.into_iter().map(|(group, host)| (locate(group, host), host)).collect();

        let mut staged = Staged { temporaries, snapshots: Vec::new(), outputs };
        for index in 0..spans.len() {
            if needs_snapshot(operands, spans, index) {
                let source = spans[index].take().expect("it overlaps another");
                let snapshot = self.device.new_storage(source.bytes, false)?;
                spans[index] = Some(snapshot.clone());
                staged.temporaries.push(snapshot.clone());
                staged.snapshots.push((source, snapshot));
            }
        }
        Ok(staged)
    }
}

/// The storage that a launch lacks.
struct Plan<'a> {
    groups: Vec<Cluster>,
    /// What to copy back, each with the index of its group.
    outputs: Vec<(usize, &'a HostSection<'a>)>,
}

fn plan<'a>(operands: &[Operand<'a>], spans: &Spans) -> Result<Plan<'a>> {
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
        outputs.extend(outermost(hosts.into_iter()).into_iter().map(|host| (group, host)));
    }
    Ok(Plan { groups, outputs })
}

/// Whether the launch can run on `spans` as they are.
pub(super) fn is_in_place(operands: &[Operand<'_>], spans: &Spans) -> bool {
    (0..spans.len()).all(|index| spans[index].is_some() && !needs_snapshot(operands, spans, index))
}

fn needs_snapshot(operands: &[Operand<'_>], spans: &Spans, index: usize) -> bool {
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

/// Refuses two writable operands that overlap, which Rust's references must never do.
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
        if let Some(Span { offset, bytes: 1.., .. }) = span
            && !offset.is_multiple_of(operand.alignment)
        {
            let alignment = operand.alignment;
            bail!(
                Argument,
                "{operand} starts {offset} bytes into its storage, which must be a multiple of {alignment}"
            );
        }
    }
    Ok(())
}
