//! What a kernel's `check` sees of an array.

/// An array argument as a `check` expression sees it: a name and a length, but no data.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub(crate) name: &'static str,
    pub(crate) length: usize,
}

impl Array {
    /// The number of elements in the whole array.
    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Refuses an array with fewer elements than the product of `factors`, even if that product overflows.
    #[inline]
    pub fn require(&self, factors: &[usize]) -> Result<(), String> {
        let needed = factors.iter().fold(1usize, |product, &factor| product.saturating_mul(factor));
        if self.length >= needed { Ok(()) } else { Err(self.too_short(factors, needed)) }
    }

    #[cold]
    fn too_short(&self, factors: &[usize], needed: usize) -> String {
        let Self { name, length } = self;
        let terms: Vec<_> = factors.iter().filter(|&&factor| factor != 1).map(usize::to_string).collect();
        let needed = match needed {
            _ if terms.len() < 2 => needed.to_string(),
            usize::MAX => terms.join(" x "),
            _ => format!("{} = {needed}", terms.join(" x ")),
        };
        format!("`{name}` has {length} elements, but needs {needed}; pass a longer array, or launch over less")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn require_names_the_numbers_and_survives_overflow() {
        let array = Array { name: "rows", length: 11 };
        assert_eq!(array.require(&[11]), Ok(()));
        assert_eq!(array.require(&[usize::MAX, 2, 0]), Ok(()));
        assert!(array.require(&[12, 1]).unwrap_err().starts_with("`rows` has 11 elements, but needs 12;"));
        assert!(array.require(&[3, 4]).unwrap_err().contains("needs 3 x 4 = 12;"));
        assert!(array.require(&[1 << 32, 1 << 32]).unwrap_err().contains("needs 4294967296 x 4294967296;"));
    }
}
