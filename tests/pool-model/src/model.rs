//! The least that makes a pool of the scheduler. It checks that no seat ever runs two tasks at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use shuttle::sync::{Condvar, Mutex};
use shuttle::thread;

use crate::scheduler::{Refusal, Scheduler};

#[derive(Clone, Default)]
pub struct Latch(Arc<(Mutex<bool>, Condvar)>);

impl Latch {
    pub fn open(&self) {
        let mut open = self.0.0.lock().unwrap();
        assert!(!*open, "opened twice");
        *open = true;
        self.0.1.notify_all();
    }

    pub fn is_open(&self) -> bool {
        *self.0.0.lock().unwrap()
    }

    pub fn wait(&self) {
        drop(self.0.1.wait_while(self.0.0.lock().unwrap(), |open| !*open).unwrap());
    }
}

#[derive(Clone)]
pub struct Future {
    pub number: u64,
    pub done: Latch,
}

type Job = (Box<dyn FnOnce(&Seat) + Send>, Latch);

pub struct Pool {
    pub scheduler: Scheduler<Job>,
    in_use: Vec<AtomicBool>,
}

pub struct Seat {
    pool: Arc<Pool>,
    pub index: usize,
}

impl Pool {
    pub fn start(devices: u16, seats_per_device: usize, capacity: usize) -> Arc<Self> {
        let seats = usize::from(devices) * seats_per_device;
        let in_use = (0..seats).map(|_| AtomicBool::new(false)).collect();
        let pool = Arc::new(Self { scheduler: Scheduler::new(devices, seats_per_device, capacity), in_use });
        (0..seats).for_each(|index| Seat { pool: pool.clone(), index }.start_thread());
        pool
    }

    pub fn offer(&self, device: Option<u16>, task: impl FnOnce(&Seat) + Send + 'static) -> Result<Future, Refusal> {
        self.offer_from(None, device, Box::new(task))
    }

    pub fn submit(&self, device: Option<u16>, task: impl FnOnce(&Seat) + Send + 'static) -> Future {
        self.offer(device, task).unwrap()
    }

    fn offer_from(
        &self,
        from: Option<usize>,
        device: Option<u16>,
        task: Box<dyn FnOnce(&Seat) + Send>,
    ) -> Result<Future, Refusal> {
        let done = Latch::default();
        let number = self.scheduler.submit((task, done.clone()), device, from).map_err(|(refusal, _)| refusal)?;
        Ok(Future { number, done })
    }
}

impl Seat {
    fn start_thread(self) {
        thread::spawn(move || {
            if self.pool.scheduler.enter(self.index) {
                while let Some((_, (task, done))) = self.pool.scheduler.next(self.index) {
                    self.set_in_use(true);
                    task(&self);
                    done.open();
                    self.set_in_use(false);
                }
            }
        });
    }

    fn set_in_use(&self, in_use: bool) {
        assert_ne!(self.pool.in_use[self.index].swap(in_use, SeqCst), in_use, "two tasks share a seat");
    }

    pub fn submit(&self, device: Option<u16>, task: impl FnOnce(&Seat) + Send + 'static) -> Future {
        self.pool.offer_from(Some(self.index), device, Box::new(task)).unwrap()
    }

    pub fn join(&self, future: &Future) {
        let scheduler = &self.pool.scheduler;
        scheduler.hurry(future.number);
        let mut own = 0;
        let needs_thread = scheduler.lend(self.index, Some(future.number), |number| {
            own = number;
            self.set_in_use(false);
        });
        if needs_thread.unwrap() {
            Seat { pool: self.pool.clone(), index: self.index }.start_thread();
        }
        future.done.wait();
        scheduler.reclaim(self.index, own);
        self.set_in_use(true);
    }
}
