//! One kernel on one device: what its general body and its variants have in common.

use std::sync::Arc;

use super::builtins::{Builtin, Tiling};
use super::compiler::{self, Purpose, as_written};
use super::device::Shared;
use super::entry::Entry;
use super::probe;
use super::source::OpenClBody;
use super::source::adapter::{self, Role, Subject};
use super::source::signature::{Declaration, Space, Type};
use crate::Result;
use crate::backend::{MAX_PARAMETERS, Parameter};
use crate::error::bail;

/// A driver may count this much local memory for a kernel that declares none.
const DRIVER_LOCAL_BYTES: u64 = 4;

pub(super) struct Routine {
    pub device: Arc<Shared>,
    pub body: OpenClBody,
    pub declarations: Vec<Declaration>,
    pub types: Vec<Type>,
    /// Without a built-in's hidden ones.
    pub parameters: Vec<Parameter>,
    /// A built-in lays out its own work-items.
    pub tiling: Option<Tiling>,
    pub required_group: Option<[usize; 3]>,
    pub max_group: usize,
    pub own_local_bytes: u64,
    pub may_see_groups: bool,
    declares_local: bool,
    /// The driver's name for the kernel.
    symbol: String,
}

impl Routine {
    /// Builds the body, and gives the entry that came of it too.
    pub fn build(device: &Arc<Shared>, body: &OpenClBody) -> Result<(Self, Entry)> {
        match body.as_builtin() {
            Some(builtin) => Self::of_builtin(device, body, builtin),
            None => Self::of_user(device, body),
        }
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
            tiling: None,
            required_group: None,
            max_group: device.limits.group_size,
            own_local_bytes: 0,
            may_see_groups: outline.may_see_groups(body.name()),
            declares_local: outline.mentions_local_memory(body.name()),
            symbol: body.name().to_owned(),
            body,
        })
    }

    fn of_user(device: &Arc<Shared>, body: &OpenClBody) -> Result<(Self, Entry)> {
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
        let mut routine = Self { symbol, ..Self::new(device, body.clone(), declarations)? };
        routine.required_group = entry.required_group;
        routine.max_group = routine.required_group.map_or(entry.max_group, |group| group.iter().product());
        routine.own_local_bytes = entry.own_local_bytes;
        routine.declares_local |= entry.own_local_bytes > DRIVER_LOCAL_BYTES;
        Ok((routine, entry))
    }

    /// A built-in's parameters are known, so even its first build is an adapter.
    fn of_builtin(device: &Arc<Shared>, body: &OpenClBody, builtin: Builtin) -> Result<(Self, Entry)> {
        let plain = OpenClBody::builtin(body.name());
        let declarations = plain.outline().declarations(body.name()).expect("a built-in declares plain parameters");
        let mut room = device.limits.group_size;
        loop {
            let tiling = builtin.tiling(device, room);
            let mut routine = Self::new(device, body.with_options(&tiling.options())?, declarations.clone())?;
            routine.tiling = Some(tiling);
            let entry = routine.adapt(builtin.first_roles(&declarations), Purpose::Builtin)?;
            if tiling.group_size() <= entry.max_group {
                return Ok((routine, entry));
            }
            room = entry.max_group;
        }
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
        let build = compiler::build(&self.device, &self.body, &text, purpose)?;
        Entry::new(&self.device, build, name.unwrap_or(&self.symbol), roles)
            .map_err(|failure| self.device.blame(failure))
    }
}
