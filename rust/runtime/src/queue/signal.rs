//! Something that happens once, and those who are to be told of it.

use parking_lot::Mutex;

type Wake = Box<dyn FnOnce() + Send>;

/// It holds `None` once it has fired.
pub struct Signal(Mutex<Option<Vec<Wake>>>);

impl Signal {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Some(Vec::new())))
    }

    pub(super) fn fired() -> Self {
        Self(Mutex::new(None))
    }

    pub(super) fn has_fired(&self) -> bool {
        self.0.lock().is_none()
    }

    pub(super) fn fire(&self) {
        let waiting = self.0.lock().take();
        waiting.into_iter().flatten().for_each(|wake| wake());
    }

    /// Calls `wake` when it fires, or now if it has. That may be on a driver's thread, or under the device's lock, so it
    /// must only pass the news on.
    pub fn then(&self, wake: impl FnOnce() + Send + 'static) {
        let mut waiting = self.0.lock();
        if let Some(waiting) = &mut *waiting {
            return waiting.push(Box::new(wake));
        }
        drop(waiting);
        wake();
    }
}
