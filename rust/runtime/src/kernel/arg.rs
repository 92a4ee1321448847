//! A launch's arguments, and the conversion of those that go by value.

use std::fmt;

use gangway_enums::{JavaEnum, NameMatch};
use gangway_hal::{Argument, ElementType, EnumType, ParameterKind, Pattern, Result, bail};

use crate::data::Data;
use crate::{Attribute, DeviceBuffer, Var};

/// One argument of a launch. Numbers, booleans, [`Var`]s and buffers convert with `into()`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Arg<'a> {
    /// An integer, and the size of the type that the caller had it in.
    Integer {
        /// The value.
        value: i128,
        /// 1, 2, 4 or 8.
        bytes: u8,
    },
    /// A single-precision number.
    Float(f32),
    /// A double-precision number.
    Double(f64),
    /// 0 or 1.
    Boolean(bool),
    /// An enum constant, by its name.
    Constant(&'a str),
    /// An array, a buffer or scratch.
    Var(Var<'a>),
}

macro_rules! integers {
    ($($integer:ty)+) => {$(
        impl From<$integer> for Arg<'_> {
            fn from(value: $integer) -> Self {
                Self::Integer { value: value.into(), bytes: size_of::<$integer>() as u8 }
            }
        }
    )+};
}

macro_rules! conversions {
    ($($source:ty => $convert:expr,)+) => {$(
        impl<'a> From<$source> for Arg<'a> {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        }
    )+};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64);
conversions! {
    f32 => Self::Float,
    f64 => Self::Double,
    bool => Self::Boolean,
    Var<'a> => Self::Var,
    &'a DeviceBuffer => |buffer| Self::Var(Var::of_buffer(buffer)),
}

impl Arg<'_> {
    /// A constant of any enum. It reaches the parameter's constant of the same name.
    pub fn constant(constant: impl JavaEnum) -> Self {
        Self::Constant(constant.name())
    }

    /// Its bytes as one element of an array of this type, which must be able to hold it.
    pub(crate) fn as_element(&self, element: ElementType) -> Result<Pattern> {
        let bytes = element.bytes() as u8;
        let real = match *self {
            Self::Float(value) => Some(f64::from(value)),
            Self::Double(value) => Some(value),
            _ => None,
        };
        let converted = match real {
            Some(real) if element.is_integer() && real.fract() == 0.0 => {
                Self::Integer { value: real as i128, bytes: 8 }
            }
            Some(real) if bytes == 4 && real.is_finite() && (real as f32).is_infinite() => {
                bail!(Argument, "{real:e} does not fit; it takes up to {:e}", f32::MAX)
            }
            _ => *self,
        };
        let kind = match converted {
            // Rust's unsigned types have no element types of their own.
            Self::Integer { value, bytes: own } if element.is_integer() => {
                ParameterKind::Integer { bytes, signed: value < 0 || own != bytes || real.is_some() }
            }
            _ if element.is_integer() => ParameterKind::Integer { bytes, signed: true },
            _ => ParameterKind::Float { bytes },
        };
        let Argument::Scalar { bits, .. } = converted.by_value(&kind)? else { unreachable!("a number is a scalar") };
        Ok(Pattern::of(&bits.to_le_bytes()[..bytes.into()]))
    }

    /// Converts it for a parameter that is not a pointer.
    pub(super) fn by_value(&self, kind: &ParameterKind) -> Result<Argument> {
        use ParameterKind as Kind;
        let scalar = |bits: u64, bytes: u8| Argument::Scalar { bits: bits & (u64::MAX >> (64 - 8 * bytes)), bytes };
        Ok(match (kind, *self) {
            (Kind::Integer { .. } | Kind::Float { .. } | Kind::Boolean, Self::Boolean(value)) => {
                return Self::from(u8::from(value)).by_value(kind);
            }
            (&Kind::Integer { bytes, signed }, Self::Integer { value, bytes: own_bytes }) => {
                let span = 1i128 << (8 * bytes);
                let fitting = if signed { -span / 2..span / 2 } else { 0..span };
                if !fitting.contains(&value) && (signed || own_bytes != bytes) {
                    bail!(Argument, "{value} does not fit; it takes {} to {}", fitting.start, fitting.end - 1);
                }
                scalar(value as u64, bytes)
            }
            (Kind::Boolean, Self::Integer { value: value @ 0..=1, .. }) => scalar(value as u64, 1),
            (Kind::Float { bytes: 4 }, Self::Float(value)) => scalar(value.to_bits().into(), 4),
            (Kind::Float { bytes: 4 }, Self::Double(value)) => scalar((value as f32).to_bits().into(), 4),
            (Kind::Float { bytes: 4 }, Self::Integer { value, .. }) => scalar((value as f32).to_bits().into(), 4),
            (Kind::Float { .. }, Self::Float(value)) => scalar(f64::from(value).to_bits(), 8),
            (Kind::Float { .. }, Self::Double(value)) => scalar(value.to_bits(), 8),
            (Kind::Float { .. }, Self::Integer { value, .. }) => scalar((value as f64).to_bits(), 8),
            (Kind::Enum(known), Self::Constant(name)) => scalar(constant_index(known, name)? as u64, 4),
            (&Kind::Block { bytes, element }, Self::Var(var)) => block(&var, bytes, element)?,
            // All that is known of a typedef is its size.
            (&Kind::Block { bytes, element: None }, _) => match *self {
                Self::Integer { value, bytes: own } if u64::from(own) == bytes => scalar(value as u64, own),
                Self::Float(value) if bytes == 4 => scalar(value.to_bits().into(), 4),
                Self::Double(value) if bytes == 8 => scalar(value.to_bits(), 8),
                _ => bail!(Argument, "it takes a number or an array of {bytes} bytes, not {self}"),
            },
            (Kind::Block { bytes, .. }, _) => bail!(Argument, "it takes an array of {bytes} bytes, not {self}"),
            (Kind::Integer { .. }, Self::Float(_) | Self::Double(_)) => {
                bail!(Argument, "it takes an integer, not {self}; round or cast it first")
            }
            (Kind::Integer { .. }, Self::Constant(_)) => {
                bail!(Argument, "it takes an integer, not {self}; give the parameter the enum's type (see enums(..))")
            }
            (Kind::Integer { .. }, _) => bail!(Argument, "it takes an integer, not {self}"),
            (Kind::Float { .. }, _) => bail!(Argument, "it takes a number, not {self}"),
            (Kind::Boolean, _) => bail!(Argument, "it takes a boolean, not {self}"),
            (Kind::Enum(known), _) => bail!(Argument, "it takes one of {}, not {self}", constant_names(known)),
            (Kind::Pointer(_), _) => {
                bail!(Argument, "it takes an array, a Buffer, a Var or a DeviceBuffer, not {self}")
            }
            (Kind::Unsupported, _) => bail!(Argument, "images, samplers and pipes cannot be passed; use an array"),
        })
    }
}

fn constant_index(known: &EnumType, name: &str) -> Result<usize> {
    // The usual case, without the cost of folding the names that do not match.
    if let Some(index) = known.constants.iter().position(|names| names[0] == name) {
        return Ok(index);
    }
    let (found, name) = (known.find(name), name.escape_debug());
    match found {
        NameMatch::One(index) => Ok(index),
        NameMatch::None => {
            bail!(Argument, "the kernel's {} has no constant {name}; it has {}", known.name, constant_names(known))
        }
        NameMatch::Ambiguous(first, second) => {
            let (first, second) = (&known.constants[first][0], &known.constants[second][0]);
            bail!(Argument, "{name} could be {first} or {second} of the kernel's {}; spell it exactly", known.name)
        }
    }
}

fn constant_names(known: &EnumType) -> String {
    known.constants.iter().map(|names| names[0].as_str()).collect::<Vec<_>>().join(", ")
}

fn block(var: &Var<'_>, bytes: u64, element: Option<ElementType>) -> Result<Argument> {
    let Data::Host(host) = var.data else { bail!(Argument, "it goes by value, so it takes an array, not {var}") };
    let copy_in = [Attribute::IsPresentOr, Attribute::Create, Attribute::CopyHostToDevice].into();
    if ![Default::default(), copy_in, copy_in | Attribute::CopyDeviceToHost].contains(&var.attributes) {
        bail!(
            Argument,
            "it goes by value, which conflicts with the attributes {}; pass the bare array",
            var.attributes
        );
    }
    if host.section.bytes != bytes {
        bail!(Argument, "it takes an array of {bytes} bytes, but {var} has {}", host.section.bytes);
    }
    super::bind::check_elements(var, element, bytes)?;
    crate::data::check_unwrapped(&host.section)?;
    let mut value = vec![0; bytes as usize].into_boxed_slice();
    host.read(&mut value)?;
    Ok(Argument::Block(value))
}

impl fmt::Display for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer { value, bytes } => write!(f, "the {}-bit integer {value}", 8 * u32::from(*bytes)),
            Self::Float(value) => write!(f, "the float {value:?}"),
            Self::Double(value) => write!(f, "the double {value:?}"),
            Self::Boolean(value) => write!(f, "the boolean {value}"),
            Self::Constant(name) => write!(f, "the enum constant {name}"),
            Self::Var(var) => var.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(arg: impl Into<Arg<'static>>, kind: ParameterKind) -> Option<u64> {
        match arg.into().by_value(&kind).ok()? {
            Argument::Scalar { bits, .. } => Some(bits),
            _ => panic!("not a scalar"),
        }
    }

    #[test]
    fn an_integer_must_fit_unless_an_unsigned_parameter_has_its_width() {
        let integer = |bytes, signed| ParameterKind::Integer { bytes, signed };
        assert_eq!(bits(-128i64, integer(1, true)), Some(0x80));
        assert_eq!(bits(128, integer(1, true)), None);
        assert_eq!(bits(255, integer(1, false)), Some(255));
        assert_eq!(bits(-1, integer(4, false)), Some(0xffff_ffff));
        assert_eq!(bits(-1, integer(8, false)), None);
        assert_eq!(bits(-1i64, integer(4, false)), None);
        assert_eq!(bits(u32::MAX, integer(4, true)), None);
        assert_eq!(bits(i64::MIN, integer(8, true)), Some(1 << 63));
        assert_eq!(bits(true, integer(8, true)), Some(1));
        assert_eq!(bits(1f32, integer(4, true)), None);
    }

    #[test]
    fn a_float_keeps_its_bits_and_any_number_converts() {
        let float = |bytes| ParameterKind::Float { bytes };
        assert_eq!(bits(f32::from_bits(0x7fa0_0001), float(4)), Some(0x7fa0_0001));
        assert_eq!(bits(-0f64, float(4)), Some(0x8000_0000));
        assert_eq!(bits(3, float(8)), Some(3f64.to_bits()));
        assert_eq!(bits(0.5f32, float(8)), Some(0.5f64.to_bits()));
    }
}
