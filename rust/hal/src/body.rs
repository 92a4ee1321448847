//! A kernel's code: as its author wrote it, and built for a device.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::{Argument, EnumType, InPlace, Parameter, Range, Result, Signature};

/// What a body is written in, by its name in messages. A kernel has at most one body for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(pub &'static str);

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Something that a plug-in's kernel carries, such as a body in another language.
#[derive(Clone, Debug)]
pub struct Attachment {
    pub format: String,
    pub text: String,
}

/// A body before any device has seen it.
pub trait Body: Any + Send + Sync {
    fn language(&self) -> Language;

    fn name(&self) -> &str;

    /// What it states of every launch, if its language can state that.
    fn signature(&self) -> Option<&dyn Signature> {
        None
    }

    /// Its parameters, if they are certain without a build.
    fn declared_parameters(&self) -> Option<Vec<Parameter>> {
        self.signature().map(|signature| signature.parameters().to_vec())
    }

    /// Whether it was made from another of the kernel's bodies, so that one of the author's own may take its place.
    fn is_translation(&self) -> bool {
        false
    }

    fn attachments(&self) -> &[Attachment] {
        &[]
    }

    /// The same with more options for its compiler; `None` if it takes no notice of them.
    fn with_options(&self, _more: &str) -> Result<Option<Arc<dyn Body>>> {
        Ok(None)
    }

    /// The same for a new kernel, without what it has read from files; `None` if it reads none.
    fn renewed(&self) -> Option<Arc<dyn Body>> {
        None
    }

    /// The same with these enums declared for it; `None` if it takes no notice of them.
    fn with_enums(&self, _more: &[Arc<EnumType>]) -> Result<Option<Arc<dyn Body>>> {
        Ok(None)
    }
}

/// A body that is ready to run on one device.
pub trait Program: Any + Send + Sync {
    /// The same for the general body and for its variants, which are given every argument too.
    fn parameters(&self) -> &[Parameter];

    /// The most work-items in a group.
    fn max_group_size(&self) -> u64;

    /// The group memory that the body declares itself.
    fn own_local_bytes(&self) -> u64 {
        0
    }

    /// Builds what a general body has put off until its first launch.
    fn prepare(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses what only this back end knows to be wrong, and builds what this launch still lacks. It is called
    /// outside every lock, for a range that is not empty. The views have no memory yet. Unless it was compiled ahead,
    /// one that has no offset here has none in the launch.
    ///
    /// It returns the bytes of device memory that the launch needs besides its arguments. If those are any, the launch
    /// gets them as one more [`Argument::Global`], after the others, with unspecified contents.
    fn ready(&self, _range: &Range, _arguments: &[Argument]) -> Result<u64> {
        Ok(0)
    }

    /// The variant of this general body with these parameters as constants, or `None` if there can be none.
    fn variant(&self, _constants: &[Constant]) -> Result<Option<Arc<dyn Program>>> {
        Ok(None)
    }

    /// Whether it never builds anything, so that [`Program::ready`] and [`Program::variant`] cost nothing.
    fn compiled_ahead(&self) -> bool;

    /// The way to run it on the caller's own memory, if it may.
    fn in_place(&self) -> Option<&dyn InPlace> {
        None
    }
}

/// The value of the parameter at `index`, as the `bits` of [`Argument::Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub index: usize,
    pub bits: u64,
}
