//! Enums that cross as numbers: levels, attributes, operators, and the constants of users' enums.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use gangway_runtime::{Attribute, EnumSet, JavaEnum, Reduction, Result};
use parking_lot::Mutex;

use crate::handles::Handle;
use crate::operation;

/// A constant that crosses as a bare `int`, which is the fastest way. Its Java enum must have the order of `E`.
pub struct Ordinal<E>(pub E);

/// A user's enum that has been a kernel's argument.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct UserEnum {
    pub(crate) name: String,
    pub(crate) constants: Vec<String>,
}

struct Shape {
    handle: Handle<UserEnum>,
    /// How many classes have it.
    classes: usize,
}

static SHAPES: Mutex<BTreeMap<Arc<UserEnum>, Shape>> = Mutex::new(BTreeMap::new());

/// The set whose bit `n` stands for the variant with the ordinal `n`.
#[inline]
pub(crate) fn attributes(bits: u32) -> EnumSet<Attribute> {
    let set_bits = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1))).take_while(|&b| b != 0);
    set_bits.map(|bits| Attribute::VARIANTS[bits.trailing_zeros() as usize]).collect()
}

#[operation("Var.with")]
pub fn attribute_bits(set: EnumSet<Attribute>) -> i32 {
    set.iter().fold(0, |bits, attribute| bits | 1 << attribute.ordinal())
}

#[operation("Var.attributes")]
pub fn attribute_set(bits: i32) -> EnumSet<Attribute> {
    attributes(bits as u32)
}

#[operation("Var.reduce")]
pub fn reduction_code(operator: Reduction) -> i32 {
    operator.ordinal() as i32
}

/// Classes of the same shape share a handle, so that redeploying an application adds none.
#[operation("Kernel.enums")]
pub fn user_enum(name: String, constants: Vec<String>) -> Handle<UserEnum> {
    let mut shapes = SHAPES.lock();
    let entry = shapes.entry(Arc::new(UserEnum { name, constants }));
    let shape = entry.or_insert_with_key(|shape| Shape { handle: Handle::sharing(shape.clone()), classes: 0 });
    shape.classes += 1;
    shape.handle
}

/// Undoes one `userEnum`, once its class has been unloaded.
#[operation]
pub fn release_enum(handle: Handle<UserEnum>) -> Result<()> {
    if let Entry::Occupied(mut shape) = SHAPES.lock().entry(handle.get()?) {
        shape.get_mut().classes -= 1;
        if shape.get().classes == 0 {
            shape.remove().handle.remove();
        }
    }
    Ok(())
}
