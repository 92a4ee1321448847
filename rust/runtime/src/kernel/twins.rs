//! Whether the bodies of a kernel take the same arguments.

use gangway_hal::{Access, Body, Language, Parameter, ParameterKind, Result, bail, log};

pub(super) fn list(parameters: &[Parameter]) -> String {
    let entries: Vec<_> = parameters.iter().map(|p| format!("{}: {}", p.name, p.type_name)).collect();
    entries.join(", ")
}

fn stated_by(body: &dyn Body) -> &[Parameter] {
    body.signature().map_or(&[], |signature| signature.parameters())
}

/// Refuses a twin whose parameters differ in number or in type from those that `body` states. Their names may differ.
pub(super) fn check(body: &dyn Body, language: Language, twin: &[Parameter]) -> Result<()> {
    let stated = stated_by(body);
    let difference = if stated.len() == twin.len() {
        let index = stated.iter().zip(twin).position(|(stated, twin)| !agree(&stated.kind, &twin.kind));
        let Some(index) = index else { return Ok(()) };
        format!("parameter {} ({})", index + 1, stated[index].name)
    } else {
        "the number of parameters".to_owned()
    };
    bail!(Argument, "the bodies of {} differ in {difference}: {}", body.name(), both(body, language, twin))
}

/// Arguments go by position, so two parameters of one type that have changed places get each other's values.
pub(super) fn warn_of_order(body: &dyn Body, language: Language, twin: &[Parameter]) {
    let place = |stated: &Parameter| twin.iter().position(|other| other.name == stated.name);
    if !stated_by(body).iter().filter_map(place).is_sorted() {
        let (kernel, both) = (body.name(), both(body, language, twin));
        log!(
            Warning,
            "the bodies of {kernel} have the same names in another order, and arguments go by position: {both}"
        );
    }
}

fn both(body: &dyn Body, language: Language, twin: &[Parameter]) -> String {
    format!("{} takes ({}), {language} takes ({})", body.language(), list(stated_by(body)), list(twin))
}

/// Whether the arguments for one of two twins serve the other as they are.
pub(super) fn take_same_values(stated: &[Parameter], twin: &[Parameter]) -> bool {
    stated.iter().zip(twin).all(|(stated, twin)| match (&stated.kind, &twin.kind) {
        (ParameterKind::Pointer(stated), ParameterKind::Pointer(twin)) => stated.element == twin.element,
        (stated, twin) => stated == twin,
    })
}

fn agree(stated: &ParameterKind, twin: &ParameterKind) -> bool {
    use Access::{Accumulator, Accumulators, Local, Private, Read, ReadOrCache};
    use ParameterKind as Kind;
    match (stated, twin) {
        // Constants are matched by name at each launch.
        (Kind::Enum(_), Kind::Enum(_)) => true,
        // OpenCL C has no `bool` parameters.
        (Kind::Boolean, Kind::Integer { .. }) => true,
        (Kind::Integer { bytes, .. } | Kind::Float { bytes }, Kind::Block { bytes: size, element: None }) => {
            u64::from(*bytes) == *size
        }
        (Kind::Pointer(stated), Kind::Pointer(twin)) => {
            let same_access = stated.access == twin.access
                || matches!(
                    (stated.access, twin.access),
                    (ReadOrCache, Read) | (ReadOrCache | Private | Accumulator | Accumulators, Local)
                );
            same_access && (twin.element.is_none() || stated.element == twin.element)
        }
        _ => stated == twin,
    }
}
