//! A program that is written against the released crates. It names each public item by its released path, with its
//! signature and its traits, and leaves out what is `#[doc(hidden)]`. It is compiled, and never run.
//!
//! An error here is an error in a user's program too: mend the crate, and not this one. An item may move to another
//! crate if it is re-exported where it was. A release adds its new items here.

#![allow(dead_code, deprecated, clippy::type_complexity)]
#![allow(clippy::extra_unused_lifetimes, clippy::extra_unused_type_parameters)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;

use gangway_enums::{JavaEnum, ParseError};

/// Lets a type's signatures say `Self`.
trait Released {
    fn signatures();
}

/// Names a set of bounds.
macro_rules! bounds {
    ($name:ident: $($bound:tt)+) => {
        trait $name: $($bound)+ {}
        impl<T: $($bound)+> $name for T {}
    };
}

bounds!(Shared: Send + Sync + Unpin);
bounds!(Unwinds: UnwindSafe + RefUnwindSafe);
bounds!(Plain: Shared + Unwinds);
bounds!(Value: Plain + Copy + Debug + Eq);
bounds!(Key: Value + Hash);
bounds!(Named: Key + JavaEnum + Display + FromStr<Err = ParseError>);

/// Asserts that a type has the bounds.
macro_rules! has {
    ($type:ty: $($bound:tt)+) => {{
        fn check<Checked: $($bound)+>() {}
        check::<$type>();
    }};
}

/// Asserts that these are all the variants of an enum, and that they are in this order.
macro_rules! exactly {
    ($enum:ident: $($variant:ident),+) => {
        let _ = |value: $enum| match value {
            $($enum::$variant)|+ => (),
        };
        at_least!($enum: $($variant),+);
    };
}

/// Asserts that an enum starts with these variants. A cast to an integer shows their order.
macro_rules! at_least {
    ($enum:ident $(from $first:literal)?: $($variant:ident),+) => {
        // An item, because a `const` block is evaluated only in code that is used.
        const _: () = {
            let (values, mut position) = ([$($enum::$variant as usize),+], 0);
            while position < values.len() {
                assert!(values[position] == position $(+ $first)?, "a released variant has another number");
                position += 1;
            }
        };
    };
}

/// Asserts that a struct has these fields, which a user may read and write.
macro_rules! fields {
    ($($field:ident: $type:ty),+) => {
        $(let _ = |value: &mut Self| { let _: *mut $type = &raw mut value.$field; };)+
    };
}

mod enums;
mod kernel;
mod library;
mod runtime;
