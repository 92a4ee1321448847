//! The class of a plug-in, with every name and type in it decided.

use std::sync::Arc;

use gangway_hal::{Access, Body, EnumType, ParameterKind, Result, bail};

use crate::enums;
use crate::names::{self, Scope};
use crate::options::Options;

/// With many more, the class's initializer could be too long for a class file.
const MAX_KERNELS: usize = 1000;

pub struct Class {
    pub package: String,
    pub name: String,
    pub library: String,
    pub enums: Vec<Enum>,
    pub kernels: Vec<Kernel>,
    /// Its own name and those of its enums and fields, which hide imported ones.
    pub scope: Scope,
}

pub struct Enum {
    pub rust: Arc<EnumType>,
    pub name: String,
    /// Whether the user declares it, and the class only checks it.
    pub is_own: bool,
    pub doc: String,
    /// Each name, and its doc comment.
    pub constants: Vec<(String, String)>,
}

pub struct Kernel {
    pub rust: String,
    pub field: String,
    pub method: String,
    pub doc: String,
    /// The Rust names of the parameters that every variant fixes.
    pub specialized: Vec<String>,
    /// What the method calls its first two parameters.
    pub queue: String,
    pub range: String,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: String,
    pub rust_type: String,
    pub java_type: Type,
    pub doc: String,
}

pub enum Type {
    /// The same in both overloads.
    Plain(String),
    /// This array, or a `Var`.
    Mapped(String),
    Var,
}

impl Class {
    pub fn new(options: &Options, bodies: &[Arc<dyn Body>]) -> Result<Self> {
        if bodies.len() > MAX_KERNELS {
            bail!(Kernel, "the plug-in has {} kernels; the limit for one class is {MAX_KERNELS}", bodies.len());
        }
        let (library, mut scope) = (options.library_name(), Scope::default());
        let name = scope.claim(names::class(&library));
        let package = options.package.clone();
        let mut class = Self { package, name, library, enums: Vec::new(), kernels: Vec::new(), scope };
        for body in bodies {
            class.add_enums(&**body, options)?;
        }
        if let Some(unknown) = options.enums.keys().find(|&name| class.enums.iter().all(|it| it.rust.name != *name)) {
            let known: Vec<_> = class.enums.iter().map(|it| it.rust.name.as_str()).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            bail!(Argument, "no kernel takes an enum named {unknown:?}; they take {known}");
        }
        // All fields come first, since no parameter may hide one.
        let fields: Vec<_> = bodies.iter().map(|body| class.scope.claim(names::constant(body.name()))).collect();
        let mut methods = Scope::default();
        for (body, field) in bodies.iter().zip(fields) {
            let kernel = class.kernel(&**body, field, methods.claim(names::member(body.name())));
            class.kernels.push(kernel);
        }
        Ok(class)
    }

    fn add_enums(&mut self, body: &dyn Body, options: &Options) -> Result<()> {
        for parameter in body.declared_parameters().unwrap_or_default() {
            let ParameterKind::Enum(rust) = parameter.kind else { continue };
            if self.enums.iter().any(|known| known.rust == rust) {
                continue;
            }
            let own = options.enums.get(&rust.name);
            let (name, constants) = match own {
                Some(own) => (own.class.clone(), enums::required_constants(&rust, own)?),
                None => (self.scope.claim(names::class(&rust.name)), enums::java_constants(&rust)?),
            };
            let doc_of = |constant: &str| doc(body, &format!("doc.{}::{constant}", rust.name));
            let docs = rust.constants.iter().filter(|_| own.is_none()).map(|names| doc_of(&names[0]));
            let constants = constants.into_iter().zip(docs.chain(std::iter::repeat(String::new()))).collect();
            self.enums.push(Enum { name, is_own: own.is_some(), doc: doc_of(""), constants, rust });
        }
        Ok(())
    }

    fn kernel(&self, body: &dyn Body, field: String, method: String) -> Kernel {
        let (declared, mut scope) = (body.declared_parameters().unwrap_or_default(), self.scope.clone());
        let fixed = body.signature().map(|signature| signature.always_constant()).unwrap_or_default();
        let parameters = declared.iter().map(|parameter| Parameter {
            name: scope.claim(names::member(&parameter.name)),
            rust_type: parameter.type_name.clone(),
            java_type: self.java_type(&parameter.kind),
            doc: doc(body, &format!("doc.{}", parameter.name)),
        });
        Kernel {
            rust: body.name().to_owned(),
            field,
            method,
            doc: doc(body, "doc"),
            specialized: fixed.into_iter().map(|index| declared[index].name.clone()).collect(),
            parameters: parameters.collect(),
            queue: scope.claim("queue".to_owned()),
            range: scope.claim("range".to_owned()),
        }
    }

    fn java_type(&self, kind: &ParameterKind) -> Type {
        let plain = |name: &str| Type::Plain(name.to_owned());
        match kind {
            ParameterKind::Integer { bytes, .. } => plain(["byte", "short", "int", "long"][bytes.ilog2() as usize]),
            ParameterKind::Float { bytes } => plain(if *bytes == 4 { "float" } else { "double" }),
            ParameterKind::Boolean => plain("boolean"),
            ParameterKind::Enum(rust) => {
                plain(&self.enums.iter().find(|known| known.rust == *rust).expect("each enum was added").name)
            }
            ParameterKind::Block { element: Some(element), .. } => Type::Plain(format!("{element}[]")),
            ParameterKind::Pointer(pointer) => match (pointer.access, pointer.element) {
                (Access::Read | Access::ReadOrCache | Access::Write, Some(element)) => {
                    Type::Mapped(format!("{element}[]"))
                }
                _ => Type::Var,
            },
            ParameterKind::Block { element: None, .. } | ParameterKind::Unsupported => Type::Var,
        }
    }
}

/// The text of an attachment, or none.
fn doc(body: &dyn Body, format: &str) -> String {
    body.attachments().iter().find(|one| one.format == format).map_or(String::new(), |one| one.text.clone())
}
