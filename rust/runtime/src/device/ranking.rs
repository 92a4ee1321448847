//! Which devices a query takes, and in what order: a pure function of their descriptions.

use std::cmp::Reverse;

use gangway_enums::JavaEnum;
use gangway_hal::{Description, DeviceClass};

use crate::{DeviceType, backends};

/// What the user has said that `DEFAULT` means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Override {
    Type(DeviceType),
    Backend(&'static str),
    Named(String),
}

impl Override {
    pub fn parse(text: &str) -> Self {
        let backend =
            || backends::ALL.iter().map(|backend| backend.name()).find(|name| name.eq_ignore_ascii_case(text));
        let known = DeviceType::from_name(text).map(Self::Type).or_else(|| backend().map(Self::Backend));
        known.unwrap_or_else(|| Self::Named(text.to_owned()))
    }

    pub fn matches(&self, device: &Description) -> bool {
        match self {
            Self::Type(DeviceType::All | DeviceType::Default) => true,
            Self::Type(wanted) => type_of(device.class) == *wanted,
            Self::Backend(name) => device.backend == *name,
            Self::Named(part) => is_named(device, part),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Query {
    pub types: Vec<DeviceType>,
    pub doubles: bool,
    pub min_memory: u64,
    pub names: Vec<String>,
}

pub(super) struct Candidate<'a> {
    pub description: &'a Description,
    /// Why it cannot run a kernel that it must.
    pub obstacle: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Ranking {
    /// Indices of candidates, best first.
    pub chosen: Vec<usize>,
    /// The others, each with the reason.
    pub refused: Vec<(usize, String)>,
}

pub(super) fn type_of(class: DeviceClass) -> DeviceType {
    match class {
        DeviceClass::DiscreteGpu | DeviceClass::IntegratedGpu => DeviceType::Gpu,
        DeviceClass::Accelerator => DeviceType::Accelerator,
        DeviceClass::Host | DeviceClass::DriverCpu => DeviceType::Cpu,
    }
}

fn is_named(device: &Description, part: &str) -> bool {
    let mut names = [&device.name, &device.vendor].into_iter().chain(&device.board).chain(&device.platform);
    names.any(|text| text.to_lowercase().contains(&part.to_lowercase()))
}

pub(super) fn rank(candidates: &[Candidate<'_>], query: &Query, default: Option<&Override>) -> Ranking {
    let mut by_merit: Vec<usize> = (0..candidates.len()).collect();
    // The name comes before the index, so that the order in which drivers are listed decides only between twins.
    by_merit.sort_by_key(|&index| {
        let device = candidates[index].description;
        let speed =
            [device.compute_units, device.lanes_per_unit, device.clock_mhz].map(u128::from).iter().product::<u128>();
        (device.class, Reverse(speed), Reverse(device.memory_bytes), &device.name, index)
    });

    let mut chosen = Vec::new();
    for &wanted in &query.types {
        let filter = if wanted == DeviceType::Default { default.cloned() } else { Some(Override::Type(wanted)) };
        let matching = by_merit.iter().copied().filter(|&index| {
            let candidate = &candidates[index];
            query.objection(candidate).is_none() && filter.as_ref().is_none_or(|f| f.matches(candidate.description))
        });
        for index in matching.take(if wanted == DeviceType::Default { 1 } else { usize::MAX }) {
            if !chosen.contains(&index) {
                chosen.push(index);
            }
        }
    }

    let reason = |candidate: &Candidate<'_>| {
        query.objection(candidate).unwrap_or_else(|| match default {
            _ if !query.types.contains(&DeviceType::Default) => {
                let wanted: Vec<_> = query.types.iter().map(|wanted| wanted.name()).collect();
                format!("its type is {}, not {}", type_of(candidate.description.class), wanted.join(" or "))
            }
            Some(default) if !default.matches(candidate.description) => "DEFAULT is set to another device".to_owned(),
            _ => "DEFAULT takes only the best device".to_owned(),
        })
    };
    let refused = by_merit.into_iter().filter(|index| !chosen.contains(index));
    Ranking { refused: refused.map(|index| (index, reason(&candidates[index]))).collect(), chosen }
}

impl Query {
    fn objection(&self, candidate: &Candidate<'_>) -> Option<String> {
        let device = candidate.description;
        if self.doubles && !device.doubles {
            Some("it has no doubles".to_owned())
        } else if device.memory_bytes < self.min_memory {
            Some(format!("it has {} bytes of memory, less than {}", device.memory_bytes, self.min_memory))
        } else if let Some(part) = self.names.iter().find(|part| !is_named(device, part)) {
            Some(format!("neither its name nor its vendor, board or platform contains {part:?}"))
        } else {
            candidate.obstacle.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use DeviceClass::{Accelerator, DiscreteGpu, DriverCpu, Host, IntegratedGpu};
    use DeviceType::{All, Cpu, Default, Gpu};

    use super::*;

    fn device(name: &str, class: DeviceClass, compute_units: u32, clock_mhz: u32, gibibytes: u64) -> Description {
        Description {
            backend: if class == Host { "host" } else { "OpenCL" },
            language: gangway_hal::Language("any"),
            capabilities: gangway_hal::Capabilities::default(),
            name: name.to_owned(),
            vendor: format!("{class:?} Inc."),
            board: None,
            platform: None,
            driver: String::new(),
            class,
            compute_units,
            lanes_per_unit: 1,
            clock_mhz,
            memory_bytes: gibibytes << 30,
            max_allocation_bytes: 1 << 30,
            local_memory_bytes: 1 << 15,
            max_group_extent: [256; 3],
            doubles: class != IntegratedGpu,
            extensions: Vec::new(),
        }
    }

    /// Best first.
    fn workstation() -> Vec<Description> {
        vec![
            device("fast", DiscreteGpu, 20, 2000, 4),
            device("roomy", DiscreteGpu, 30, 1000, 16),
            device("twin a", DiscreteGpu, 30, 1000, 8),
            device("twin b", DiscreteGpu, 30, 1000, 8),
            device("onboard", IntegratedGpu, 96, 1500, 32),
            device("card", Accelerator, 500, 1000, 64),
            device("rust", Host, 8, 0, 64),
            device("pocl", DriverCpu, 8, 4000, 64),
        ]
    }

    fn query(types: &[DeviceType]) -> Query {
        Query { types: types.to_vec(), doubles: false, min_memory: 0, names: Vec::new() }
    }

    fn ranking(machine: &[Description], query: &Query, default: Option<&str>) -> Ranking {
        let candidates: Vec<_> = machine.iter().map(|description| Candidate { description, obstacle: None }).collect();
        rank(&candidates, query, default.map(Override::parse).as_ref())
    }

    fn chosen(machine: &[Description], query: &Query, default: Option<&str>) -> Vec<String> {
        ranking(machine, query, default).chosen.into_iter().map(|index| machine[index].name.clone()).collect()
    }

    #[test]
    fn the_order_does_not_depend_on_the_drivers_order() {
        let expected: Vec<_> = workstation().into_iter().map(|device| device.name).collect();
        let (mut machine, mut random) = (workstation(), fastrand::Rng::with_seed(1));
        for _ in 0..100 {
            random.shuffle(&mut machine);
            assert_eq!(chosen(&machine, &query(&[All]), None), expected);
        }
    }

    #[test]
    fn preferred_types_come_in_their_order_and_once() {
        let types = [Cpu, DeviceType::Accelerator, Cpu, Default];
        assert_eq!(chosen(&workstation(), &query(&types), None), ["rust", "pocl", "card", "fast"]);
        assert!(chosen(&workstation()[5..], &query(&[Gpu]), None).is_empty());
    }

    #[test]
    fn default_is_the_best_that_passes_the_filters() {
        assert_eq!(chosen(&workstation(), &Query { min_memory: 5 << 30, ..query(&[Default]) }, None), ["roomy"]);
        assert_eq!(chosen(&workstation()[4..], &Query { doubles: true, ..query(&[Default]) }, None), ["card"]);
        let named = Query { names: vec!["discretegpu INC".to_owned(), "B".to_owned()], ..query(&[Default]) };
        assert_eq!(chosen(&workstation(), &named, None), ["twin b"]);
    }

    #[test]
    fn an_override_changes_only_default() {
        for (text, name) in [("cpu", "rust"), ("Accelerator", "card"), ("HOST", "rust"), ("TWIN", "twin a")] {
            assert_eq!(chosen(&workstation(), &query(&[Default]), Some(text)), [name]);
        }
        assert_eq!(chosen(&workstation()[6..], &query(&[Default]), Some("OpenCL")), ["pocl"]);
        assert_eq!(chosen(&workstation(), &query(&[Cpu]), Some("gpu")), ["rust", "pocl"]);
    }

    #[test]
    fn each_refusal_has_its_reason() {
        let picky = Query { doubles: true, min_memory: 9 << 30, ..query(&[Gpu]) };
        let reasons: Vec<_> = ranking(&workstation()[3..6], &picky, None).refused.into_iter().map(|r| r.1).collect();
        let memory = "it has 8589934592 bytes of memory, less than 9663676416";
        assert_eq!(reasons, [memory, "it has no doubles", "its type is ACCELEARTOR, not GPU"]);
    }
}
