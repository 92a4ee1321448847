//! The calls that never wait for the device, and what they return.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use gangway_hal::Result;
use parking_lot::Mutex;

use super::ledger::{Audience, Report};
use super::transfer::Transfer;
use super::{Inner, Locked, Queue, Signal, Step, Ticket};
use crate::data::{HostLock, HostSection, LARGEST_TRANSIT_BYTES, Place, Span, Transit};
use crate::{Device, DeviceBuffer, Var};

/// The end of some commands that have been started. Wait for it, or await it. Dropping it stops no command.
#[must_use]
pub struct Completion {
    device: Device,
    last: Option<Ticket>,
    signal: Arc<Signal>,
    reports: Vec<Arc<Report>>,
    deliveries: Vec<Delivery>,
    /// There once it has been polled.
    waker: Option<Arc<Mutex<Waker>>>,
}

/// A piece of a download that waits in a buffer.
struct Delivery {
    /// Which of the call's variables it is for.
    var: usize,
    offset: u64,
    bytes: u64,
    transit: Arc<Transit>,
}

/// A [`Completion`] whose results go to the caller's data when it is waited for or awaited.
#[must_use = "nothing is copied to the caller's data until it is waited for"]
#[derive(Debug)]
pub struct Readback<'a> {
    completion: Completion,
    vars: Vec<Var<'a>>,
}

impl Queue {
    /// Starts all that is enqueued so far. The result has the failure that [`Queue::finish`] would, and leaves it to that.
    pub fn completion(&self) -> Result<Completion> {
        let mut books = self.0.lock();
        let last = self.0.last(&mut books)?;
        let report = self.0.open_account(&mut books)?.watch();
        self.0.start(books, last, vec![report], Vec::new())
    }

    /// As [`Queue::update`], at this place in the queue. It has read what goes to the device when it returns.
    pub fn update_async<'a>(&self, vars: &[Var<'a>]) -> Result<Readback<'a>> {
        let transfers = vars.iter().map(Transfer::of_update).collect::<Result<Vec<_>>>()?;
        Ok(Readback { completion: self.0.start_transfers(&transfers)?, vars: vars.to_vec() })
    }

    /// As [`Queue::read`], at this place in the queue.
    pub fn read_async<'a>(&self, source: &DeviceBuffer, offset: u64, target: &Var<'a>) -> Result<Readback<'a>> {
        let completion = self.0.start_transfers(&[Transfer::of_buffer(source, offset, target, Place::Read)?])?;
        Ok(Readback { completion, vars: vec![*target] })
    }
}

/// The offset and the length of each buffer's share of a transfer.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..bytes)
        .step_by(LARGEST_TRANSIT_BYTES as usize)
        .map(move |offset| (offset, LARGEST_TRANSIT_BYTES.min(bytes - offset)))
}

impl Inner {
    fn start(
        &self,
        books: Locked<'_>,
        last: Option<Ticket>,
        reports: Vec<Arc<Report>>,
        deliveries: Vec<Delivery>,
    ) -> Result<Completion> {
        let signal = self.ledger().signal(books, last)?;
        Ok(Completion { device: self.device.clone(), last, signal, reports, deliveries, waker: None })
    }

    fn start_transfers(&self, transfers: &[Transfer<'_>]) -> Result<Completion> {
        let (spans, _claim) = self.claim(self.lock(), transfers)?;
        let (mut reports, mut deliveries) = (Vec::new(), Vec::new());
        for (var, (Transfer { host, to_device, .. }, span)) in transfers.iter().zip(&spans).enumerate() {
            let steps = match to_device {
                _ if span.bytes == 0 => continue,
                true => self.steps_to_device(span, host)?,
                false => self.steps_to_host(span, host, var, &mut deliveries)?,
            };
            let mut books = self.lock();
            for mut step in steps {
                step.entry.audience = Audience::QueueIfOwn;
                reports.push(step.entry.report.insert(Arc::default()).clone());
                self.enqueue(&mut books, step)?;
            }
        }
        let mut books = self.lock();
        let last = self.open_account(&mut books)?.last();
        self.start(books, last, reports, deliveries)
    }

    fn steps_to_device(&self, span: &Span, host: &HostSection<'_>) -> Result<Vec<Step>> {
        // Elsewhere even a mapping can wait for a kernel.
        if self.device.shares_memory() && self.lock().is_at_rest(&span.storage) {
            return self.overwrite_at_rest(span, host).map(|()| Vec::new());
        }
        let step = |(offset, bytes)| {
            Ok(Step::upload(self.device.0.transit.holding(&host.part(offset, bytes))?, &span.part(offset, bytes)))
        };
        let _shared = HostLock::for_copy(host, false);
        self.count_transfer(host, true, || pieces(span.bytes).map(step).collect())
    }

    fn steps_to_host(
        &self,
        span: &Span,
        host: &HostSection<'_>,
        var: usize,
        deliveries: &mut Vec<Delivery>,
    ) -> Result<Vec<Step>> {
        // A discrete device's driver may copy to memory that it has not pinned before it returns.
        let goes_straight = self.device.capabilities().direct_from_bytes.is_some() && !host.section.needs_swap();
        self.count_transfer(host, false, || {
            if goes_straight && let Some(target) = host.data().lasting(host.section.start, span.bytes)? {
                return Ok(vec![Step::download_into(span, target)]);
            }
            let step = |(offset, bytes)| {
                let transit = Arc::new(self.device.0.transit.take(bytes)?);
                deliveries.push(Delivery { var, offset, bytes, transit: transit.clone() });
                Ok(Step::download(&span.part(offset, bytes), &transit))
            };
            pieces(span.bytes).map(step).collect()
        })
    }
}

impl Completion {
    /// Whether [`Completion::wait`] would return at once.
    pub fn is_done(&self) -> bool {
        self.last.is_none_or(|last| self.device.0.ledger.lock().poll(last))
    }

    /// Waits for the commands, and returns the failure of any.
    pub fn wait(&self) -> Result<()> {
        let ledger = &self.device.0.ledger;
        drop(ledger.complete(ledger.lock(), self.last));
        self.reports.iter().filter_map(|report| report.get()).try_for_each(Result::clone)
    }

    #[doc(hidden)]
    pub fn signal(&self) -> &Signal {
        &self.signal
    }

    /// Waits, and copies the results to the variables of its call.
    #[doc(hidden)]
    pub fn deliver(&self, vars: &[Var<'_>]) -> Result<()> {
        self.wait()?;
        self.deliveries.iter().try_for_each(|Delivery { var, offset, bytes, transit }| {
            let host = vars[*var].host()?.part(*offset, *bytes);
            let _exclusive = HostLock::for_copy(&host, true);
            transit.deliver(&host)
        })
    }

    fn poll_signal(&mut self, context: &Context<'_>) -> Poll<()> {
        if let Some(waker) = &self.waker {
            waker.lock().clone_from(context.waker());
        } else if !self.signal.has_fired() {
            let waker = self.waker.insert(Arc::new(Mutex::new(context.waker().clone()))).clone();
            self.signal.then(move || waker.lock().wake_by_ref());
        }
        if self.signal.has_fired() { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Readback<'_> {
    /// Whether [`Readback::wait`] would only copy.
    pub fn is_done(&self) -> bool {
        self.completion.is_done()
    }

    /// Waits for the transfers, and copies their results to the caller's data.
    pub fn wait(self) -> Result<()> {
        self.completion.deliver(&self.vars)
    }

    /// For a bridge, which cannot keep variables between calls.
    #[doc(hidden)]
    pub fn into_completion(self) -> Completion {
        self.completion
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.poll_signal(context).map(|()| self.wait())
    }
}

impl Future for Readback<'_> {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.completion.poll_signal(context).map(|()| self.completion.deliver(&self.vars))
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a completion on {}", self.device)
    }
}
