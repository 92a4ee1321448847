//! Writes the exports, which `exports.rs` of `gangway-jni` includes. Each converts its arguments, calls its operation
//! and converts the answer, all inside the gate. The compiler finds the conversions from the operation's signature.

use crate::declarations::Operation;
use crate::types::Input;

pub fn write(operations: &[Operation], fingerprint: &str) -> String {
    let exports: String = operations.iter().map(export).collect();
    format!("const FINGERPRINT: &str = {fingerprint:?};\n{exports}")
}

fn raw_type(java: &str) -> &'static str {
    match java {
        "boolean" => "bool",
        "int" => "i32",
        "long" => "i64",
        _ => "JObject<'local>",
    }
}

fn export(operation: &Operation) -> String {
    let Operation { module, function, .. } = operation;
    // The prefix keeps a parameter from being a keyword, or hiding `env`.
    let raw =
        operation.native_parameters().into_iter().map(|(java, name)| format!(", java_{name}: {}", raw_type(java)));
    let (mut conversions, mut arguments) = (String::new(), Vec::new());
    for (name, input) in &operation.parameters {
        arguments.push(match input {
            Input::Value(_) => {
                conversions +=
                    &format!("let java_{name} = unsafe {{ Argument::arrive(env, java_{name}) }}?;\n        ");
                format!("java_{name}")
            }
            Input::Packed => "&unsafe { PackedCall::new(env, java_count, &java_words, &java_objects) }".into(),
            Input::Courier => "&mut Receiver(env)".into(),
            Input::Env => "env".into(),
        });
    }
    let manner = match (&operation.traced_as, operation.under_lock) {
        (Some(name), under_lock) => format!("Manner {{ traced_as: Some({name:?}), delivers: {} }}", !under_lock),
        (None, under_lock) => format!("Manner {{ traced_as: None, delivers: {} }}", !under_lock),
    };
    let result = match operation.java_result.as_str() {
        "void" => String::new(),
        java => format!(" -> {}", raw_type(java)),
    };
    let call = format!("{module}::{function}({})", arguments.join(", "));
    let body = if operation.waits {
        format!(
            "let answer = gangway_bridge::waiting::attempt(java_errand, || {call})?;
        answer.map_or(Ok(Default::default()), |answer| Answer::leave(answer, env))"
        )
    } else {
        format!("let answer = {call}{};\n        Answer::leave(answer, env)", if operation.fallible { "?" } else { "" })
    };
    format!(
        r#"
#[export(package = "dev.gangway", class = "Native")]
fn {name}<'local>(env: &mut JNIEnv<'local>{raw}){result} {{
    gate(env, {manner}, |env| {{
        {conversions}{body}
    }})
}}
"#,
        name = operation.native_name(),
        raw = raw.collect::<String>(),
    )
}
