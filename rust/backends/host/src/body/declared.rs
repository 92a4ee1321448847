//! Reads and validates what a plug-in declares. A non-null pointer has to be trusted; everything else is checked.

use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

use gangway_hal::{
    Access, Argument, Attachment, Constant, ElementType, EnumType, MAX_PARAMETERS, Parameter, ParameterKind, Pointer,
    Share, View,
};
use gangway_kernel::abi::{self, Growing};

/// The most kernels in a plug-in, variants of a kernel, names of an enum and numbers in an element.
const MAX_COUNT: u64 = 1 << 16;

/// What is wrong with a declaration.
pub(super) type Checked<T> = Result<T, String>;

/// A kernel whose declaration is sound.
pub(super) struct Declared {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub slots: Vec<Slot>,
    pub run: abi::Function,
    pub check: Option<abi::Function>,
    pub variants: Vec<Variant>,
    pub attachments: Vec<Attachment>,
    pub coarse: bool,
    pub in_place: bool,
    pub overwrites: bool,
    pub has_private: bool,
}

#[derive(Clone)]
pub(super) struct Variant {
    pub run: abi::Function,
    pub constants: Vec<Constant>,
}

/// What a call needs to know of a parameter.
pub(super) struct Slot {
    pub kind: u32,
    pub code: u32,
    pub element_bytes: u64,
}

impl Slot {
    /// The number of whole elements in `argument`.
    #[inline]
    pub(super) fn length(&self, argument: &Argument) -> u64 {
        let bytes = match argument {
            Argument::Scalar { .. } => return 0,
            Argument::Block(_) => return 1,
            Argument::Scratch { bytes, .. }
            | Argument::Global(View { bytes, .. })
            | Argument::FirstPrivate(View { bytes, .. })
            | Argument::Reduce { result: View { bytes, .. }, .. }
            | Argument::Cache(View { bytes, .. }) => *bytes,
        };
        let size = self.element_bytes;
        if size.is_power_of_two() { bytes >> size.trailing_zeros() } else { bytes / size }
    }
}

/// Each kernel's name, and its declaration or what is wrong with it. One bad kernel does not hide the others.
pub(super) type Kernels = Vec<(String, Checked<Declared>)>;

/// # Safety
/// `plugin` must have this ABI version, and its pointers must be null or valid.
pub(super) unsafe fn kernels(plugin: *const abi::Plugin) -> Checked<Kernels> {
    // SAFETY: the caller's promise.
    unsafe { kernels_as::<abi::Plugin, abi::Kernel, abi::Parameter>(plugin) }
}

/// The type parameters are the structs as the host knows them, so that a test can be a later host.
///
/// # Safety
/// As for `kernels`.
pub(super) unsafe fn kernels_as<Plugin, Kernel, Parameter>(plugin: *const abi::Plugin) -> Checked<Kernels>
where
    Plugin: Growing + Into<abi::Plugin>,
    Kernel: Growing + Into<abi::Kernel>,
    Parameter: Growing + Into<abi::Parameter>,
{
    // SAFETY: the caller's promise. The size is read before the rest.
    unsafe {
        let plugin_size = stated::<Plugin>((&raw const (*plugin).plugin_size).read_unaligned(), "plugin_size")?;
        let plugin: abi::Plugin = Plugin::read(plugin.cast(), plugin_size).into();
        let kernel_size = stated::<Kernel>(plugin.kernel_size, "kernel_size")?;
        let parameter_size = stated::<Parameter>(plugin.parameter_size, "parameter_size")?;
        let (mut kernels, mut positions) = (Kernels::new(), HashMap::new());
        for at in places(plugin.kernels, plugin.kernel_count, kernel_size, "kernels")? {
            let declared: abi::Kernel = Kernel::read(at.cast(), kernel_size).into();
            let name = name(declared.name, "a kernel")?;
            let position = *positions.entry(name.clone()).or_insert(kernels.len());
            match kernels.get_mut(position) {
                Some((_, first)) => *first = Err("several kernels have that name".to_owned()),
                None => kernels.push((name.clone(), kernel::<Parameter>(name, &declared, parameter_size))),
            }
        }
        Ok(kernels)
    }
}

/// The size of the plug-in's version of `T`.
fn stated<T: Growing>(size: u32, field: &str) -> Checked<usize> {
    let least = T::FIRST_SIZE;
    require(size as usize >= least, || format!("its {field} is {size}, but must be at least {least}"))?;
    Ok(size as usize)
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Checked<()> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// The addresses of `count` structs that are `stride` bytes long.
fn places<T>(first: *const T, count: u64, stride: usize, what: &str) -> Checked<impl Iterator<Item = *const T>> {
    require(count <= MAX_COUNT, || format!("it has {count} {what}, and the limit is {MAX_COUNT}"))?;
    require(count == 0 || !first.is_null(), || format!("it counts {count} {what}, but their pointer is null"))?;
    Ok((0..count as usize).map(move |index| first.wrapping_byte_add(index * stride)))
}

/// Copies structs of a type that never grows.
unsafe fn array<T>(first: *const T, count: u64, what: &str) -> Checked<Vec<T>> {
    // SAFETY: the plug-in's word that the array is there.
    Ok(places(first, count, size_of::<T>(), what)?.map(|at| unsafe { at.read_unaligned() }).collect())
}

unsafe fn name(text: *const c_char, owner: &str) -> Checked<String> {
    // SAFETY: the plug-in's word that a name is a C string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }).and_then(|text| text.to_str().ok());
    text.filter(|text| !text.is_empty()).map(str::to_owned).ok_or_else(|| format!("{owner} has no name in UTF-8"))
}

unsafe fn kernel<P>(name: String, kernel: &abi::Kernel, parameter_size: usize) -> Checked<Declared>
where
    P: Growing + Into<abi::Parameter>,
{
    require(kernel.needs == 0, || format!("it needs features ({:#x}) of a newer Gangway", kernel.needs))?;
    let (run, count) = (kernel.run.ok_or("its run function is null")?, kernel.parameter_count);
    require(count as usize <= MAX_PARAMETERS, || format!("it has {count} parameters; the limit is {MAX_PARAMETERS}"))?;
    let (mut parameters, mut slots) = (Vec::<Parameter>::new(), Vec::new());
    // SAFETY: the plug-in's pointers are null or valid.
    let variants = unsafe {
        for at in places(kernel.parameters, count.into(), parameter_size, "parameters")? {
            let declared: abi::Parameter = P::read(at.cast(), parameter_size).into();
            let name = self::name(declared.name, "a parameter")?;
            require(parameters.iter().all(|other| other.name != name), || format!("two parameters are `{name}`"))?;
            let (parameter, slot) = parameter(&name, &declared).map_err(|fault| format!("`{name}`: {fault}"))?;
            parameters.push(parameter);
            slots.push(slot);
        }
        let variants = array(kernel.variants, kernel.variant_count.into(), "variants")?;
        variants.iter().map(|declared| variant(declared, &slots)).collect::<Checked<_>>()?
    };
    for share in &parameters {
        let ParameterKind::Pointer(Pointer { share: Some(Share { factor: Some(position), .. }), .. }) = share.kind
        else {
            continue;
        };
        let integer = matches!(parameters.get(position), Some(Parameter { kind: ParameterKind::Integer { .. }, .. }));
        require(integer, || format!("`{}`: its per_index_parameter is not an integer parameter", share.name))?;
    }
    let (coarse, has_private) = (kernel.hints & abi::COARSE != 0, slots.iter().any(|slot| slot.kind == abi::PRIVATE));
    // A slice of the range may end inside a work-group.
    let in_place = kernel.hints & abi::IN_PLACE != 0 && !has_private;
    let overwrites = kernel.hints & abi::OVERWRITES != 0;
    Ok(Declared {
        name,
        parameters,
        slots,
        run,
        check: kernel.check,
        variants,
        // SAFETY: the plug-in's pointers are null or valid.
        attachments: unsafe { attachments(kernel) }?,
        coarse,
        in_place,
        overwrites,
        has_private,
    })
}

unsafe fn attachments(kernel: &abi::Kernel) -> Checked<Vec<Attachment>> {
    // SAFETY: the plug-in's pointers are null or valid.
    unsafe {
        let read = |abi::Attachment { format, text }| {
            let format = name(format, "an attachment")?;
            let text = name(text, "").map_err(|_| format!("its attachment {format} has no text in UTF-8"))?;
            Ok(Attachment { format, text })
        };
        array(kernel.attachments, kernel.attachment_count, "attachments")?.into_iter().map(read).collect()
    }
}

unsafe fn variant(variant: &abi::Variant, slots: &[Slot]) -> Checked<Variant> {
    // SAFETY: the plug-in's pointers are null or valid.
    let constants = unsafe { array(variant.constants, variant.constant_count, "constants in a variant") }?;
    let constants: Vec<_> = constants.iter().map(|c| Constant { index: c.parameter as usize, bits: c.bits }).collect();
    for &Constant { index, bits } in &constants {
        let fits = |slot: &Slot| slot.kind == abi::VALUE && u128::from(bits) >> (8 * slot.element_bytes) == 0;
        require(slots.get(index).is_some_and(fits), || {
            format!("a variant has the constant {bits:#x} for parameter {index}, which cannot have that value")
        })?;
    }
    Ok(Variant { run: variant.run.ok_or("a variant's run function is null")?, constants })
}

fn number(code: u32) -> Option<(ElementType, &'static str)> {
    use ElementType::*;
    let types = [Byte, Short, Int, Long, Byte, Short, Int, Long, Float, Double];
    let names = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"];
    types.into_iter().zip(names).nth(code.checked_sub(abi::I8)? as usize)
}

unsafe fn parameter(name: &str, declared: &abi::Parameter) -> Checked<(Parameter, Slot)> {
    let abi::Parameter { kind, r#type: code, per_index, per_index_parameter, .. } = *declared;
    let width = u64::from(declared.width.max(1));
    let widest = if matches!(kind, abi::VALUE | abi::ACCUMULATOR | abi::ACCUMULATORS) { 1 } else { MAX_COUNT };
    require(width <= widest, || format!("its width is {width}, and its kind allows {widest}"))?;
    require(kind == abi::SHARE || (per_index <= 1 && per_index_parameter == 0), || {
        "only a share has per_index".into()
    })?;
    require(declared.reserved == 0, || "it uses a field of a newer Gangway".into())?;
    let (mut parameter_kind, type_name, element_bytes) = match (kind, code) {
        (abi::VALUE, abi::BOOL) => (ParameterKind::Boolean, "bool".to_owned(), 1),
        (abi::VALUE, abi::ENUM) => {
            // SAFETY: the plug-in's pointers are null or valid.
            let enumeration = unsafe { enumeration(declared.enumeration) }?;
            (ParameterKind::Enum(enumeration.clone()), enumeration.name.clone(), 4)
        }
        _ => numeric(kind, code, width).ok_or_else(|| format!("kind {kind} with type {code} is unknown here"))?,
    };
    if let (abi::SHARE, ParameterKind::Pointer(pointer)) = (kind, &mut parameter_kind) {
        let factor = per_index_parameter.checked_sub(1).map(|position| position as usize);
        pointer.share = Some(Share { per_index: per_index.max(1), factor });
    }
    let slot = Slot { kind, code, element_bytes };
    Ok((Parameter { name: name.to_owned(), type_name, kind: parameter_kind }, slot))
}

fn numeric(kind: u32, code: u32, width: u64) -> Option<(ParameterKind, String, u64)> {
    let (element, number) = number(code)?;
    let bytes = element.bytes() * width;
    let name = if width > 1 || kind == abi::BLOCK { format!("[{number}; {width}]") } else { number.to_owned() };
    let pointer = |access| {
        ParameterKind::Pointer(Pointer {
            element: Some(element),
            pointee_bytes: bytes,
            alignment: element.bytes(),
            is_padded: false,
            access,
            share: None,
        })
    };
    let (kind, name) = match kind {
        abi::VALUE if element.is_integer() => {
            (ParameterKind::Integer { bytes: bytes as u8, signed: code <= abi::I64 }, name)
        }
        abi::VALUE => (ParameterKind::Float { bytes: bytes as u8 }, name),
        abi::BLOCK => (ParameterKind::Block { bytes, element: Some(element) }, name),
        abi::READ => (pointer(Access::ReadOrCache), format!("&[{name}]")),
        abi::SHARE => (pointer(Access::Write), format!("&mut [{name}]")),
        abi::SCATTER => (pointer(Access::Write), format!("&[Atomic{}]", name.to_uppercase())),
        abi::PRIVATE => (pointer(Access::Private), format!("Private<{name}>")),
        abi::ACCUMULATOR => (pointer(Access::Accumulator), format!("&mut Accumulator<{name}>")),
        abi::ACCUMULATORS => (pointer(Access::Accumulators), format!("&mut Accumulators<{name}>")),
        _ => return None,
    };
    Some((kind, name, bytes))
}

unsafe fn enumeration(declared: *const abi::Enum) -> Checked<Arc<EnumType>> {
    require(!declared.is_null(), || "its enumeration is null".into())?;
    // SAFETY: the plug-in's pointers are null or valid.
    unsafe {
        let declared = declared.read_unaligned();
        let (name, names) =
            (name(declared.name, "its enum")?, array(declared.names, declared.name_count.into(), "names")?);
        let (count, unnamed) = (declared.count as usize, || format!("{name} has a value without a name, or no value"));
        require((1..=names.len()).contains(&count), unnamed)?;
        let mut constants = vec![Vec::new(); count];
        for abi::Name { name: text, value } in names {
            let names = constants.get_mut(value as usize).ok_or_else(|| format!("{name} has no value {value}"))?;
            names.push(self::name(text, "a constant of its enum")?);
        }
        require(constants.iter().all(|names| !names.is_empty()), unnamed)?;
        let catch_all = declared.catch_all.checked_sub(1).map(|value| value as usize);
        require(catch_all < Some(count), || format!("the catch_all of {name} is not one of its values"))?;
        Ok(Arc::new(EnumType { name, constants, catch_all }))
    }
}
