//! Rust's types, and the unification that infers them.

use gangway_portable::Type;

use crate::items::{Items, PRELUDE};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Unknown(usize),
    Known(Shape, Vec<Ty>),
    /// What the type parameter with this name is in this instance. Only the lookup of methods sees the difference.
    Parameter(String, Box<Ty>),
}

/// The comments name the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar(Type),
    /// `usize` or `isize`.
    Size(Type),
    Never,
    /// The fields.
    Tuple,
    /// The element and the length.
    Array,
    /// The element.
    Slice,
    /// The target.
    Reference {
        mutable: bool,
    },
    /// The generic arguments.
    Adt(usize),
    /// The value of a constant generic argument.
    Constant(u64),
    Index,
    Ordering,
    /// The number, for these three.
    Atomic,
    Accumulator,
    Accumulators,
    /// The item.
    Iterator,
}

/// What an unknown type may still become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Any,
    Integer,
    Float,
}

impl Ty {
    pub const UNIT: Self = Self::Known(Shape::Tuple, Vec::new());
    pub const NEVER: Self = Self::Known(Shape::Never, Vec::new());
    pub const BOOL: Self = Self::Known(Shape::Scalar(Type::Bool), Vec::new());
    pub const USIZE: Self = Self::Known(Shape::Size(Type::U64), Vec::new());

    pub fn of(shape: Shape) -> Self {
        Self::Known(shape, Vec::new())
    }

    pub fn primitive(name: &str) -> Option<Self> {
        Some(Self::of(match name {
            "usize" => Shape::Size(Type::U64),
            "isize" => Shape::Size(Type::I64),
            _ => Shape::Scalar(Type::named(name)?),
        }))
    }

    pub fn reference(self, mutable: bool) -> Self {
        Self::Known(Shape::Reference { mutable }, vec![self])
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Self::Known(shape, _) = self { Some(*shape) } else { None }
    }

    pub fn arguments(&self) -> &[Self] {
        if let Self::Known(_, arguments) = self { arguments } else { &[] }
    }

    pub fn scalar(&self) -> Option<Type> {
        if let Shape::Scalar(ty) | Shape::Size(ty) = self.shape()? { Some(ty) } else { None }
    }

    /// The element and length of an array.
    pub fn array(&self) -> Option<(&Self, u64)> {
        match (self.shape()?, self.arguments()) {
            (Shape::Array, [element, Self::Known(Shape::Constant(length), _)]) => Some((element, *length)),
            _ => None,
        }
    }

    /// As Rust writes it.
    pub fn show(&self, items: &Items<'_>) -> String {
        let Self::Known(shape, arguments) = self else { return "_".into() };
        let list = arguments.iter().map(|argument| argument.show(items)).collect::<Vec<_>>();
        let generic = |name: String| if list.is_empty() { name } else { format!("{name}<{}>", list.join(", ")) };
        match *shape {
            Shape::Scalar(ty) => ty.to_string(),
            Shape::Size(ty) => if ty.is_signed() { "isize" } else { "usize" }.into(),
            Shape::Never => "!".into(),
            Shape::Tuple => format!("({})", list.join(", ")),
            Shape::Array | Shape::Slice => format!("[{}]", list.join("; ")),
            Shape::Reference { mutable } => format!("&{}{}", if mutable { "mut " } else { "" }, list[0]),
            Shape::Adt(adt) if items.adts[adt].scope == PRELUDE => {
                generic(items.adts[adt].name.to_string().replace('_', "::"))
            }
            Shape::Adt(adt) => generic(items.adts[adt].name.to_string()),
            Shape::Constant(value) => value.to_string(),
            Shape::Atomic => format!("Atomic{}", list[0].to_uppercase()),
            other => generic(format!("{other:?}")),
        }
    }
}

/// What has been learnt of one function's unknown types.
#[derive(Default)]
pub struct Table {
    unknowns: Vec<Result<Ty, Class>>,
    /// Each change, with what was there before.
    trail: Vec<(usize, Class)>,
}

impl Table {
    pub fn unknown(&mut self, class: Class) -> Ty {
        self.unknowns.push(Err(class));
        Ty::Unknown(self.unknowns.len() - 1)
    }

    fn follow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Ty::Unknown(number) = ty
            && let Ok(next) = &self.unknowns[*number]
        {
            ty = next;
        }
        ty
    }

    /// The type with its outermost part as far as that is known.
    pub fn head(&self, ty: &Ty) -> Ty {
        match self.follow(ty) {
            Ty::Parameter(_, actual) => self.head(actual),
            other => other.clone(),
        }
    }

    /// The name of the type parameter that the author knows it by.
    pub fn parameter(&self, ty: &Ty) -> Option<String> {
        if let Ty::Parameter(name, _) = self.follow(ty) { Some(name.clone()) } else { None }
    }

    /// Whether it is an integer or a floating-point number, or may be anything; `None` for all else.
    pub fn class(&self, ty: &Ty) -> Option<Class> {
        match self.head(ty) {
            Ty::Unknown(number) => self.unknowns[number].clone().err(),
            known => known.scalar().filter(|&ty| ty != Type::Bool).map(|ty| match ty.is_float() {
                true => Class::Float,
                false => Class::Integer,
            }),
        }
    }

    /// The whole type, with Rust's defaults for what is still unknown.
    pub fn finished(&self, ty: &Ty) -> Ty {
        match self.head(ty) {
            Ty::Known(shape, arguments) => Ty::Known(shape, arguments.iter().map(|one| self.finished(one)).collect()),
            unknown => match self.class(&unknown) {
                Some(Class::Integer) => Ty::of(Shape::Scalar(Type::I32)),
                Some(Class::Float) => Ty::of(Shape::Scalar(Type::F64)),
                _ => Ty::UNIT,
            },
        }
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn roll_back(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|(number, class)| self.unknowns[number] = Err(class));
    }

    /// Makes them the same type, if they can be.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        match (self.head(a), self.head(b)) {
            (Ty::Known(one, these), Ty::Known(other, those)) => {
                one == other && these.len() == those.len() && these.iter().zip(&those).all(|(a, b)| self.unify(a, b))
            }
            (Ty::Unknown(one), Ty::Unknown(other)) if one == other => true,
            (one, other) => self.bind(&one, b) || self.bind(&other, a),
        }
    }

    fn bind(&mut self, unknown: &Ty, ty: &Ty) -> bool {
        let (&Ty::Unknown(number), Some(class)) = (unknown, self.class(unknown)) else { return false };
        // The budget ends a type that contains itself, or doubles at each step.
        let fits = (class == Class::Any || self.class(ty) == Some(class)) && self.is_free_of(number, ty, &mut 2000);
        if fits {
            self.trail.push((number, class));
            self.unknowns[number] = Ok(self.follow(ty).clone());
        }
        fits
    }

    fn is_free_of(&self, number: usize, ty: &Ty, budget: &mut usize) -> bool {
        *budget = budget.saturating_sub(1);
        let head = self.head(ty);
        *budget > 0
            && head != Ty::Unknown(number)
            && head.arguments().iter().all(|one| self.is_free_of(number, one, budget))
    }
}
