//! One kernel on one device: what its general body and its variants have in common.

use std::sync::Arc;

use gangway_hal::{ErrorKind, MAX_PARAMETERS, Parameter, Result, bail};

use super::compiler::{self, Purpose, as_written};
use super::context::Shared;
use super::entry::Entry;
use super::source::adapter::{self, Role, Subject};
use super::source::signature::{Declaration, Space, Type};
use super::source::tiles::{Tile, Tiles};
use super::source::{OpenClBody, options};
use super::survey::{Survey, survey};
use super::{probe, tiling};

/// A driver may count this much local memory for a kernel that declares none.
const DRIVER_LOCAL_BYTES: u64 = 4;

pub(super) struct Routine {
    pub device: Arc<Shared>,
    pub body: OpenClBody,
    pub declarations: Vec<Declaration>,
    pub types: Vec<Type>,
    /// Without a tiled body's hidden ones.
    pub parameters: Vec<Parameter>,
    /// There if the body lays out its own work-items.
    pub tile: Option<Tile>,
    pub required_group: Option<[usize; 3]>,
    pub max_group: usize,
    pub own_local_bytes: u64,
    /// As far as the text shows them.
    pub private_bytes: u64,
    pub may_see_groups: bool,
    declares_local: bool,
    /// The driver's name for the kernel.
    symbol: String,
}

impl Routine {
    /// Builds the body, and gives the entry that came of it too, unless that is left until it is needed.
    pub fn build(device: &Arc<Shared>, body: &OpenClBody) -> Result<(Self, Option<Entry>)> {
        options::check(body.options())?;
        compiler::past_bad_binaries(device, || match body.tiles() {
            // The user's macros are not meant for our text.
            Some(tiles) => Self::of_tiled(device, &body.without_macros(), tiles),
            None => Self::of_user(device, body).map(|(routine, entry)| (routine, Some(entry))),
        })
    }

    fn new(device: &Arc<Shared>, body: OpenClBody, declarations: Vec<Declaration>) -> Result<Self> {
        let types = probe::types(device, &body, &declarations)?;
        let parameters = declarations.iter().zip(&types).map(|(declared, of)| declared.parameter(of)).collect();
        let outline = body.outline();
        Ok(Self {
            device: device.clone(),
            parameters: body.visible(parameters),
            declarations,
            types,
            tile: None,
            required_group: None,
            max_group: device.limits.group_size,
            own_local_bytes: 0,
            private_bytes: 0,
            may_see_groups: outline.may_see_groups(body.name()),
            declares_local: outline.mentions_local_memory(body.name()),
            symbol: body.name().to_owned(),
            body,
        })
    }

    fn of_user(device: &Arc<Shared>, body: &OpenClBody) -> Result<(Self, Entry)> {
        let Survey { body, private_bytes } = &survey(device, body)?;
        let name = body.name();
        let build = compiler::build(device, body, &body.assemble("", body.source(), ""), Purpose::Source)?;
        let signatures = &build.built().signatures;
        let found = signatures.iter().find(|(symbol, _)| *symbol == name || as_written(symbol) == name);
        let Some((symbol, declarations)) = found.map(|(symbol, found)| (symbol.clone(), found.clone())) else {
            let names: Vec<&str> = signatures.keys().map(|symbol| as_written(symbol)).collect();
            let others = if names.is_empty() { "none".into() } else { names.join(", ") };
            bail!(
                Kernel,
                "the source has no __kernel named {name} on {}; its kernels: {others}",
                device.description.name
            );
        };
        let count = declarations.len();
        if count > MAX_PARAMETERS {
            bail!(Kernel, "the kernel {name} has {count} parameters, over the limit of {MAX_PARAMETERS}; use an array");
        }
        let entry =
            Entry::new(device, build, &symbol, vec![Role::Direct; count]).map_err(|failure| device.blame(failure))?;
        let mut routine =
            Self { symbol, private_bytes: *private_bytes, ..Self::new(device, body.clone(), declarations)? };
        routine.required_group = entry.required_group;
        routine.max_group = routine.required_group.map_or(entry.max_group, |group| group.iter().product());
        routine.own_local_bytes = entry.own_local_bytes;
        routine.declares_local |= entry.own_local_bytes > DRIVER_LOCAL_BYTES;
        Ok((routine, entry))
    }

    /// A tiled body's parameters are known, so even its first build is an adapter.
    fn of_tiled(device: &Arc<Shared>, body: &OpenClBody, tiles: &Tiles) -> Result<(Self, Option<Entry>)> {
        let Some(declarations) = body.written_declarations() else {
            bail!(Kernel, "the tiled body of {} must declare its parameters without macros", body.name());
        };
        for tile in tiling::fitting(tiles, device) {
            let mut routine = Self::new(device, body.built_with(&tile.options())?, declarations.clone())?;
            routine.tile = Some(tile);
            if tile.late && tile.group_size() == 1 {
                return Ok((routine, None));
            }
            let entry = routine.adapt(tiling::first_roles(tiles, &declarations, &routine.types), Purpose::Tiled)?;
            if tile.group_size() <= entry.max_group {
                return Ok((routine, Some(entry)));
            }
        }
        bail!(Kernel, "no tile of the kernel {} fits {}", body.name(), device.description.name)
    }

    pub fn local_parameters(&self) -> u64 {
        self.declarations.iter().filter(|declared| declared.space == Space::Local).count() as u64
    }

    /// Builds the adapter for these roles.
    pub fn adapt(&self, roles: Vec<Role>, purpose: Purpose) -> Result<Entry> {
        let subject = Subject {
            body: &self.body,
            declarations: &self.declarations,
            types: &self.types,
            required_group: self.required_group,
            declares_local: self.declares_local,
            cpu: self.device.is_cpu(),
        };
        let (text, name) = adapter::generate(&subject, &roles)?;
        let is_edit = self.declares_local && purpose == Purpose::Adapter;
        compiler::past_bad_binaries(&self.device, || {
            let build =
                compiler::build(&self.device, &self.body, &text, purpose).map_err(|error| match error.kind() {
                    ErrorKind::Kernel if is_edit => error.within(adapter::needs_edit(self.body.name())),
                    _ => error,
                })?;
            Entry::new(&self.device, build, name.unwrap_or(&self.symbol), roles.clone())
                .map_err(|failure| self.device.blame(failure))
        })
    }
}
