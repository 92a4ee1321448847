//! Choosing devices.

use std::fmt::Write;

use gangway_hal::{Backend, DeviceClass, Result, bail};

use super::ranking::{self, Candidate, Override, Query, Ranking};
use super::{Device, registry};
use crate::{DeviceType, Kernel, backends, settings};

/// A choice among the devices. Each method narrows it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Selector {
    query: Query,
    kernels: Vec<Kernel>,
}

/// The devices that a selector has looked at, and what it made of them.
struct Survey {
    devices: Vec<Device>,
    ranking: Ranking,
    problems: Vec<String>,
    /// The override of `DEFAULT`, where the selector asks for that type.
    default: Option<String>,
}

impl Default for Selector {
    fn default() -> Self {
        Self::new()
    }
}

impl Selector {
    /// Takes every device.
    pub fn new() -> Self {
        let query = Query { types: vec![DeviceType::All], doubles: false, min_memory: 0, names: Vec::new() };
        Self { query, kernels: Vec::new() }
    }

    /// Takes only these types, in this order. No type at all means every device.
    pub fn prefer(mut self, types: &[DeviceType]) -> Self {
        self.query.types = if types.is_empty() { vec![DeviceType::All] } else { types.to_vec() };
        self
    }

    /// Takes only devices that can run a body of `kernel`.
    pub fn supporting(mut self, kernel: &Kernel) -> Self {
        self.kernels.push(kernel.clone());
        self
    }

    /// Takes only devices with double precision.
    pub fn require_doubles(mut self) -> Self {
        self.query.doubles = true;
        self
    }

    /// Takes only devices with this much memory.
    pub fn min_memory(mut self, bytes: u64) -> Self {
        self.query.min_memory = self.query.min_memory.max(bytes);
        self
    }

    /// Takes only devices whose name, vendor, board or platform contains `part`, in any letter case.
    pub fn named(mut self, part: &str) -> Self {
        self.query.names.push(part.to_owned());
        self
    }

    /// The best device, or an error with [`Selector::explain`] in it.
    pub fn select(&self) -> Result<Device> {
        let Some(device) = self.choose(true)?.into_iter().next() else {
            bail!(NoSuchDevice, "no device matches; ask for less, or install a driver\n{}", self.explain());
        };
        gangway_hal::log!(Info, "selected {device:?}");
        Ok(device)
    }

    /// The devices, best first. It fails only if `DEFAULT` has been set to something that matches no device.
    pub fn list(&self) -> Result<Vec<Device>> {
        self.choose(self.query.types == [DeviceType::Default])
    }

    /// A line for each device, with its rank or why it is out, and one for each driver that cannot be used.
    pub fn explain(&self) -> String {
        let (devices, problems) = registry::all();
        self.survey(devices, problems).explain()
    }

    fn choose(&self, only_the_best: bool) -> Result<Vec<Device>> {
        let host_only = self.survey(vec![Device::host()], Vec::new());
        if self.host_decides(&host_only, only_the_best) {
            return Ok(host_only.chosen());
        }
        let (devices, problems) = registry::all();
        let survey = self.survey(devices, problems);
        if let Some(text) = &survey.default
            && !survey.devices.iter().any(|device| Override::parse(text).matches(device.description()))
        {
            let setting = "gangway.device or GANGWAY_DEVICE";
            let cure = "give a device type, host, opencl, or part of a name";
            bail!(NoSuchDevice, "{setting} is {text:?}, which matches no device; {cure}\n{}", survey.explain());
        }
        Ok(survey.chosen())
    }

    /// Whether no other device could change the answer, so that no driver needs to be opened.
    fn host_decides(&self, host_only: &Survey, only_the_best: bool) -> bool {
        let default = host_only.default.as_deref().map(Override::parse);
        let host_is_best = match (self.query.types[0], &default) {
            (DeviceType::Cpu, _) | (DeviceType::Default, Some(Override::Type(DeviceType::Cpu))) => true,
            (DeviceType::Default, Some(Override::Backend(name))) => *name == Device::host().description().backend,
            _ => false,
        };
        let runs_all = |backend: &&dyn Backend| self.kernels.iter().all(|k| k.body_in(backend.language()).is_some());
        let needs_host = !backends::ALL[1..].iter().any(runs_all);
        (only_the_best && host_is_best && !host_only.ranking.chosen.is_empty())
            || (needs_host && default.is_none_or(|default| default.matches(Device::host().description())))
    }

    fn survey(&self, devices: Vec<Device>, problems: Vec<String>) -> Survey {
        let obstacle = |device: &Device| {
            self.kernels.iter().find_map(|kernel| {
                let obstacle = kernel.obstacle_on(device)?;
                Some(format!("it cannot run the kernel {}: {obstacle}", kernel.name()))
            })
        };
        let candidates: Vec<_> = devices
            .iter()
            .map(|device| Candidate { description: device.description(), obstacle: obstacle(device) })
            .collect();
        let default = settings::default_device().filter(|_| self.query.types.contains(&DeviceType::Default));
        let ranking = ranking::rank(&candidates, &self.query, default.as_deref().map(Override::parse).as_ref());
        Survey { devices, ranking, problems, default }
    }
}

impl Survey {
    fn chosen(&self) -> Vec<Device> {
        self.ranking.chosen.iter().map(|&index| self.devices[index].clone()).collect()
    }

    fn explain(&self) -> String {
        let describe = |index: usize| {
            let device = self.devices[index].description();
            let class = match device.class {
                DeviceClass::DiscreteGpu => "discrete GPU",
                DeviceClass::IntegratedGpu => "integrated GPU",
                DeviceClass::Accelerator => "accelerator",
                DeviceClass::Host => "host CPU",
                DeviceClass::DriverCpu => &format!("{} CPU", device.backend),
            };
            let (units, mebibytes) = (device.compute_units, device.memory_bytes >> 20);
            let board = device.board.as_ref().map_or(String::new(), |board| format!(" ({board})"));
            format!("{}{board} [{class}, {units} compute units, {mebibytes} MiB; {}]", device.name, device.driver)
        };
        let chosen = self.ranking.chosen.iter().zip(1..).map(|(&index, rank)| format!("{rank}. {}", describe(index)));
        let refused = self.ranking.refused.iter().map(|(index, reason)| format!("out: {}: {reason}", describe(*index)));
        let problems = self.problems.iter().map(|problem| format!("unusable: {problem}"));
        let mut text = chosen.chain(refused).chain(problems).collect::<Vec<_>>().join("\n");
        if let Some(default) = &self.default {
            write!(text, "\nDEFAULT is set to {default:?}").expect("a string takes any text");
        }
        text
    }
}
