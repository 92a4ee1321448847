//! Asks the compiler what typedefs and structs are. The driver gives only their names.

use std::fmt::Write;

use gangway_hal::{ErrorKind, Result};

use super::compiler::{self, Purpose};
use super::context::Shared;
use super::geometry::Plan;
use super::raw::{Status, Value};
use super::source::OpenClBody;
use super::source::signature::{Declaration, Scalar, Space, Type};

const KERNEL: &str = "gangway_probe";
/// For each type: its size, its alignment, the place of its numbers in [`Scalar::ALL`] counting from 1, or 0, and
/// whether it is a vector of three.
const ANSWERS: usize = 4;

/// The type of each parameter. This costs a build only if one of them is not built into the language.
pub(super) fn types(device: &Shared, body: &OpenClBody, declarations: &[Declaration]) -> Result<Vec<Type>> {
    let mut types: Vec<_> = declarations.iter().map(|declared| Type::known(declared, body.enums())).collect();
    let unknown: Vec<usize> = (0..types.len()).filter(|&index| types[index].is_none()).collect();
    let by_value: Vec<usize> = unknown.iter().copied().filter(|&i| declarations[i].space == Space::Value).collect();
    // A pointer's struct may be incomplete, which fails the build; the values are then asked for alone.
    let attempts = if by_value.len() == unknown.len() { vec![unknown] } else { vec![unknown, by_value] };
    for indices in attempts.iter().filter(|indices| !indices.is_empty()) {
        let names: Vec<&str> = indices.iter().map(|&index| declarations[index].type_name.as_str()).collect();
        match ask(device, body, &names) {
            Ok(answers) => {
                indices.iter().zip(answers).for_each(|(&index, answer)| types[index] = Some(answer));
                break;
            }
            Err(error) if error.kind() == ErrorKind::Kernel => {}
            Err(error) => return Err(error),
        }
    }
    Ok(types.into_iter().map(|known| known.unwrap_or(Type::Unsized)).collect())
}

fn ask(device: &Shared, body: &OpenClBody, names: &[&str]) -> Result<Vec<Type>> {
    let scalars =
        Scalar::ALL.iter().zip(1..).filter(|(scalar, _)| scalar.name != "double" || device.description.doubles);
    let place = |(scalar, n): (&Scalar, usize)| {
        let is = |lanes| format!("__builtin_types_compatible_p(T, {}{lanes})", scalar.name);
        format!(" + {n} * ({})", ["", "2", "3", "4", "8", "16"].map(is).join(" | "))
    };
    let places: String = scalars.clone().map(place).collect();
    let triples: String =
        scalars.map(|(scalar, _)| format!(" | __builtin_types_compatible_p(T, {}3)", scalar.name)).collect();
    let mut text = format!(
        "#ifdef __clang__\n#define GANGWAY_SCALAR(T) (0{places})\n#define GANGWAY_TRIPLE(T) (0{triples})\n\
         #else\n#define GANGWAY_SCALAR(T) 0\n#define GANGWAY_TRIPLE(T) 0\n#endif\n\
         __kernel void {KERNEL}(__global uint* gangway_answers) {{\n"
    );
    for (index, name) in names.iter().enumerate() {
        let _ = writeln!(
            text,
            "struct gangway_padded_{index} {{ char gangway_byte; {name} gangway_value; }};\n\
             *gangway_answers++ = sizeof({name});\n\
             *gangway_answers++ = sizeof(struct gangway_padded_{index}) - sizeof({name});\n\
             *gangway_answers++ = GANGWAY_SCALAR({name});\n\
             *gangway_answers++ = GANGWAY_TRIPLE({name});"
        );
    }
    let build = compiler::build(device, body, &body.assemble("", body.source(), &(text + "}")), Purpose::Probe)?;
    let context = device.context()?;
    let mut bytes = vec![0; names.len() * ANSWERS * size_of::<u32>()];
    device.with_idle_queue(|queue| -> Status<()> {
        let (mut kernel, buffer) = (build.built().program.kernel(KERNEL)?, context.buffer(bytes.len())?);
        kernel.set(0, Value::Buffer(Some(&buffer)))?;
        kernel.launch(queue, &Plan::single(1, [1; 3], [1; 3]).first, &[])?.wait()?;
        queue.read(&buffer, 0, &mut bytes)
    })?;
    let numbers: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let answer =
        |&[bytes, alignment, place, triple]: &[u32; ANSWERS]| match Scalar::ALL.get((place as usize).wrapping_sub(1)) {
            Some(&scalar) if scalar.element.bytes() == bytes.into() => Type::Scalar(scalar),
            Some(&lane) => Type::Vector { lane, bytes: bytes.into(), is_padded: triple != 0 },
            None if bytes == 0 => Type::Unsized,
            None => Type::Sized { bytes: bytes.into(), alignment: alignment.into() },
        };
    Ok(numbers.as_chunks().0.iter().map(answer).collect())
}
