use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};
use std::sync::Arc;

use gangway_enums::{
    Binding, Bindings, EnumInfo, EnumSet, Error, Iter, JavaClass, JavaEnum, Jni, NameMatch, ParseError, Returned,
    VariantInfo, bind_all, match_name,
};

use super::*;

#[derive(JavaEnum, Clone, Copy, Debug)]
#[java(class = "com.example.Derived", crate = "gangway_enums")]
enum Derived {
    #[java(name = "GREY", alias = "GRAY")]
    Grey,
    #[java(catch_all)]
    Other,
}

static BINDINGS: [Bindings<Derived>; 2] = [Bindings::new(), Bindings::lenient()];

fn derived<E: JavaEnum, C: JavaClass>() {
    has!(Derived: JavaClass + Display + FromStr<Err = ParseError>);
    has!(C: JavaEnum);
    has!(E: Copy + Send + Sync + 'static);
    let _: (&'static EnumInfo, &'static [E], &'static str) = const { (E::INFO, E::VARIANTS, C::CLASS) };
    let _: fn(E) -> &'static str = E::name;
    let _: fn(usize) -> Option<E> = E::from_ordinal;
    let _: fn(&str) -> Option<E> = E::from_name;
    let _: fn(E) -> usize = E::ordinal;
    let _: fn() -> Result<&'static Binding<C>, Error> = C::binding;
    has!((Binding<Derived>, Bindings<Derived>, EnumSet<Derived>, Iter<Derived>): Plain + Debug);
    has!(Iter<Derived>: Clone);
}

fn names<'a, I: IntoIterator<Item = (usize, &'a str)>>(
    variant: &VariantInfo,
) -> impl Iterator<Item = &'static str> + Clone + Send + Sync + use<I> {
    let _: fn(&str, I) -> NameMatch = match_name;
    variant.names()
}

fn crossing<'l, J: Jni<'l>, E: JavaEnum, C: JavaClass>(
    env: &mut J,
    object: &J::Object<'_>,
    value: E,
    class: C,
) -> Result<(), Error> {
    let _: [Result<Binding<E>, Error>; 2] = [Binding::new(&*env, object), Binding::lenient(&*env, object)];
    let binding: &Binding<E> = &Binding::new(&*env, object)?;
    let _: bool = binding.is_for(&*env, object);
    let _: Result<E, Error> = binding.read(&*env, object);
    let _: Result<Option<E>, Error> = binding.read_nullable(&*env, object);
    let _: Result<Vec<E>, Error> = binding.read_array(&*env, object);
    let _: Result<EnumSet<E>, Error> = binding.read_set(&*env, object);
    let _: unsafe fn(&Binding<E>, &J, &J::Object<'l>) -> Result<E, Error> = Binding::read_unchecked;
    let _: unsafe fn(&Binding<E>, &J, &J::Object<'l>) -> Result<EnumSet<E>, Error> = Binding::read_set_unchecked;
    let _: Result<J::Object<'l>, Error> = binding.constant(env, value);
    let _: Result<J::Object<'l>, Error> = binding.nullable_constant(env, Some(value));
    let _: Result<J::Object<'l>, Error> = binding.new_set(env, EnumSet::<E>::new());
    let _: Result<J::Array, Error> = binding.new_array(env, [value].as_slice());
    let _: Result<E, Error> = Bindings::new().read(&*env, object);
    let _: Result<Arc<Binding<E>>, Error> = Bindings::new().of_class(&*env, object);
    let _: Result<&'static Binding<C>, Error> = C::bind(&*env);
    let _: Result<C, Error> = C::from_java(&*env, object);
    let _: Result<J::Object<'l>, Error> = class.to_java(env);
    let _: fn(&Error, &J) = Error::throw;
    bind_all!(&*env, C, Derived)
}

fn jni_0_21<'l>(
    env: jni_0_21::JNIEnv<'l>,
) -> impl Jni<'l, Object<'l> = jni_0_21::objects::JObject<'l>, Array = jni_0_21::objects::JObjectArray<'l>> {
    env
}

fn jni_0_22<'l>(
    env: jni_0_22::Env<'l>,
) -> impl Jni<'l, Object<'l> = jni_0_22::objects::JObject<'l>, Array = jni_0_22::objects::JObjectArray<'l>> {
    env
}

fn jni_0_22_unowned<'l>(
    env: jni_0_22::EnvUnowned<'l>,
) -> impl Jni<'l, Object<'l> = jni_0_22::objects::JObject<'l>, Array = jni_0_22::objects::JObjectArray<'l>> {
    env
}

impl Released for EnumInfo {
    fn signatures() {
        has!(Self: Plain + Debug + Eq);
        let _: fn(&Self, &str) -> NameMatch = Self::find;
        fields!(name: &'static str, class: Option<&'static str>, variants: &'static [VariantInfo]);
        fields!(catch_all: Option<usize>);
    }
}

impl Released for VariantInfo {
    fn signatures() {
        has!(Self: Plain + Debug + Eq);
        fields!(name: &'static str, aliases: &'static [&'static str]);
    }
}

impl<E: JavaEnum> Released for Binding<E> {
    fn signatures() {
        has!(Self: Debug);
        let _: fn(&Self, i32) -> Result<E, Error> = Self::read_ordinal;
        let _: fn(&'static Self, E) -> Result<Returned, Error> = Self::returned;
    }
}

impl<E: JavaEnum> Released for Bindings<E> {
    fn signatures() {
        has!(Self: Debug + Default);
        let _: fn() -> Self = Self::new;
        let _: fn() -> Self = Self::lenient;
    }
}

impl Released for Error {
    fn signatures() {
        has!(Self: Plain + Clone + Eq + std::error::Error + 'static);
        let _: Self = Self::Pending;
        let _: [fn(String) -> Self; 5] =
            [Self::Null, Self::WrongClass, Self::NoCounterpart, Self::Mismatch, Self::Unbound];
        let _: fn(usize) -> Self = Self::TooLong;
    }
}

impl Released for Returned {
    fn signatures() {
        has!(Self: Unpin + Unwinds + Debug + Default);
    }
}

impl Released for NameMatch {
    fn signatures() {
        has!(Self: Value);
        let _ = |found: Self| -> [usize; 2] {
            match found {
                Self::One(only) => [only; 2],
                Self::None => [0; 2],
                Self::Ambiguous(one, other) => [one, other],
            }
        };
    }
}

impl Released for ParseError {
    fn signatures() {
        has!(Self: Plain + Clone + Eq + std::error::Error + 'static);
    }
}

impl<E: JavaEnum> Released for EnumSet<E> {
    fn signatures() {
        has!(Self: Copy + Default + Eq + Hash + Display + Debug);
        let _: fn() -> Self = Self::new;
        let _: fn() -> Self = Self::all;
        let _: fn(Self, E) -> bool = Self::contains;
        let _: fn(&mut Self, E) -> bool = Self::insert;
        let _: fn(&mut Self, E) -> bool = Self::remove;
        let _: fn(Self) -> usize = Self::len;
        let _: fn(Self) -> bool = Self::is_empty;
        let _: fn(Self, Self) -> bool = Self::is_subset;
        let _: fn(Self, Self) -> bool = Self::is_disjoint;
        let _: fn(Self) -> Iter<E> = Self::iter;
        let _ = const { Self::new() };
        let _: fn(Self) -> Iter<E> = IntoIterator::into_iter;
    }
}

fn sets<E: JavaEnum, R: Into<EnumSet<E>>, const N: usize>() {
    fn check<E: JavaEnum, R, S, I, const N: usize>()
    where
        S: BitOr<R, Output = S> + BitAnd<R, Output = S> + Sub<R, Output = S>,
        S: BitOrAssign<R> + BitAndAssign<R> + SubAssign<R>,
        S: From<E> + From<[E; N]> + Extend<E> + FromIterator<E>,
        I: ExactSizeIterator<Item = E>,
    {
    }
    check::<E, R, EnumSet<E>, Iter<E>, N>();
}
