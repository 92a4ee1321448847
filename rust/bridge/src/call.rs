//! Decodes the arguments of a packed call. [`layout`](crate::layout) says where they are.

use std::sync::Arc;

use gangway_runtime::bridge::{HostData, Section};
use gangway_runtime::{Arg, DeviceBuffer, ElementType, JavaEnum, Range, Reduction, Result, Var, log};
use smallvec::SmallVec;

use crate::enums::{self, UserEnum};
use crate::handles::Handle;
use crate::layout::argument_words::{self, HEAD, LENGTH, START, VALUE};
use crate::layout::{ArgumentKind, Element, element_type, head, range_words};
use crate::operation;
use crate::values::size;

/// Calls with no more arguments than this allocate nothing here.
const USUAL: usize = 8;

/// A `Call` of Java's: its words, and its arrays and direct buffers, each at its argument's index plus one.
pub trait Packed {
    type Data<'a>: JavaMemory
    where
        Self: 'a;

    /// The number of arguments.
    fn count(&self) -> usize;

    fn copy_words(&self, target: &mut [i64]) -> Result<()>;

    /// `element` is the array's own element type, and `hash` its identity hash code.
    fn array(&self, index: i32, element: Element, hash: u32) -> Self::Data<'_>;

    /// `element` is the buffer's own element type, in which it counts its capacity.
    fn direct(&self, index: i32, element: ElementType) -> Result<Self::Data<'_>>;
}

/// An array or a direct buffer.
pub trait JavaMemory: HostData {
    /// The position of its first byte.
    fn origin(&self) -> u64;
}

type Words = [i64; argument_words::COUNT];

/// What an argument borrows from.
enum Held<Data> {
    Nothing,
    Java(Data),
    Buffer(Arc<DeviceBuffer>),
    Enum(Arc<UserEnum>),
}

#[inline]
fn field(words: &Words, shift: u32) -> i64 {
    words[HEAD] >> shift & i64::from(head::FIELD)
}

#[inline]
fn kind(words: &Words) -> ArgumentKind {
    ArgumentKind::from_code(field(words, head::KIND_SHIFT))
}

#[inline]
fn element(words: &Words) -> ElementType {
    element_type(field(words, head::ELEMENT_SHIFT))
}

/// Gives `body` the words of the range and of the arguments, and what each of those borrows from.
fn unpack<'a, P: Packed, T>(
    call: &'a P,
    with_handles: bool,
    body: impl FnOnce(&[i64], &[Words], &[Held<P::Data<'a>>]) -> Result<T>,
) -> Result<T> {
    let mut copy = SmallVec::<[i64; range_words::COUNT + USUAL * argument_words::COUNT]>::new();
    copy.resize(range_words::COUNT + call.count() * argument_words::COUNT, 0);
    call.copy_words(&mut copy)?;
    let (header, arguments) = copy.split_at(range_words::COUNT);
    let arguments: &[Words] = arguments.as_chunks().0;
    let mut held = SmallVec::<[_; USUAL]>::new();
    for (index, words) in (1..).zip(arguments) {
        held.push(match kind(words) {
            ArgumentKind::Array => {
                let own_element = Element::from_code(field(words, head::ARRAY_ELEMENT_SHIFT));
                Held::Java(call.array(index, own_element, (words[HEAD] >> head::HASH_SHIFT) as u32))
            }
            ArgumentKind::Direct => {
                Held::Java(call.direct(index, element_type(field(words, head::ARRAY_ELEMENT_SHIFT)))?)
            }
            ArgumentKind::Buffer if with_handles => Held::Buffer(Handle::from_bits(words[VALUE]).get()?),
            ArgumentKind::Constant if with_handles => Held::Enum(Handle::from_bits(words[VALUE]).get()?),
            _ => Held::Nothing,
        });
    }
    body(header, arguments, &held)
}

/// Decodes the range and the arguments for `launch`, where they are: moving them would cost as much again.
pub(crate) fn with_launch(call: &impl Packed, launch: impl FnOnce(Range, &[Arg<'_>]) -> Result<()>) -> Result<()> {
    unpack(call, true, |header, arguments, held| {
        let mut args = SmallVec::<[Arg<'_>; USUAL]>::new();
        for (words, held) in arguments.iter().zip(held) {
            args.push(arg(words, held)?);
        }
        log!(DebugTrace, "in: {args:?}");
        launch(range(header)?, &args)
    })
}

#[inline(always)]
fn arg<'a>(words: &Words, held: &'a Held<impl JavaMemory>) -> Result<Arg<'a>> {
    let value = words[VALUE];
    Ok(match (kind(words), held) {
        (ArgumentKind::Integer, _) => Arg::Integer { value: value.into(), bytes: element(words).bytes() as u8 },
        (ArgumentKind::Float, _) => Arg::Float(f32::from_bits(value as u32)),
        (ArgumentKind::Double, _) => Arg::Double(f64::from_bits(value as u64)),
        (ArgumentKind::Boolean, _) => Arg::Boolean(value != 0),
        (_, Held::Enum(shape)) => Arg::Constant(&shape.constants[words[START] as usize]),
        _ => Arg::Var(var(words, held)?),
    })
}

/// Decodes a call that has arguments as a launch does, but no range.
pub(crate) fn with_args<T>(call: &impl Packed, body: impl FnOnce(&[Arg<'_>]) -> Result<T>) -> Result<T> {
    unpack(call, true, |_, arguments, held| {
        let args: Vec<_> = arguments.iter().zip(held).map(|(words, held)| arg(words, held)).collect::<Result<_>>()?;
        log!(DebugTrace, "in: {args:?}");
        body(&args)
    })
}

/// Gives `body` a way to those arguments of a launch that are Java's own data, whatever has been closed since it began.
pub(crate) fn with_java_vars<T>(
    call: &impl Packed,
    body: impl for<'a> FnOnce(&'a dyn Fn(usize) -> Result<Var<'a>>) -> Result<T>,
) -> Result<T> {
    unpack(call, false, |_, arguments, held| body(&|index| var(&arguments[index], &held[index])))
}

/// Decodes a call whose arguments are all variables.
pub(crate) fn with_vars<T>(call: &impl Packed, body: impl FnOnce(&[Var<'_>]) -> Result<T>) -> Result<T> {
    unpack(call, true, |_, arguments, held| {
        let vars: Vec<_> = arguments.iter().zip(held).map(|(words, held)| var(words, held)).collect::<Result<_>>()?;
        log!(DebugTrace, "in: {vars:?}");
        body(&vars)
    })
}

#[inline]
fn var<'a>(words: &Words, held: &'a Held<impl JavaMemory>) -> Result<Var<'a>> {
    let (element, start, length) = (element(words), words[START] as u64, words[LENGTH] as u64);
    let var = match held {
        Held::Java(data) => {
            let section = Section {
                space: words[VALUE] as u64,
                start: data.origin() + start,
                bytes: length * element.bytes(),
                element,
                swapped: words[HEAD] & head::SWAPPED != 0,
                read_only: words[HEAD] & head::READ_ONLY != 0,
                is_view: words[HEAD] & head::VIEW != 0,
            };
            Var::foreign(section, data)
        }
        Held::Buffer(buffer) if words[HEAD] & head::VIEW != 0 => Var::of_buffer(buffer)
            .view_as(ElementType::Byte)?
            .section(start, length * element.bytes())?
            .view_as(element)?,
        Held::Buffer(buffer) => Var::of_buffer(buffer).section(start / element.bytes(), length)?,
        _ if kind(words) == ArgumentKind::Local => Var::local(element, length),
        _ => unreachable!("the argument {:#x} is no variable", words[HEAD]),
    };
    let var = var.with(enums::attributes(words[HEAD] as u32 >> head::ATTRIBUTES_SHIFT));
    Ok(match field(words, head::OPERATOR_SHIFT) {
        0 => var,
        operator => var.reduce(Reduction::VARIANTS[operator as usize - 1]),
    })
}

#[inline]
fn range(header: &[i64]) -> Result<Range> {
    let sizes = |what, words: &[i64]| {
        let all: [_; range_words::MAX_DIMENSIONS] =
            [size(what, words[1])?, size(what, words[2])?, size(what, words[3])?];
        Result::Ok((all, words[0] as usize))
    };
    let (all, count) = sizes("the size of a range", &header[range_words::SIZES..])?;
    let mut range = Range::of(&all[..count])?;
    if header[range_words::GROUP] != range_words::NO_GROUP {
        let (all, count) = sizes("the size of a group", &header[range_words::GROUP..])?;
        range = range.group(&all[..count])?;
    }
    log!(DebugTrace, "in: the range {range}");
    Ok(range)
}

#[operation("Range")]
pub fn check_range(words: [i64; range_words::COUNT]) -> Result<()> {
    range(&words).map(drop)
}
