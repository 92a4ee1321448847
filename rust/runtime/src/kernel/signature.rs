//! Whether the two bodies of a kernel take the same arguments.

use crate::backend::{Access, Parameter, ParameterKind};
use crate::error::{Result, bail};

pub(super) fn list(parameters: &[Parameter]) -> String {
    let entries: Vec<_> = parameters.iter().map(|p| format!("{}: {}", p.name, p.type_name)).collect();
    entries.join(", ")
}

/// Refuses bodies whose parameters differ in number or in type. Their names may differ.
pub(super) fn check_twins(kernel: &str, rust: &[Parameter], opencl: &[Parameter]) -> Result<()> {
    let difference = if rust.len() == opencl.len() {
        let index = rust.iter().zip(opencl).position(|(rust, opencl)| !agree(&rust.kind, &opencl.kind));
        let Some(index) = index else { return Ok(()) };
        format!("parameter {} ({})", index + 1, rust[index].name)
    } else {
        "the number of parameters".to_owned()
    };
    let (rust, opencl) = (list(rust), list(opencl));
    bail!(Argument, "the bodies of {kernel} differ in {difference}: Rust takes ({rust}), OpenCL C takes ({opencl})")
}

/// Whether the arguments for one of two twins serve the other as they are.
pub(super) fn take_same_values(rust: &[Parameter], opencl: &[Parameter]) -> bool {
    rust.iter().zip(opencl).all(|(rust, opencl)| match (&rust.kind, &opencl.kind) {
        (ParameterKind::Pointer(rust), ParameterKind::Pointer(opencl)) => rust.element == opencl.element,
        (rust, opencl) => rust == opencl,
    })
}

fn agree(rust: &ParameterKind, opencl: &ParameterKind) -> bool {
    use Access::{Accumulator, Local, Private, Read, ReadOrCache};
    use ParameterKind as Kind;
    match (rust, opencl) {
        // Constants are matched by name at each launch.
        (Kind::Enum(_), Kind::Enum(_)) => true,
        // OpenCL C has no `bool` parameters.
        (Kind::Boolean, Kind::Integer { .. }) => true,
        (Kind::Integer { bytes, .. } | Kind::Float { bytes }, Kind::Block { bytes: size, element: None }) => {
            u64::from(*bytes) == *size
        }
        (Kind::Pointer(rust), Kind::Pointer(opencl)) => {
            let same_access = rust.access == opencl.access
                || matches!(
                    (rust.access, opencl.access),
                    (ReadOrCache, Read) | (ReadOrCache | Private | Accumulator, Local)
                );
            same_access && (opencl.element.is_none() || rust.element == opencl.element)
        }
        _ => rust == opencl,
    }
}
