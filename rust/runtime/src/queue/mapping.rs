//! Making and ending mappings: the rules that `data`, `enter` and `exit` share.

use gangway_hal::{Pattern, Result, bail};

use super::claim::{Claim, any_claimed};
use super::ledger::Books;
use super::{Errand, Inner, Queue, Step};
use crate::Var;
use crate::data::{
    Clause, Cluster, HostSection, Key, Map, Mapping, Place, Presence, Section, Span, Table, check_unwrapped, clusters,
};
use crate::kernel::Operand;

/// One variable of a call.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub host: &'a HostSection<'a>,
    pub map: Map,
    /// Whether a kernel is about to write all of it, and to read none.
    pub is_overwritten: bool,
}

impl<'a> Request<'a> {
    pub fn of(operand: &Operand<'a>) -> Self {
        Self { host: operand.host(), map: operand.map(), is_overwritten: operand.is_overwritten }
    }
}

/// Which of a mapping's two counts a call changes.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Structured,
    Dynamic,
}

impl Count {
    fn of(self, mapping: &mut Mapping) -> &mut u64 {
        match self {
            Self::Structured => &mut mapping.structured,
            Self::Dynamic => &mut mapping.dynamic,
        }
    }

    /// Whether taking `amount` from it leaves the mapping with no count at all.
    fn ends(self, mapping: &mut Mapping, amount: u64) -> bool {
        mapping.structured + mapping.dynamic <= amount.min(*self.of(mapping))
    }
}

/// A mapping that a call names. However many of its variables lie in it, the call counts once.
#[derive(Clone)]
pub(super) struct Named {
    pub section: Section,
    pub span: Span,
}

impl Named {
    fn of(mapping: &Mapping) -> Self {
        Self { section: mapping.section, span: mapping.span.clone() }
    }

    fn key(&self) -> Key {
        Key::of(&self.section)
    }

    /// Its entry, unless that has gone with its array.
    fn entry<'t>(&self, table: &'t mut Table) -> Option<&'t mut Mapping> {
        table.get(self.key()).filter(|_| self.span.storage.is_live())
    }
}

fn distinct(mut named: Vec<Named>) -> Vec<Named> {
    named.sort_by_key(Named::key);
    named.dedup_by_key(|named| named.key());
    named
}

impl Queue {
    /// Maps data until a matching [`Queue::exit`].
    pub fn enter(&self, vars: &[Var<'_>]) -> Result<()> {
        self.0.map(&self.0.requests(vars, Place::Enter)?, Count::Dynamic).map(drop)
    }

    /// Undoes one [`Queue::enter`]. Data that is absent is left alone.
    pub fn exit(&self, vars: &[Var<'_>]) -> Result<()> {
        self.exit_by(vars, 1)
    }

    /// Undoes every [`Queue::enter`] of this data.
    pub fn force_exit(&self, vars: &[Var<'_>]) -> Result<()> {
        self.exit_by(vars, u64::MAX)
    }

    fn exit_by(&self, vars: &[Var<'_>], amount: u64) -> Result<()> {
        self.0.check_open()?;
        let requests = self.0.requests(vars, Place::Exit)?;
        self.0.unmap(&requests, Count::Dynamic, amount, |table| {
            let found = requests.iter().filter_map(|request| table.find(&request.host.section).transpose());
            Ok(distinct(found.map(|mapping| mapping.map(Named::of)).collect::<Result<_>>()?))
        })
    }
}

impl Inner {
    /// Checks `vars` for `place`, and leaves out the device buffers, which need no mapping.
    pub(super) fn requests<'a>(&self, vars: &'a [Var<'a>], place: Place) -> Result<Vec<Request<'a>>> {
        let mut requests = Vec::with_capacity(vars.len());
        for var in vars {
            if let Clause::Map(map) = Clause::of(var, place)? {
                let host = var.host()?;
                if map.copy_out || place != Place::Exit {
                    check_unwrapped(&host.section)?;
                }
                if map.copy_out {
                    host.section.check_writable()?;
                }
                requests.push(Request { host, map, is_overwritten: false });
            } else {
                var.buffer_span(&self.device)?;
            }
        }
        Ok(requests)
    }

    /// Adds one to `count` of every mapping that the requests name, making those that are absent.
    pub(super) fn map(&self, requests: &[Request<'_>], count: Count) -> Result<Vec<Named>> {
        let mut books = self.lock();
        let (mut named, absent) = loop {
            self.check_open()?;
            let (present, absent) = plan(&books.table, requests)?;
            let is_arriving = |cluster: &Cluster| books.arriving.iter().any(|other| other.touches(&cluster.extent));
            if !any_claimed(present.iter().map(|named| &named.span)) && !absent.iter().any(is_arriving) {
                break (present, absent);
            }
            books = self.ledger().await_claim_or_defer(books)?;
        };
        let add_one = |books: &mut Books, named: &[Named]| {
            for named in named {
                *count.of(named.entry(&mut books.table).expect("it is claimed or under the lock")) += 1;
            }
        };
        if absent.is_empty() {
            add_one(&mut books, &named);
            return Ok(named);
        }

        let arriving = absent.iter().map(|cluster| cluster.extent).collect();
        let _claim = Claim::new(self.ledger(), &mut books, named.iter().map(|named| &named.span), arriving);
        drop(books);
        let request = |index: usize| requests[index];
        let spans = self.fill(&absent, request, None)?;
        let mut mappings = Vec::with_capacity(absent.len());
        for (cluster, span) in absent.iter().zip(spans) {
            let _anchor = request(cluster.members[0]).host.data().anchor()?;
            mappings.push(Mapping { section: cluster.extent, span, structured: 0, dynamic: 0, _anchor });
        }
        named.extend(mappings.iter().map(Named::of));
        let mut books = self.lock();
        mappings.into_iter().for_each(|mapping| books.table.insert(mapping));
        add_one(&mut books, &named);
        drop(books);
        Ok(named)
    }

    /// Storage for each cluster, with the members that ask for it copied in and the rest zero. With `steps`, what is best
    /// done in this queue's stream is left to those.
    pub(super) fn fill<'a>(
        &self,
        clusters: &[Cluster],
        request: impl Fn(usize) -> Request<'a>,
        mut steps: Option<&mut Vec<Step>>,
    ) -> Result<Vec<Span>> {
        let inputs = |cluster: &Cluster| {
            let members = cluster.members.iter().map(|&index| request(index));
            outermost(members.filter(|member| member.map.copy_in).map(|member| member.host))
        };
        // Everything is allocated before anything is copied, so that a refusal comes at once and counts no transfer.
        let allocate = |cluster: &Cluster| {
            let inputs = inputs(cluster);
            // A member that shares its storage with another may be read through that one.
            let is_overwritten = matches!(cluster.members[..], [only] if request(only).is_overwritten);
            let is_covered = is_overwritten || inputs.iter().any(|input| input.section.contains(&cluster.extent));
            let (span, is_zero) = self.device.new_raw_storage(cluster.extent.bytes)?;
            Ok((span, inputs, !is_covered && !is_zero))
        };
        let allocated = clusters.iter().map(allocate).collect::<Result<Vec<_>>>()?;
        let load = |(cluster, (span, inputs, needs_zeros)): (&Cluster, (Span, Vec<&HostSection<'_>>, bool))| {
            let mut steps = steps.as_mut().filter(|_| inputs.is_empty() || self.device.goes_in_stream(span.bytes));
            match &mut steps {
                Some(steps) if needs_zeros => steps.push(Step::fill(&span, Pattern::ZERO).awaited()),
                None if needs_zeros => self.device.fill_now(span.view(), Pattern::ZERO)?,
                _ => {}
            }
            for host in inputs {
                let target = span.locate(&cluster.extent, &host.section);
                match &mut steps {
                    Some(steps) => steps.push(self.stage_upload(&target, host)??.awaited()),
                    None => self.upload(&target, host)?,
                }
            }
            Ok(span)
        };
        clusters.iter().zip(allocated).map(load).collect()
    }

    /// Takes `amount` from `count` of the mappings that `find` gives. Those that have no count left are copied back,
    /// as the requests ask, and released, even if the copy fails.
    pub(super) fn unmap(
        &self,
        requests: &[Request<'_>],
        count: Count,
        amount: u64,
        find: impl Fn(&Table) -> Result<Vec<Named>>,
    ) -> Result<()> {
        let mut books = self.lock();
        if Errand::is_running() && requests.iter().any(|request| request.map.copy_out) {
            // An errand can be deferred only before the counts change.
            let mut ending = find(&books.table)?;
            ending.retain(|named| named.entry(&mut books.table).is_some_and(|mapping| count.ends(mapping, amount)));
            for named in ending {
                books = self.settle_or_defer(books)?;
                let writer = named.span.storage.history().writer;
                books = self.ledger().complete_or_defer(books, writer)?;
            }
        }
        let mut ending = loop {
            let named = find(&books.table)?;
            if !any_claimed(named.iter().map(|named| &named.span)) {
                break named;
            }
            books = self.ledger().await_claim_or_defer(books)?;
        };
        ending.retain(|named| {
            named.entry(&mut books.table).is_some_and(|mapping| {
                let ends = count.ends(mapping, amount);
                *count.of(mapping) = count.of(mapping).saturating_sub(amount);
                ends
            })
        });

        // Sorted by key, `ending` gives each output's mapping in one search.
        ending.sort_by_key(Named::key);
        let outputs = outermost(requests.iter().filter(|request| request.map.copy_out).map(|request| request.host));
        let locate = |host: &HostSection<'_>| {
            let named = ending[..ending.partition_point(|named| named.key() <= Key::of(&host.section))].last()?;
            named.section.contains(&host.section).then(|| named.span.locate(&named.section, &host.section))
        };
        let outputs: Vec<_> = outputs.into_iter().filter_map(|host| Some((locate(host)?, host))).collect();

        // The mappings stay until the data is back, so that whoever maps it next copies in the new values.
        let claim = Claim::new(self.ledger(), &mut books, ending.iter().map(|named| &named.span), Vec::new());
        let mut outcome = Ok(());
        if !outputs.is_empty() {
            outcome = self.settle(books).map(drop);
            for (span, host) in &outputs {
                outcome = outcome.and(self.download_when_written(span, host));
            }
            books = self.lock();
        }
        let removed: Vec<_> = ending.iter().map(|named| books.unmap(named.key())).collect();
        drop(books);
        drop((claim, removed));
        outcome
    }
}

/// The mappings that the requests lie in, and the ones to make.
fn plan(table: &Table, requests: &[Request<'_>]) -> Result<(Vec<Named>, Vec<Cluster>)> {
    let (mut present, mut absent) = (Vec::new(), Vec::new());
    for (index, Request { host: HostSection { section, .. }, map, .. }) in requests.iter().enumerate() {
        match table.find(section)? {
            Some(_) if map.presence == Presence::Forbidden => return Err(Table::already_present(section)),
            Some(mapping) => present.push(Named::of(mapping)),
            None => absent.push((index, *section)),
        }
    }
    let absent = clusters(absent.into_iter())?;
    for cluster in &absent {
        let members = || cluster.members.iter().map(|&index| &requests[index]);
        let outer = &requests[cluster.members[0]].host.section;
        if let Some(other) = members().map(|member| &member.host.section).find(|other| !outer.contains(other)) {
            bail!(Data, "{other} partly overlaps {outer} in the same call; name one section that covers both");
        }
        if !members().any(|member| member.map.presence != Presence::Required && member.host.section.contains(outer)) {
            return Err(Table::absent(outer));
        }
    }
    Ok((distinct(present), absent))
}

/// Those of `hosts` that lie inside no other, so that nothing is copied twice.
pub(super) fn outermost<'a>(hosts: impl Iterator<Item = &'a HostSection<'a>>) -> Vec<&'a HostSection<'a>> {
    let mut hosts: Vec<_> = hosts.filter(|host| host.section.bytes > 0).collect();
    hosts.sort_by_key(|host| (Key::of(&host.section), std::cmp::Reverse(host.section.bytes)));
    hosts.dedup_by(|later, kept| kept.section.contains(&later.section));
    hosts
}
