//! Data plus attributes.

use std::fmt;

use gangway_enums::EnumSet;
use gangway_hal::{ElementType, Reduction, Result, bail};

use super::Span;
use super::host_data::{HostData, HostSection, Owner, Section};
use super::slice::{Element, Slice};
use crate::{Attribute, Device, DeviceBuffer};

/// Some data, and the attributes that say what a call does with it.
///
/// A slice is identified by its address, so `exit` what you `enter` before the slice moves or is freed.
#[derive(Clone, Copy)]
pub struct Var<'a> {
    pub(crate) data: Data<'a>,
    pub(crate) attributes: EnumSet<Attribute>,
    pub(crate) operator: Reduction,
}

#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    Host(HostSection<'a>),
    Buffer { buffer: &'a DeviceBuffer, element: ElementType, offset: u64, bytes: u64 },
    Local { element: ElementType, bytes: u64 },
}

macro_rules! shorthands {
    ($($(#[$doc:meta])* $name:ident: $($attribute:ident)+;)+) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self) -> Self {
            self.with([$(Attribute::$attribute),+])
        }
    )+};
}

impl<'a> Var<'a> {
    /// Data that can be copied back to.
    pub fn of_mut<T: Element>(values: &'a mut [T]) -> Self {
        Self::new(Data::Host(Slice::exclusive(values)))
    }

    /// Data that can only be copied from.
    pub fn of<T: Element>(values: &'a [T]) -> Self {
        Self::new(Data::Host(Slice::shared(values)))
    }

    /// Device storage, used as it is.
    pub fn of_buffer(buffer: &'a DeviceBuffer) -> Self {
        Self::new(Data::Buffer { buffer, element: buffer.element_type(), offset: 0, bytes: buffer.bytes() })
            .with(Attribute::IsDeviceptr)
    }

    /// Scratch for each work-group, which is not zeroed.
    pub fn local(element: ElementType, length: u64) -> Self {
        Self::new(Data::Local { element, bytes: length.saturating_mul(element.bytes()) }).with(Attribute::IsPrivate)
    }

    #[doc(hidden)]
    pub fn foreign(section: Section, data: &'a dyn HostData) -> Self {
        Self::new(Data::Host(HostSection { section, owner: Owner::Foreign(data) }))
    }

    fn new(data: Data<'a>) -> Self {
        Self { data, attributes: EnumSet::new(), operator: Reduction::Sum }
    }

    /// `length` elements from `offset` on. A kernel sees them from index 0.
    pub fn section(mut self, offset: u64, length: u64) -> Result<Self> {
        let size = self.element().bytes();
        if offset.checked_add(length).is_none_or(|end| end > self.bytes() / size) {
            bail!(Bounds, "a section of {length} elements from {offset} on lies outside {self}");
        }
        match &mut self.data {
            Data::Host(HostSection { section: Section { start, bytes, .. }, .. })
            | Data::Buffer { offset: start, bytes, .. } => (*start, *bytes) = (*start + offset * size, length * size),
            Data::Local { bytes, .. } => *bytes = length * size,
        }
        Ok(self)
    }

    /// The same bytes as elements of another type, in which a later [`Var::section`] counts. It is present if they are.
    pub fn view_as(mut self, element: ElementType) -> Result<Self> {
        if !self.bytes().is_multiple_of(element.bytes()) {
            bail!(Argument, "{self} has {} bytes, which is no whole number of {element} elements", self.bytes());
        }
        match &mut self.data {
            Data::Host(HostSection { section, .. }) => *section = Section { element, is_view: true, ..*section },
            Data::Buffer { element: own, .. } | Data::Local { element: own, .. } => *own = element,
        }
        Ok(self)
    }

    /// The same with more attributes.
    #[must_use]
    pub fn with(self, more: impl Into<EnumSet<Attribute>>) -> Self {
        Self { attributes: self.attributes | more, ..self }
    }

    /// Has a launch combine every work-item's accumulators into it. With [`Var::present`], and for a buffer, the result
    /// stays on the device, and the launch does not wait.
    #[must_use]
    pub fn reduce(self, operator: Reduction) -> Self {
        Self { operator, ..self.with(Attribute::IsReduction) }
    }

    shorthands! {
        /// Maps the data, copies it in, and copies it back at the end.
        copy: IsPresentOr Create CopyHostToDevice CopyDeviceToHost;
        /// Maps the data and copies it in.
        copy_in: IsPresentOr Create CopyHostToDevice;
        /// Maps the data, and copies it back at the end.
        copy_out: IsPresentOr Create CopyDeviceToHost;
        /// Maps the data.
        create: IsPresentOr Create;
        /// Demands that the data is mapped already.
        present: IsPresent;
        /// For `exit`: unmaps the data without copying it back.
        delete: Delete;
        /// For `update`: copies to the device.
        to_device: CopyHostToDevice;
        /// For `update`: copies from the device.
        to_host: CopyDeviceToHost;
        /// For `buffer`: asks for the storage behind mapped data.
        use_device: IsPresent IsUseDevice;
        /// Gives each work-group zeroed scratch of this length.
        as_private: IsPrivate;
        /// Gives each work-group its own copy of the caller's values.
        first_private: IsFirstprivate;
        /// Stages the device's values, read-only, in each work-group's fast memory.
        cache: IsCache;
    }

    pub(crate) fn element(&self) -> ElementType {
        match self.data {
            Data::Host(host) => host.section.element,
            Data::Buffer { element, .. } | Data::Local { element, .. } => element,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        match self.data {
            Data::Host(host) => host.section.bytes,
            Data::Buffer { bytes, .. } | Data::Local { bytes, .. } => bytes,
        }
    }

    pub(crate) fn length(&self) -> u64 {
        self.bytes() / self.element().bytes()
    }

    /// The caller's same data without attributes.
    pub(crate) fn bare(self) -> Self {
        Self::new(self.data)
    }

    /// The storage of a device buffer, for use on `device`.
    pub(crate) fn buffer_span(&self, device: &Device) -> Result<Span> {
        match self.data {
            Data::Buffer { buffer, offset, bytes, .. } => Ok(buffer.span_on(device)?.part(offset, bytes)),
            _ => bail!(Argument, "isDeviceptr conflicts with {self}, which is not a DeviceBuffer"),
        }
    }

    /// The caller's data, for a clause that needs some.
    pub(crate) fn host(&self) -> Result<&HostSection<'a>> {
        match &self.data {
            Data::Host(host) => Ok(host),
            _ => bail!(Argument, "{self} is not an array or a Buffer, which this call needs"),
        }
    }
}

impl fmt::Display for Var<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, length) = (self.element(), self.length());
        match self.data {
            Data::Host(host) => host.section.fmt(f),
            Data::Buffer { .. } => write!(f, "a device buffer of {element}[{length}]"),
            Data::Local { .. } => write!(f, "local scratch of {element}[{length}]"),
        }
    }
}

impl fmt::Debug for Var<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} {}", self.attributes)
    }
}
