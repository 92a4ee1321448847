//! Writes `Native.java` and `Shared.java`.

use crate::declarations::{Operation, Shared};
use crate::types::Input;

const WIDTH: usize = 120;
const HEAD: &str =
    "// Written by `./dev generate` from rust/bridge and rust/jni. Do not edit.\n\npackage dev.gangway;\n";

pub fn native(operations: &[Operation], fingerprint: &str) -> String {
    let mut java = format!(
        "{HEAD}
/** The library's operations. What can be a program's first call needs {{@link NativeLibrary#ensureLoaded}} first. */
final class Native {{
    /** The library must have been built from the same declarations. */
    static final String FINGERPRINT = \"{fingerprint}\";

    private Native() {{
    }}
"
    );
    for group in operations.chunk_by(|one, next| one.module == next.module) {
        java += &format!("\n    // {}\n", group[0].module.replace("crate::", "gangway_jni::"));
        for operation in group {
            java += &format!("\n{}", comment(1, &operation.doc));
            if operation.is_wrapped() {
                java += &format!("{}\n", wrapper(operation));
            }
            java += &native_method(operation);
        }
    }
    java + "}\n"
}

pub fn native_method(operation: &Operation) -> String {
    let access = if operation.is_wrapped() { "private " } else { "" };
    let parameters = list(operation.native_parameters().iter().map(|(java, name)| format!("{java} {name}")));
    code(1, &format!("{access}static native {} {}({parameters});", operation.java_result, operation.native_name()))
}

fn wrapper(operation: &Operation) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (name, input) in &operation.parameters {
        let (java, argument) = match input {
            Input::Value(java) => (java.as_str(), name.clone()),
            Input::Packed => ("Call", format!("{name}.count, {name}.words, {name}.objects")),
            Input::Courier | Input::Env => continue,
        };
        parameters.push(format!("{java} {name}"));
        arguments.push(argument);
    }
    let Operation { java_name, java_result, .. } = operation;
    let (give, elsewhere) = if java_result == "void" { ("", "run") } else { ("return ", "call") };
    let call = |errand: Option<&str>| {
        format!("{}({})", operation.native_name(), list(errand.map(String::from).into_iter().chain(arguments.clone())))
    };
    let mut lines = vec![(1, format!("static {java_result} {java_name}({}) {{", list(parameters)))];
    if operation.waits {
        // A platform thread meets no lambda, the first of which would cost a program's start some tens of milliseconds.
        lines.push((2, "if (Blocking.onVirtualThread()) {".into()));
        lines.push((3, format!("{give}Blocking.{elsewhere}(errand -> {});", call(Some("errand")))));
        lines.extend([
            (2, "} else {".into()),
            (3, format!("{give}{};", call(Some("Shared.HandleBits.NONE")))),
            (2, "}".into()),
        ]);
    } else {
        lines.push((2, format!("{give}{};", call(None))));
    }
    lines.push((1, "}".into()));
    lines.iter().map(|(depth, line)| code(*depth, line)).collect()
}

pub fn shared(classes: &[Shared]) -> String {
    let mut java = format!(
        "{HEAD}
/** The numbers that Java and the library agree on. The compiler inlines them, so these classes are never loaded. */
final class Shared {{
    private Shared() {{
    }}
"
    );
    for class in classes {
        java += &format!("\n{}    static final class {} {{\n", comment(1, &class.doc), class.name);
        for constant in &class.constants {
            let (java_type, name, value) = (constant.java_type, &constant.name, constant.value);
            let suffix = if java_type == "long" { "L" } else { "" };
            java += &comment(2, &constant.doc);
            java += &code(2, &format!("static final {java_type} {name} = {value}{suffix};"));
        }
        java += &format!("\n        private {}() {{\n        }}\n    }}\n", class.name);
    }
    java + "}\n"
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// A line of code, broken after commas where it is too long.
fn code(depth: usize, line: &str) -> String {
    let indent = "    ".repeat(depth);
    fill(&indent, &format!("{indent}        "), line.split_inclusive(", ").map(str::trim_end))
}

/// A doc comment of Rust's as Javadoc. Nothing in its text can end it.
fn comment(depth: usize, doc: &str) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("@", "&#64;"), ("*/", "*&#47;"), ("\\", "&#92;")];
    let text =
        escapes.iter().fold(doc.replace("[`", "`").replace("`]", "`"), |text, (from, to)| text.replace(from, to));
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    let text: String =
        spans.map(|(span, is_code)| if is_code { format!("<code>{span}</code>") } else { span.into() }).collect();
    let (indent, words) = ("    ".repeat(depth), text.split_whitespace());
    let short = format!("{indent}/** {} */\n", words.clone().collect::<Vec<_>>().join(" "));
    if text.trim().is_empty() {
        String::new()
    } else if short.len() <= WIDTH + 1 {
        short
    } else {
        let margin = format!("{indent} * ");
        format!("{indent}/**\n{}{indent} */\n", fill(&margin, &margin, words))
    }
}

/// Puts as many of the pieces on each line as fit, after the margin of the first line or that of the others.
fn fill<'a>(first: &str, others: &str, mut pieces: impl Iterator<Item = &'a str>) -> String {
    let (mut done, mut line) = (String::new(), format!("{first}{}", pieces.next().unwrap_or_default()));
    for piece in pieces {
        line = if line.len() + 1 + piece.len() <= WIDTH {
            format!("{line} {piece}")
        } else {
            done += &(line + "\n");
            format!("{others}{piece}")
        };
    }
    done + &line + "\n"
}
