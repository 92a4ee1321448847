//! The public methods of the JDK that this crate calls.

use std::ffi::CStr;
use std::ptr;
use std::sync::OnceLock;

use jni_sys::{jmethodID, jvalue};

use super::raw::{Env, Local, Ref, Weak, call};
use super::{Error, Result};

/// A class of the boot loader, which is never unloaded.
pub struct BootClass(Weak);

impl BootClass {
    fn find(env: Env, name: &CStr) -> Result<Self> {
        Ok(Self(env.weak(env.find_class(name)?.get())?))
    }

    #[inline]
    pub fn get(&self) -> Ref<'_> {
        // SAFETY: the boot loader keeps its classes.
        unsafe { self.0.assume_live() }
    }

    #[inline]
    pub fn has_instance(&self, env: Env, object: Ref) -> bool {
        // SAFETY: the reference came from `FindClass`.
        unsafe { env.is_instance(object, self.get()) }
    }

    fn method(&self, env: Env, name: &CStr, signature: &CStr) -> Result<jmethodID> {
        // SAFETY: a live class and two C strings.
        let id = unsafe { call!(env, GetMethodID, self.0.as_ptr(), name.as_ptr(), signature.as_ptr()) };
        env.check().map(|()| id)
    }

    fn static_method(&self, env: Env, name: &CStr, signature: &CStr) -> Result<jmethodID> {
        // SAFETY: a live class and two C strings.
        let id = unsafe { call!(env, GetStaticMethodID, self.0.as_ptr(), name.as_ptr(), signature.as_ptr()) };
        env.check().map(|()| id)
    }
}

pub struct Jdk {
    pub class: BootClass,
    pub enum_: BootClass,
    pub set: BootClass,
    pub enum_set: BootClass,
    pub object_array: BootClass,
    get_name: jmethodID,
    is_enum: jmethodID,
    get_enum_constants: jmethodID,
    name: jmethodID,
    ordinal: jmethodID,
    get_declaring_class: jmethodID,
    to_array: jmethodID,
    add: jmethodID,
    none_of: jmethodID,
}

// SAFETY: the method ids of boot classes are valid on every thread, for as long as the JVM runs.
unsafe impl Send for Jdk {}
// SAFETY: as above, and nothing changes.
unsafe impl Sync for Jdk {}

/// What a class that passed [`Jdk::enum_class`] holds.
pub struct EnumClass<'a> {
    pub name: String,
    /// The class of `values()`.
    pub array_class: Local<'a>,
    pub names: Vec<String>,
    pub constants: Vec<Weak>,
}

impl Jdk {
    #[inline]
    pub fn get(env: Env) -> Result<&'static Self> {
        static JDK: OnceLock<Jdk> = OnceLock::new();
        match JDK.get() {
            Some(jdk) => Ok(jdk),
            // Racing threads each look up, as no lock may be held while Java code runs.
            None => Self::look_up(env).map(|jdk| JDK.get_or_init(|| jdk)),
        }
    }

    #[cold]
    fn look_up(env: Env) -> Result<Self> {
        env.check()?;
        let class = BootClass::find(env, c"java/lang/Class")?;
        let enum_ = BootClass::find(env, c"java/lang/Enum")?;
        let set = BootClass::find(env, c"java/util/Set")?;
        let enum_set = BootClass::find(env, c"java/util/EnumSet")?;
        Ok(Self {
            get_name: class.method(env, c"getName", c"()Ljava/lang/String;")?,
            is_enum: class.method(env, c"isEnum", c"()Z")?,
            get_enum_constants: class.method(env, c"getEnumConstants", c"()[Ljava/lang/Object;")?,
            name: enum_.method(env, c"name", c"()Ljava/lang/String;")?,
            ordinal: enum_.method(env, c"ordinal", c"()I")?,
            get_declaring_class: enum_.method(env, c"getDeclaringClass", c"()Ljava/lang/Class;")?,
            to_array: set.method(env, c"toArray", c"()[Ljava/lang/Object;")?,
            add: set.method(env, c"add", c"(Ljava/lang/Object;)Z")?,
            none_of: enum_set.static_method(env, c"noneOf", c"(Ljava/lang/Class;)Ljava/util/EnumSet;")?,
            object_array: BootClass::find(env, c"[Ljava/lang/Object;")?,
            class,
            enum_,
            set,
            enum_set,
        })
    }

    /// Reads the constants of `class`, which may be any object.
    pub fn enum_class<'a>(&self, env: Env<'a>, class: Ref) -> Result<EnumClass<'a>> {
        if !self.class.has_instance(env, class) {
            return Err(self.wrong_class(env, "an enum's Class", class));
        }
        // SAFETY: `class` is a `Class`, and each method gets the arguments and result type of its signature.
        // `isEnum` is true only for a direct subclass of `Enum`, and each element is checked to be one of these.
        unsafe {
            let name = self.class_name(env, class)?;
            let is_enum = call!(env, CallBooleanMethodA, class.as_ptr(), self.is_enum, ptr::null());
            env.check()?;
            if !is_enum {
                return Err(Error::WrongClass(format!("{name} is not an enum class")));
            }
            let Some(values) = call_object(env, class, self.get_enum_constants)? else {
                return Err(Error::no_values(&name));
            };
            let (mut names, mut constants) = (Vec::new(), Vec::new());
            for (index, constant) in env.elements(values.get()).enumerate() {
                let constant = constant.filter(|constant| env.is_instance(constant.get(), class));
                let constant = constant.ok_or_else(|| Error::no_values(&name))?;
                if self.ordinal(env, constant.get())? != index {
                    return Err(Error::no_values(&name));
                }
                names.push(call_string(env, constant.get(), self.name)?);
                constants.push(env.weak(constant.get())?);
            }
            Ok(EnumClass { name, array_class: env.class_of(values.get())?, names, constants })
        }
    }

    /// # Safety
    /// `class` is a `Class`.
    unsafe fn class_name(&self, env: Env, class: Ref) -> Result<String> {
        // SAFETY: `Class.getName` returns a `String`.
        unsafe { call_string(env, class, self.get_name) }
    }

    /// # Safety
    /// `constant` is an `Enum`.
    #[cold]
    pub unsafe fn ordinal(&self, env: Env, constant: Ref) -> Result<usize> {
        // SAFETY: `Enum.ordinal` returns an `int`.
        let ordinal = unsafe { call!(env, CallIntMethodA, constant.as_ptr(), self.ordinal, ptr::null()) };
        env.check().map(|()| ordinal as usize)
    }

    /// The enum class of `object` and its name, also for a constant with a body. `None` if it is no `Enum`.
    pub fn declaring_class<'a>(&self, env: Env<'a>, object: Ref) -> Result<Option<(Local<'a>, String)>> {
        if !self.enum_.has_instance(env, object) {
            return Ok(None);
        }
        // SAFETY: `object` is an `Enum`, and `getDeclaringClass` returns a `Class`.
        unsafe {
            let Some(class) = call_object(env, object, self.get_declaring_class)? else { return Ok(None) };
            let name = self.class_name(env, class.get())?;
            Ok(Some((class, name)))
        }
    }

    /// The name of the class of `object`, or of its enum if it is a constant with a body.
    pub fn type_name(&self, env: Env, object: Ref) -> Result<String> {
        env.check()?;
        match self.declaring_class(env, object)? {
            Some((_, name)) => Ok(name),
            // SAFETY: `class_of` gives a `Class`.
            None => unsafe { self.class_name(env, env.class_of(object)?.get()) },
        }
    }

    #[cold]
    pub fn wrong_class(&self, env: Env, expected: &str, object: Ref) -> Error {
        match self.type_name(env, object) {
            Ok(found) => Error::WrongClass(format!("expected {expected}, but got a {found}")),
            Err(error) => error,
        }
    }

    /// Calls `visit` with each member of `set`, which may be any object.
    pub fn for_each_member(&self, env: Env, set: Ref, mut visit: impl FnMut(Option<Ref>) -> Result<()>) -> Result<()> {
        env.check()?;
        if !self.set.has_instance(env, set) {
            return Err(self.wrong_class(env, "a java.util.Set", set));
        }
        // SAFETY: `set` is a `Set`, and `toArray` returns an `Object[]`.
        unsafe {
            let members = call_object(env, set, self.to_array)?;
            let members = members.ok_or_else(|| Error::Null("the set's toArray() returned null".into()))?;
            env.elements(members.get()).try_for_each(|member| visit(member.as_ref().map(Local::get)))
        }
    }

    /// Makes an `EnumSet` of `members`.
    ///
    /// # Safety
    /// `class` is a `Class`.
    pub unsafe fn new_set<'a, 'm>(
        &self,
        env: Env<'a>,
        class: Ref,
        members: impl IntoIterator<Item = Result<&'m Weak>>,
    ) -> Result<Local<'a>> {
        // SAFETY: `noneOf` takes a `Class`. `add` takes any object, and throws for a reference that was cleared.
        unsafe {
            let class = jvalue { l: class.as_ptr() };
            let set = call!(env, CallStaticObjectMethodA, self.enum_set.get().as_ptr(), self.none_of, &class);
            let set = env.created(set)?;
            for member in members {
                call!(env, CallBooleanMethodA, set.as_ptr(), self.add, &jvalue { l: member?.as_ptr() });
                env.check()?;
            }
            Ok(set)
        }
    }
}

/// # Safety
/// `object` has `method`, which takes nothing and returns an object.
unsafe fn call_object<'a>(env: Env<'a>, object: Ref, method: jmethodID) -> Result<Option<Local<'a>>> {
    // SAFETY: the caller's promise.
    unsafe { env.returned(call!(env, CallObjectMethodA, object.as_ptr(), method, ptr::null())) }
}

/// # Safety
/// `object` has `method`, which takes nothing and returns a `String`.
unsafe fn call_string(env: Env, object: Ref, method: jmethodID) -> Result<String> {
    // SAFETY: the caller's promise.
    unsafe { call_object(env, object, method)?.map_or(Ok(String::new()), |string| env.string(string.get())) }
}
