//! Checking a launch's arguments against the kernel's parameters.

use std::fmt;

use gangway_hal::{
    Access, Argument, ElementType, Parameter, ParameterKind, Pointer, Range, Reduction, Result, View, bail,
};
use smallvec::SmallVec;

use super::{Pitfall, Warnings};
use crate::data::{Clause, Data, Home, HostSection, Map, Place, Presence, check_unwrapped};
use crate::{Arg, Var};

/// Arguments that fit their parameters. The views have no memory yet.
#[derive(Default)]
pub(crate) struct Bound<'a> {
    pub arguments: Vec<Argument>,
    pub operands: SmallVec<[Operand<'a>; 4]>,
}

/// An argument that needs device storage.
pub(crate) struct Operand<'a> {
    slot: Slot<'a>,
    pub source: Source<'a>,
    pub writes: bool,
    /// Whether the kernel writes all of it, whatever it held before.
    pub is_overwritten: bool,
    pub pointer: &'a Pointer,
    var: &'a Var<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// Its mapping, or if it has none, one for this launch alone.
    Mapped(&'a HostSection<'a>, Map),
    Buffer(&'a Var<'a>),
    /// The caller's values, whatever is mapped. They are copied back if the kernel writes them.
    Values(&'a HostSection<'a>),
}

/// Names an argument in a message.
#[derive(Clone, Copy)]
struct Slot<'a> {
    kernel: &'a str,
    index: usize,
    parameter: &'a Parameter,
}

impl<'a> Operand<'a> {
    /// Its place among the arguments.
    pub fn index(&self) -> usize {
        self.slot.index
    }

    pub fn bytes(&self) -> u64 {
        self.var.bytes()
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.source, Source::Mapped(..))
    }

    /// The caller's data of an operand that has no storage yet.
    pub fn host(&self) -> &'a HostSection<'a> {
        match self.source {
            Source::Mapped(host, _) | Source::Values(host) => host,
            Source::Buffer(_) => unreachable!("a buffer always has storage"),
        }
    }

    pub fn map(&self) -> Map {
        match self.source {
            Source::Mapped(_, map) => map,
            _ => Map { presence: Presence::Optional, copy_in: true, copy_out: self.writes },
        }
    }

    /// Whether it could lie elsewhere than at the start of its storage.
    pub fn may_be_offset(&self) -> bool {
        match self.source {
            Source::Mapped(host, _) => host.section.start != 0,
            Source::Buffer(var) => {
                matches!(var.data, Data::Buffer { buffer, offset, .. } if offset + buffer.offset() != 0)
            }
            Source::Values(_) => false,
        }
    }

    /// Looks for an array whose author has not counted on the size of the parameter's elements.
    pub(super) fn check_padding(&self, range: &Range, warnings: &Warnings) -> Result<()> {
        let (var, size) = (self.var, self.pointer.pointee_bytes);
        let is_whole = size == 0 || var.bytes().is_multiple_of(size);
        let looks_packed =
            self.pointer.is_padded && range.count() > 0 && range.count().checked_mul(size / 4 * 3) == Some(var.bytes());
        if looks_packed {
            let text = format!(
                "is given {var}, which has three numbers for each index, but a vector of three takes the room of four; pad \
                 each one with a fourth number, or take a pointer to single numbers and use vload3 and vstore3"
            );
            if !is_whole {
                bail!(Argument, "{self} {text}");
            }
            warnings.once(Pitfall::Length, self, format_args!("{text}"));
        } else if !is_whole {
            warnings.once(
                Pitfall::Length,
                self,
                format_args!("is given {var}, which is no whole number of its {size}-byte elements"),
            );
        }
        Ok(())
    }

    /// The offset that its argument has been given.
    pub fn offset_in(&self, arguments: &[Argument]) -> u64 {
        match &arguments[self.slot.index] {
            Argument::Global(view) | Argument::FirstPrivate(view) | Argument::Cache(view) => view.offset,
            Argument::Reduce { result, .. } => result.offset,
            _ => 0,
        }
    }

    pub fn set_view(&self, arguments: &mut [Argument], placed: View) {
        if let Argument::Global(view)
        | Argument::FirstPrivate(view)
        | Argument::Cache(view)
        | Argument::Reduce { result: view, .. } = &mut arguments[self.slot.index]
        {
            *view = placed;
        }
    }
}

impl<'a> Bound<'a> {
    /// Fills it where it is, since it is too large to move for nothing.
    pub(super) fn bind(&mut self, kernel: &'a str, parameters: &'a [Parameter], args: &'a [Arg<'a>]) -> Result<()> {
        if args.len() != parameters.len() {
            let (wanted, list) = (parameters.len(), super::twins::list(parameters));
            bail!(Argument, "{kernel}({list}) takes {wanted} arguments, not {}", args.len());
        }
        self.arguments.reserve_exact(args.len());
        for (index, (parameter, arg)) in parameters.iter().zip(args).enumerate() {
            let slot = Slot { kernel, index, parameter };
            let argument = match (&parameter.kind, arg) {
                (ParameterKind::Pointer(pointer), Arg::Var(var)) => by_pointer(slot, pointer, var, &mut self.operands),
                (kind, arg) => arg.by_value(kind),
            };
            self.arguments.push(argument.map_err(|error| error.within(slot))?);
        }
        Ok(())
    }
}

fn by_pointer<'a>(
    slot: Slot<'a>,
    pointer: &'a Pointer,
    var: &'a Var<'a>,
    operands: &mut SmallVec<[Operand<'a>; 4]>,
) -> Result<Argument> {
    use Access::{Accumulator, Accumulators, Local, Private, Read, ReadOrCache, Write};
    let clause = Clause::of(var, Place::Launch)?;
    check_elements(var, pointer.element, pointer.pointee_bytes)?;
    if let (Data::Host(host), false) = (&var.data, clause == Clause::Private) {
        check_unwrapped(&host.section)?;
    }
    let (bytes, access) = (var.bytes(), pointer.access);
    let view = View { memory: None, offset: 0, bytes };
    let (argument, source) = match (clause, access) {
        (Clause::Map(map), Read | ReadOrCache | Write) => (Argument::Global(view), Source::Mapped(var.host()?, map)),
        (Clause::DevicePointer, Read | ReadOrCache | Write) => (Argument::Global(view), Source::Buffer(var)),
        (Clause::Cache(map), Local | ReadOrCache) => (Argument::Cache(view), Source::Mapped(var.host()?, map)),
        (Clause::FirstPrivate, Local | Private) => (Argument::FirstPrivate(view), Source::Values(var.host()?)),
        (Clause::Private, Local | Private) => {
            return Ok(Argument::Scratch { bytes, zeroed: !matches!(var.data, Data::Local { .. }) });
        }
        (Clause::Reduction(home), Local | Accumulator | Accumulators) => {
            check_reduction(var, pointer)?;
            let argument = Argument::Reduce { operator: var.operator, element: var.element(), result: view };
            let present = Map { presence: Presence::Required, copy_in: false, copy_out: false };
            let source = match home {
                Home::Caller => Source::Values(var.host()?.writable()?),
                Home::Mapping => Source::Mapped(var.host()?, present),
                Home::Buffer => Source::Buffer(var),
            };
            (argument, source)
        }
        _ => {
            let valid = match access {
                Read | Write => "mapped data or a DeviceBuffer; in OpenCL C, per-group data needs a __local pointer",
                ReadOrCache => "mapped data, a DeviceBuffer or cache()",
                Local => "Var.local, asPrivate(), firstPrivate(), cache() or reduce(..)",
                Private => "Var.local, asPrivate() or firstPrivate()",
                Accumulator | Accumulators => "reduce(..)",
            };
            bail!(
                Argument,
                "the attributes {} on {var} conflict with the parameter, which takes {valid}",
                var.attributes
            )
        }
    };
    let writes = access == Write || matches!(clause, Clause::Reduction(_));
    operands.push(Operand { slot, source, writes, is_overwritten: false, pointer, var });
    Ok(argument)
}

/// Checks that `var` holds the elements of a type of `bytes` (0 if unknown), whose own elements may be known.
pub(super) fn check_elements(var: &Var<'_>, element: Option<ElementType>, bytes: u64) -> Result<()> {
    let given = var.element();
    if given == ElementType::Byte {
        let is_wider = element.map_or(bytes, ElementType::bytes) > 1;
        if is_wider && matches!(var.data, Data::Host(host) if host.section.swapped) {
            bail!(Argument, "the ByteBuffer is not in native byte order; fill it after order(ByteOrder.nativeOrder())");
        }
    } else if let Some(wanted) = element.filter(|&wanted| wanted != given) {
        bail!(
            Argument,
            "it takes {wanted} elements, not {var}; if these are the bytes that you mean, pass Var.of(..).as({wanted}.class)"
        );
    } else if !bytes.is_multiple_of(given.bytes()) {
        bail!(Argument, "its type has {bytes} bytes, which {var} cannot make up");
    }
    Ok(())
}

fn check_reduction(var: &Var<'_>, pointer: &Pointer) -> Result<()> {
    let (element, operator) = (var.element(), var.operator);
    if var.bytes() == 0 && pointer.access == Access::Local {
        bail!(Argument, "a reduction takes at least one element, not {var}");
    }
    if pointer.pointee_bytes != element.bytes() {
        bail!(Argument, "a reduction of {element} needs an accumulator of that type");
    }
    if !element.is_integer() && matches!(operator, Reduction::BitAnd | Reduction::BitOr | Reduction::BitXor) {
        bail!(Argument, "{operator} reduces integers, not {element}");
    }
    Ok(())
}

impl fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, index, parameter: Parameter { name, type_name, .. } } = self;
        write!(f, "argument {} ({name}: {type_name}) of {kernel}", index + 1)
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slot.fmt(f)
    }
}
