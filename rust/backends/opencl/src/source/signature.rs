//! A kernel's parameters as OpenCL C declares them, and their types.

use std::sync::Arc;

use gangway_hal::{Access, ElementType, EnumType, Parameter, ParameterKind, Pointer};

/// Where a parameter points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Space {
    /// It is no pointer.
    #[default]
    Value,
    Global,
    Constant,
    Local,
    /// It is an image or a pipe.
    Opaque,
}

impl Space {
    pub const ALL: [Self; 5] = [Self::Value, Self::Global, Self::Constant, Self::Local, Self::Opaque];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Value | Self::Opaque => "",
            Self::Global => "__global ",
            Self::Constant => "__constant ",
            Self::Local => "__local ",
        }
    }
}

/// One parameter. For a pointer, the type, `constant` and `volatile` are about what it points at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub name: String,
    pub type_name: String,
    pub space: Space,
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
}

/// One of the ten numeric types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    pub name: &'static str,
    pub element: ElementType,
    pub signed: bool,
}

impl Scalar {
    pub const ALL: [Self; 10] = [
        Self { name: "char", element: ElementType::Byte, signed: true },
        Self { name: "uchar", element: ElementType::Byte, signed: false },
        Self { name: "short", element: ElementType::Short, signed: true },
        Self { name: "ushort", element: ElementType::Short, signed: false },
        Self { name: "int", element: ElementType::Int, signed: true },
        Self { name: "uint", element: ElementType::Int, signed: false },
        Self { name: "long", element: ElementType::Long, signed: true },
        Self { name: "ulong", element: ElementType::Long, signed: false },
        Self { name: "float", element: ElementType::Float, signed: true },
        Self { name: "double", element: ElementType::Double, signed: true },
    ];

    pub fn of(element: ElementType, signed: bool) -> Self {
        let fits = |scalar: &Self| scalar.element == element && (scalar.signed == signed || !element.is_integer());
        Self::ALL.into_iter().find(fits).expect("each element type has a scalar")
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name == name)
    }
}

/// What a type's name stands for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Scalar(Scalar),
    Vector {
        lane: Scalar,
        bytes: u64,
        /// It has three components, in the room of four.
        is_padded: bool,
    },
    Enum(Arc<EnumType>),
    /// A struct, or another type of which only the layout is known.
    Sized {
        bytes: u64,
        alignment: u64,
    },
    /// `void`, an incomplete struct, a sampler: nothing to pass by value.
    Unsized,
}

impl Type {
    /// The type, unless only the compiler knows it.
    pub fn known(declaration: &Declaration, enums: &[Arc<EnumType>]) -> Option<Self> {
        let name = match declaration.type_name.as_str() {
            "unsigned" | "unsigned int" => "uint",
            "unsigned char" => "uchar",
            "unsigned short" => "ushort",
            "unsigned long" => "ulong",
            "signed char" => "char",
            name => name,
        };
        if declaration.space == Space::Opaque || matches!(name, "void" | "sampler_t" | "queue_t") {
            return Some(Self::Unsized);
        }
        if let Some(found) = enums.iter().find(|found| found.name == name) {
            return Some(Self::Enum(found.clone()));
        }
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        // Java has no half, and carries its bits in a short.
        let lane = Scalar::named(if stem == "half" { "ushort" } else { stem })?;
        let lanes = match &name[stem.len()..] {
            "" if stem == "half" => return Some(Self::Vector { lane, bytes: 2, is_padded: false }),
            "" => return Some(Self::Scalar(lane)),
            "2" => 2,
            "3" | "4" => 4,
            "8" => 8,
            "16" => 16,
            _ => return None,
        };
        Some(Self::Vector { lane, bytes: lanes * lane.element.bytes(), is_padded: name.ends_with('3') })
    }

    /// The numbers that it consists of.
    pub fn lane(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(lane) | Self::Vector { lane, .. } => Some(*lane),
            Self::Enum(_) => Some(Scalar::of(ElementType::Int, true)),
            Self::Sized { .. } | Self::Unsized => None,
        }
    }

    /// 0 if it is unknown.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Vector { bytes, .. } | Self::Sized { bytes, .. } => *bytes,
            _ => self.lane().map_or(0, |lane| lane.element.bytes()),
        }
    }
}

impl Declaration {
    /// The type as it is written, with `pointee` for its type name.
    pub fn spelled_with(&self, pointee: &str) -> String {
        if matches!(self.space, Space::Value | Space::Opaque) {
            return pointee.to_owned();
        }
        let constant = if self.constant && self.space != Space::Constant { "const " } else { "" };
        let volatile = if self.volatile { "volatile " } else { "" };
        format!("{}{constant}{volatile}{pointee}*", self.space.keyword())
    }

    pub fn parameter(&self, of: &Type) -> Parameter {
        let element = of.lane().map(|lane| lane.element);
        let pointer = |access| {
            let alignment = if let Type::Sized { alignment, .. } = of { *alignment } else { of.bytes() }.max(1);
            let is_padded = matches!(of, Type::Vector { is_padded: true, .. });
            ParameterKind::Pointer(Pointer {
                element,
                pointee_bytes: of.bytes(),
                alignment,
                is_padded,
                access,
                share: None,
            })
        };
        let bytes = of.bytes();
        let kind = match (self.space, of) {
            (Space::Global, _) if !self.constant => pointer(Access::Write),
            (Space::Global | Space::Constant, _) => pointer(Access::Read),
            (Space::Local, _) => pointer(Access::Local),
            (Space::Opaque, _) | (_, Type::Unsized) => ParameterKind::Unsupported,
            (_, Type::Enum(of)) => ParameterKind::Enum(of.clone()),
            (_, Type::Scalar(scalar)) if scalar.element.is_integer() => {
                ParameterKind::Integer { bytes: bytes as u8, signed: scalar.signed }
            }
            (_, Type::Scalar(_)) => ParameterKind::Float { bytes: bytes as u8 },
            (_, Type::Vector { .. } | Type::Sized { .. }) => ParameterKind::Block { bytes, element },
        };
        Parameter { name: self.name.clone(), type_name: self.spelled_with(&self.type_name), kind }
    }
}
