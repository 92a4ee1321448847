//! Decodes the arguments of a call, which `Call.java` packs into one array of words and documents.

use std::sync::Arc;

use gangway_runtime::bridge::Section;
use gangway_runtime::{Arg, DeviceBuffer, JavaEnum, Range, Reduction, Result, Var, log};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObjectArray};
use smallvec::SmallVec;

use crate::enums::{self, USER_ENUMS, UserEnum};
use crate::gate::Outcome;
use crate::handles::BUFFERS;
use crate::java_data::JavaData;
use crate::values::{element_type, size};

pub(crate) const RANGE_WORDS: usize = 8;
const ARGUMENT_WORDS: usize = 4;
/// Calls with no more arguments than this allocate nothing here.
const USUAL: usize = 8;

const INTEGER: i64 = 0;
const FLOAT: i64 = 1;
const DOUBLE: i64 = 2;
const BOOLEAN: i64 = 3;
const CONSTANT: i64 = 4;
const ARRAY: i64 = 5;
const DIRECT: i64 = 6;
const BUFFER: i64 = 7;
const LOCAL: i64 = 8;

pub(crate) struct Call<'a> {
    header: &'a [i64],
    arguments: &'a [[i64; ARGUMENT_WORDS]],
    held: &'a [Held<'a>],
}

/// What an argument borrows from.
enum Held<'a> {
    Nothing,
    Java(JavaData<'a>),
    Buffer(Arc<DeviceBuffer>),
    Enum(Arc<UserEnum>),
}

/// The four bits of `head` from `shift` on.
fn field(head: i64, shift: u32) -> i64 {
    head >> shift & 0xf
}

impl Call<'_> {
    /// Decodes `count` arguments for `body`.
    pub fn with<T>(
        env: &JNIEnv<'_>,
        count: i32,
        words: &JLongArray<'_>,
        objects: &JObjectArray<'_>,
        body: impl FnOnce(&Call<'_>) -> Result<T>,
    ) -> Outcome<T> {
        let mut copy = SmallVec::<[i64; RANGE_WORDS + USUAL * ARGUMENT_WORDS]>::new();
        copy.resize(RANGE_WORDS + count as usize * ARGUMENT_WORDS, 0);
        env.get_long_array_region(words, 0, &mut copy)?;
        let (header, arguments) = copy.split_at(RANGE_WORDS);
        let arguments = arguments.as_chunks::<ARGUMENT_WORDS>().0;
        let mut held = SmallVec::<[Held<'_>; USUAL]>::new();
        for (index, &[head, identity, ..]) in (1..).zip(arguments) {
            held.push(match field(head, 0) {
                ARRAY => {
                    Held::Java(JavaData::array(env, objects, index, element_type(field(head, 8)), (head >> 32) as u32))
                }
                DIRECT => Held::Java(JavaData::direct(env, objects, index, element_type(field(head, 4)))?),
                BUFFER => Held::Buffer(BUFFERS.get(identity)?),
                CONSTANT => Held::Enum(USER_ENUMS.get(identity)?),
                _ => Held::Nothing,
            });
        }
        Ok(body(&Call { header, arguments, held: &held })?)
    }

    /// Decodes the range and the arguments for `launch`, where they are: moving them would cost as much again.
    pub fn with_launch(&self, launch: impl FnOnce(Range, &[Arg<'_>]) -> Result<()>) -> Result<()> {
        let mut args = SmallVec::<[Arg<'_>; USUAL]>::new();
        for (words, held) in self.arguments.iter().zip(self.held) {
            let [head, value, ordinal, _] = *words;
            args.push(match (field(head, 0), held) {
                (INTEGER, _) => Arg::Integer { value: value.into(), bytes: element_type(field(head, 4)).bytes() as u8 },
                (FLOAT, _) => Arg::Float(f32::from_bits(value as u32)),
                (DOUBLE, _) => Arg::Double(f64::from_bits(value as u64)),
                (BOOLEAN, _) => Arg::Boolean(value != 0),
                (_, Held::Enum(shape)) => Arg::Constant(&shape.constants[ordinal as usize]),
                _ => Arg::Var(var(words, held)?),
            });
        }
        log!(DebugTrace, "in: {args:?}");
        launch(range(self.header)?, &args)
    }

    pub fn vars(&self) -> Result<Vec<Var<'_>>> {
        let vars = self.arguments.iter().zip(self.held).map(|(words, held)| var(words, held)).collect::<Result<_>>()?;
        log!(DebugTrace, "in: {vars:?}");
        Ok(vars)
    }
}

#[inline]
fn var<'a>(&[head, identity, start, length]: &[i64; ARGUMENT_WORDS], held: &'a Held<'a>) -> Result<Var<'a>> {
    let (element, start, length) = (element_type(field(head, 4)), start as u64, length as u64);
    let var = match held {
        Held::Java(data) => {
            let section = Section {
                space: identity as u64,
                start: data.origin() + start,
                bytes: length * element.bytes(),
                element,
                swapped: field(head, 12) & 1 != 0,
                read_only: field(head, 12) & 2 != 0,
            };
            Var::foreign(section, data)
        }
        Held::Buffer(buffer) => Var::of_buffer(buffer).section(start / element.bytes(), length)?,
        _ if field(head, 0) == LOCAL => Var::local(element, length),
        _ => unreachable!("the argument {head:#x} is no variable"),
    };
    let var = var.with(enums::attributes(head as u32 >> 20));
    Ok(match field(head, 16) {
        0 => var,
        operator => var.reduce(Reduction::VARIANTS[operator as usize - 1]),
    })
}

/// `header` holds the number of sizes and three sizes, and then the same for the group, with -1 for none.
pub(crate) fn range(header: &[i64]) -> Result<Range> {
    let sizes = |what, words: &[i64]| {
        let all = [size(what, words[1])?, size(what, words[2])?, size(what, words[3])?];
        Result::Ok((all, words[0] as usize))
    };
    let (all, count) = sizes("the size of a range", &header[..4])?;
    let mut range = Range::of(&all[..count])?;
    if header[4] >= 0 {
        let (all, count) = sizes("the size of a group", &header[4..])?;
        range = range.group(&all[..count])?;
    }
    log!(DebugTrace, "in: the range {range}");
    Ok(range)
}
