//! Plain values on their way across: strings, arrays of them, sizes and element types.

use gangway_runtime::{ElementType, Error, ErrorKind, Result, log};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use jni_toolbox::FromJava;

use crate::gate::Outcome;

/// In the order of the codes in `Elements.java`.
const ELEMENT_TYPES: [ElementType; 6] = [
    ElementType::Byte,
    ElementType::Short,
    ElementType::Int,
    ElementType::Long,
    ElementType::Float,
    ElementType::Double,
];

pub(crate) fn element_type(code: i64) -> ElementType {
    ELEMENT_TYPES[code as usize]
}

/// `value`, which the message calls `what`, unless it is negative.
pub(crate) fn size(what: &str, value: i64) -> Result<u64> {
    u64::try_from(value).map_err(|_| Error::new(ErrorKind::Argument, format!("{what} must not be negative: {value}")))
}

pub(crate) fn text(env: &mut JNIEnv<'_>, string: &JString<'_>) -> Outcome<String> {
    // The frame frees the local references that `get_string` leaves behind.
    let text = env.with_local_frame(4, |env| env.get_string(string).map(String::from))?;
    log!(DebugTrace, "in: {text:?}");
    Ok(text)
}

pub(crate) fn optional_text(env: &mut JNIEnv<'_>, string: &JString<'_>) -> Outcome<Option<String>> {
    (!string.is_null()).then(|| text(env, string)).transpose()
}

pub(crate) fn texts(env: &mut JNIEnv<'_>, array: &JObjectArray<'_>) -> Outcome<Vec<String>> {
    let length = env.get_array_length(array)?;
    let element = |index| {
        env.with_local_frame(2, |env| {
            let string = env.get_object_array_element(array, index)?.into();
            text(env, &string)
        })
    };
    (0..length).map(element).collect()
}

pub(crate) fn longs<'local>(env: &mut JNIEnv<'local>, array: JLongArray<'local>) -> Outcome<Vec<i64>> {
    Ok(Vec::from_java(env, array)?)
}

pub(crate) fn new_string<'local>(env: &JNIEnv<'local>, text: &str) -> Outcome<JObject<'local>> {
    log!(DebugTrace, "out: {text:?}");
    Ok(env.new_string(text)?.into())
}

pub(crate) fn new_longs<'local>(env: &JNIEnv<'local>, values: &[i64]) -> Outcome<JObject<'local>> {
    log!(DebugTrace, "out: {values:?}");
    let array = env.new_long_array(values.len() as i32)?;
    env.set_long_array_region(&array, 0, values)?;
    Ok(array.into())
}

/// A count or a limit as a Java `long`.
pub(crate) fn long(value: u64) -> i64 {
    log!(DebugTrace, "out: {value}");
    i64::try_from(value).unwrap_or(i64::MAX)
}
