//! The commands that move data, each with what the ledger must know of it.

use std::sync::Arc;

use gangway_hal::{Command, HostBytes, Pattern};

use super::ledger::{Audience, Entry, Report, Use};
use crate::data::{Span, Transit};

pub(super) struct Step {
    pub command: Command,
    pub entry: Entry,
}

impl Step {
    fn new<const N: usize>(command: Command, uses: [(&Span, Use); N]) -> Self {
        let uses = uses.into_iter().map(|(span, usage)| (span.clone(), usage)).collect();
        Self { command, entry: Entry { uses, ..Entry::default() } }
    }

    fn through(mut self, transit: Arc<Transit>) -> Self {
        self.entry.temporary_bytes = transit.bytes();
        self.entry.transit = Some(transit);
        self
    }

    pub fn upload(transit: Transit, target: &Span) -> Self {
        Self::new(transit.upload(target.view()), [(target, Use::Overwrite)]).through(Arc::new(transit))
    }

    pub fn download(source: &Span, transit: &Arc<Transit>) -> Self {
        Self::new(transit.download(source.view()), [(source, Use::Read)]).through(transit.clone())
    }

    pub fn download_into(source: &Span, target: HostBytes) -> Self {
        Self::new(Command::Download { source: source.view(), target }, [(source, Use::Read)])
    }

    pub fn reporting_to(mut self, report: &Arc<Report>) -> Self {
        self.entry.report = Some(report.clone());
        self
    }

    pub fn copy(source: &Span, target: &Span) -> Self {
        let command = Command::Copy { source: source.view(), target: target.view() };
        Self::new(command, [(source, Use::Read), (target, Use::Overwrite)])
    }

    pub fn fill(target: &Span, pattern: Pattern) -> Self {
        Self::new(Command::Fill { target: target.view(), pattern }, [(target, Use::Overwrite)])
    }

    /// The same, for a caller who learns of its failure in another way than from the queue.
    pub fn awaited(mut self) -> Self {
        self.entry.audience = Audience::Caller;
        self
    }
}
