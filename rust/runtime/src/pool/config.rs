//! What a pool is made of.

use gangway_hal::{Result, bail};

use crate::{Device, DeviceType, FinishAction, Kernel, Selector};

/// The devices and limits of a pool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolConfig {
    /// A device that is named twice counts once.
    pub devices: Vec<Device>,
    /// 2 by default.
    pub queues_per_device: usize,
    /// [`FinishAction::DoNothing`] by default.
    pub action: FinishAction,
    /// How many tasks may wait; 65,536 by default.
    pub capacity: usize,
    /// Whether the queues measure time. Off by default.
    pub profiling: bool,
}

impl PoolConfig {
    /// The defaults, on these devices.
    pub fn new(devices: Vec<Device>) -> Self {
        Self { devices, queues_per_device: 2, action: FinishAction::DoNothing, capacity: 65_536, profiling: false }
    }

    /// The defaults, on the devices of this type that can run all of `needed`. The CPU is used through its best device
    /// only, and [`DeviceType::Default`] means the best device of all.
    pub fn select(device_type: DeviceType, needed: &[&Kernel]) -> Result<Self> {
        let selector = needed.iter().fold(Selector::new().prefer(&[device_type]), |all, one| all.supporting(one));
        // Asking for one device may spare opening OpenCL.
        let mut devices = match device_type {
            DeviceType::Default | DeviceType::Cpu => Vec::new(),
            _ => selector.list()?,
        };
        if devices.is_empty() {
            devices.push(selector.select()?);
        }
        let mut has_cpu = false;
        devices.retain(|device| device.device_type() != DeviceType::Cpu || !std::mem::replace(&mut has_cpu, true));
        Ok(Self::new(devices))
    }

    pub(super) fn distinct_devices(&self) -> Result<Vec<Device>> {
        let mut distinct = Vec::new();
        for device in &self.devices {
            if !distinct.contains(device) {
                distinct.push(device.clone());
            }
        }
        if distinct.is_empty() {
            bail!(Argument, "a pool needs at least one device, but the list is empty");
        }
        Ok(distinct)
    }
}
