//! The Java constants that stand for a Rust enum's. A launch matches them by name, so each must lead to its twin.

use gangway_enums::NameMatch;
use gangway_hal::{EnumType, Result, bail, error};

use crate::names::{self, is_identifier};
use crate::options::OwnEnum;

/// With many more, the enum's initializer would be too long for a class file.
const MAX_CONSTANTS: usize = 2000;

/// A Java name for each constant: `MAX_ABS` for `MaxAbs`, unless that would reach another constant.
pub fn java_constants(rust: &EnumType) -> Result<Vec<String>> {
    if rust.constants.len() > MAX_CONSTANTS {
        bail!(Kernel, "the enum {} has {} constants; the limit is {MAX_CONSTANTS}", rust.name, rust.constants.len());
    }
    let java_name = |(index, own): (usize, &Vec<String>)| {
        let usual = own.iter().map(|name| names::constant(name));
        let mut candidates = usual.chain(own.iter().flat_map(|name| [name.clone(), name.to_uppercase()]));
        candidates.find(|name| is_identifier(name) && rust.find(name) == NameMatch::One(index)).ok_or_else(|| {
            error!(Kernel, "no Java name can stand for {:?} of the enum {:?}; rename it", own[0], rust.name)
        })
    };
    rust.constants.iter().enumerate().map(java_name).collect()
}

/// The constants that the user's enum must go on having: those that it has if they are known, or else the usual ones.
pub fn required_constants(rust: &EnumType, own: &OwnEnum) -> Result<Vec<String>> {
    let usual = java_constants(rust)?;
    let needs_twin = |index: usize| rust.catch_all != Some(index);
    let Some(constants) = &own.constants else {
        return Ok(usual
            .into_iter()
            .enumerate()
            .filter(|(index, _)| needs_twin(*index))
            .map(|(_, name)| name)
            .collect());
    };
    let found: Vec<_> = constants.iter().map(|name| rust.find(name)).collect();
    let in_java = constants.iter().zip(&found).filter(|(_, found)| !matches!(found, NameMatch::One(_)));
    let in_rust = (0..usual.len()).filter(|&index| needs_twin(index) && !found.contains(&NameMatch::One(index)));
    let faults = [
        ("Java", in_java.map(|(name, _)| name.clone()).collect::<Vec<_>>()),
        ("Rust", in_rust.map(|index| format!("{} ({} in Java)", rust.constants[index][0], usual[index])).collect()),
    ];
    let faults = faults.iter().filter(|(_, names)| !names.is_empty());
    let faults: String = faults.map(|(side, names)| format!("\n  only in {side}: {}", names.join(", "))).collect();
    if !faults.is_empty() {
        bail!(
            Kernel,
            "the Java enum {} and the Rust enum {} differ:{faults}\n\
             Make the two agree, or mark a variant with #[java(name)], #[java(alias)] or #[java(catch_all)].",
            own.class,
            rust.name
        );
    }
    Ok(constants.clone())
}
