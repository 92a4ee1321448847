//! What a kernel states of its launches. It guards every body of the kernel, on every device.

use crate::{Access, Argument, Parameter, ParameterKind, Pointer, Range, Result, View, bail};

pub trait Signature: Send + Sync {
    /// The kernel's name.
    fn kernel(&self) -> &str;

    fn parameters(&self) -> &[Parameter];

    /// Whether it writes all of its shares, and reads none of their old values.
    fn overwrites_shares(&self) -> bool;

    /// The positions of the parameters that are constants in each of its variants.
    fn always_constant(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The author's own check of values and lengths. It reads no array.
    fn authors_check(&self, range: &Range, arguments: &[Argument]) -> std::result::Result<(), String>;
}

impl dyn Signature + '_ {
    /// Refuses a launch whose arguments, which are of the parameters' types, the kernel does not take.
    pub fn check(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        let kernel = self.kernel();
        for (Parameter { name, kind, .. }, argument) in self.parameters().iter().zip(arguments) {
            if let ParameterKind::Pointer(Pointer { access: Access::Accumulator, pointee_bytes, .. }) = kind
                && let Argument::Reduce { result, .. } = argument
                && let length @ (0 | 2..) = result.bytes / pointee_bytes
            {
                bail!(
                    Argument,
                    "the reduction `{name}` of the kernel {kernel} takes one element, not {length}; use section(index, 1)"
                );
            }
        }
        if let Err(reason) = self.authors_check(range, arguments) {
            bail!(Argument, "the kernel {kernel} refuses this launch: {reason}");
        }
        for index in (0..arguments.len()).filter(|_| range.count() > 0) {
            let Some((pointer, view, per_index)) = self.share(arguments, index) else { continue };
            let name = &self.parameters()[index].name;
            let Ok(per_index) = u128::try_from(per_index) else {
                let factor = pointer.share.and_then(|share| share.factor).expect("only a factor is negative");
                let (other, count) = (&self.parameters()[factor].name, self.integer(arguments, factor));
                bail!(Argument, "`{other}` of the kernel {kernel} counts elements of `{name}`, but is {count}");
            };
            let needed = per_index.saturating_mul(range.count().into());
            if needed.saturating_mul(pointer.pointee_bytes.into()) > view.bytes.into() {
                bail!(
                    Argument,
                    "`{name}` of the kernel {kernel} has {} elements, but needs {per_index} for each of the {} \
                     indices of the range {range}; pass a longer array, or launch over less",
                    view.bytes / pointer.pointee_bytes,
                    range.count()
                );
            }
        }
        Ok(())
    }

    /// The bytes that each index has to itself in the argument at `index`, if that is a share.
    pub fn index_bytes(&self, arguments: &[Argument], index: usize) -> Option<u64> {
        let (pointer, _, per_index) = self.share(arguments, index)?;
        u64::try_from(per_index).ok()?.checked_mul(pointer.pointee_bytes)
    }

    /// Whether the launch writes every byte of the argument at `index`, whatever that held before.
    pub fn overwrites(&self, range: &Range, arguments: &[Argument], index: usize) -> bool {
        let written = || self.index_bytes(arguments, index)?.checked_mul(range.count());
        self.overwrites_shares() && matches!(&arguments[index], Argument::Global(view) if written() == Some(view.bytes))
    }

    /// The value of an integer parameter.
    pub fn integer(&self, arguments: &[Argument], index: usize) -> i128 {
        match (&self.parameters()[index].kind, &arguments[index]) {
            (ParameterKind::Integer { signed: true, .. }, &Argument::Scalar { bits, bytes }) => {
                let unused = 64 - 8 * bytes;
                ((bits << unused).cast_signed() >> unused).into()
            }
            (_, &Argument::Scalar { bits, .. }) => bits.into(),
            _ => 0,
        }
    }

    /// A share's parameter, its argument, and its elements for each index.
    fn share<'a>(&self, arguments: &'a [Argument], index: usize) -> Option<(Pointer, &'a View, i128)> {
        let (ParameterKind::Pointer(pointer), Argument::Global(view)) =
            (&self.parameters()[index].kind, &arguments[index])
        else {
            return None;
        };
        let share = pointer.share?;
        let factor = share.factor.map_or(1, |factor| self.integer(arguments, factor));
        Some((*pointer, view, factor * i128::from(share.per_index)))
    }
}
