//! The stored form: words with white space between them, of which the first is the version.
//!
//! A list is its length and its items, and a struct is its fields in order. Within a version nothing here may change,
//! nor may any word's meaning.

use std::fmt::Write;
use std::str::SplitAsciiWhitespace;

use crate::{
    Action, Array, Atomic, Home, Input, Kernel, Kind, MAX_DEPTH, Op, Parameter, Site, Statement, Type, Value, Variable,
    validate,
};

/// The format of the attachment that holds a kernel.
pub const FORMAT: &str = "portable";
const VERSION: u64 = 1;

#[derive(Debug, PartialEq, Eq)]
pub enum LoadError {
    /// It has this later version.
    Newer(u64),
    Malformed(String),
}

impl Kernel {
    pub fn store(&self) -> String {
        let mut text = String::new();
        VERSION.write(&mut text);
        self.write(&mut text);
        text
    }

    /// Reads what [`Kernel::store`] wrote, and checks it.
    pub fn load(text: &str) -> Result<Self, LoadError> {
        let mut reader = Reader { words: text.split_ascii_whitespace(), depth: 0 };
        let read = |reader: &mut Reader<'_>| {
            let kernel = Self::read(reader)?;
            reader.words.next().map_or(Ok(()), |word| Err(format!("{word:.40} follows its end")))?;
            validate::kernel(&kernel).map(|()| kernel)
        };
        match u64::read(&mut reader) {
            Ok(VERSION) => read(&mut reader).map_err(LoadError::Malformed),
            Ok(version) if version > VERSION => Err(LoadError::Newer(version)),
            _ => Err(LoadError::Malformed("it does not start with a version".into())),
        }
    }
}

struct Reader<'a> {
    words: SplitAsciiWhitespace<'a>,
    depth: usize,
}

impl Reader<'_> {
    fn word<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, String> {
        let word = self.words.next().ok_or("it ends early")?;
        parse(word).ok_or_else(|| format!("{word:.40} is no {what}"))
    }
}

trait Stored: Sized {
    fn write(&self, text: &mut String);
    fn read(reader: &mut Reader<'_>) -> Result<Self, String>;
}

macro_rules! words {
    ($($name:ty: $parse:expr),+) => {$(
        impl Stored for $name {
            fn write(&self, text: &mut String) {
                let _ = write!(text, "{self} ");
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
                reader.word(stringify!($name), $parse)
            }
        }
    )+};
}

words!(u64: |word| word.parse().ok(), usize: |word| word.parse().ok());
words!(Type: Type::named, Op: Op::named, Kind: Kind::named, Atomic: Atomic::named);

macro_rules! structs {
    ($($name:ident { $($field:ident),+ })+) => {$(
        impl Stored for $name {
            fn write(&self, text: &mut String) {
                $(self.$field.write(text);)+
                text.push('\n');
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
                Ok(Self { $($field: Stored::read(reader)?),+ })
            }
        }
    )+};
}

structs! {
    Kernel { name, parameters, variables, arrays, sites, names, body }
    Parameter { name, kind, ty, width }
    Variable { name, ty }
    Array { name, ty, home }
    Site { place, message }
    Statement { result, action, operands, blocks }
}

macro_rules! enums {
    ($($name:ty { $($variant:ident $(($($field:ident),+))? = $word:literal),+ })+) => {$(
        impl Stored for $name {
            fn write(&self, text: &mut String) {
                match self {$(
                    Self::$variant $(($($field),+))? => {
                        text.push_str(concat!($word, " "));
                        $($($field.write(text);)+)?
                    }
                )+}
            }

            fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
                match reader.words.next().ok_or("it ends early")? {
                    $($word => {
                        $($(let $field = Stored::read(reader)?;)+)?
                        Ok(Self::$variant $(($($field),+))?)
                    })+
                    word => Err(format!("{word:.40} is no {}", stringify!($name))),
                }
            }
        }
    )+};
}

enums! {
    Home { Parameter(position) = "parameter", Local(length) = "local", Table(bits) = "table" }
    Value { Constant(ty, bits) = "#", Input(ty, input) = "@", Temporary(ty, number) = "%" }
    Option<Value> { None = "do", Some(value) = "let" }
    Input {
        Argument(position) = "argument", Length(position) = "length", Position(axis) = "position", Size(axis) = "size",
        Linear = "linear"
    }
    Action {
        Compute(op) = "=", Get(variable) = "get", Set(variable) = "set", Load(array) = "load", Store(array) = "store",
        Atomic(array, op) = "atomic", Combine(array) = "combine", Check(site) = "check", Bounds(site) = "bounds",
        If = "if", Block(label) = "block", Loop(label) = "loop", For(label) = "for", Break(label) = "break"
    }
}

/// A quotation mark, and then the bytes; those that are not visible ASCII are `%` and two hexadecimal digits.
impl Stored for String {
    fn write(&self, text: &mut String) {
        text.push('"');
        for byte in self.bytes() {
            if byte.is_ascii_graphic() && byte != b'%' {
                text.push(byte.into());
            } else {
                let _ = write!(text, "%{byte:02x}");
            }
        }
        text.push(' ');
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
        reader.word("text", |word| {
            let mut pieces = word.strip_prefix('"')?.split('%');
            let mut bytes = pieces.next()?.as_bytes().to_vec();
            for piece in pieces {
                let (digits, rest) = piece.split_at_checked(2)?;
                bytes.push(u8::from_str_radix(digits, 16).ok()?);
                bytes.extend(rest.bytes());
            }
            Self::from_utf8(bytes).ok()
        })
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, text: &mut String) {
        self.len().write(text);
        self.iter().for_each(|item| item.write(text));
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
        // A block is a list in a list.
        if reader.depth > 2 * MAX_DEPTH + 2 {
            return Err(format!("it nests deeper than {MAX_DEPTH} levels"));
        }
        reader.depth += 1;
        let mut items = Vec::new();
        for _ in 0..usize::read(reader)? {
            items.push(T::read(reader)?);
        }
        reader.depth -= 1;
        Ok(items)
    }
}

impl Stored for std::collections::BTreeMap<usize, String> {
    fn write(&self, text: &mut String) {
        self.len().write(text);
        for (number, name) in self {
            number.write(text);
            name.write(text);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, String> {
        (0..usize::read(reader)?).map(|_| Ok((usize::read(reader)?, String::read(reader)?))).collect()
    }
}
