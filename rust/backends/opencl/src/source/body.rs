//! A kernel's OpenCL C body, before any device has seen it.

use std::any::Any;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use gangway_hal::{Body, EnumType, Language, Parameter, ParameterKind, Result, Signature, bail, error};

use super::Outline;
use super::signature::{Declaration, Type};
use super::tiles::Tiles;
use super::tokens::is_word_character;

pub(crate) const LANGUAGE: Language = Language("OpenCL C");

const MAX_SOURCE_BYTES: usize = 8 << 20;
const MAX_OPTION_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 1024;

/// Lets one range be several launches; `geometry` says what the global offset holds. An offset of 0 changes nothing.
const PRELUDE: &str = "\
size_t gangway_global_size(uint gangway_d) { return get_global_offset(gangway_d) + get_global_size(gangway_d); }
size_t gangway_global_id(uint gangway_d) {
    return get_global_id(gangway_d) - (get_global_offset(gangway_d) & (get_local_size(gangway_d) - 1));
}
#undef get_global_size
#undef get_global_id
#define get_global_size gangway_global_size
#define get_global_id gangway_global_id
";

/// A source, the name of one kernel in it, and how to build it. Cheap to clone.
#[derive(Clone)]
pub(crate) struct OpenClBody {
    source: Arc<str>,
    name: Arc<str>,
    options: Arc<str>,
    enums: Arc<[Arc<EnumType>]>,
    tiles: Option<Arc<Tiles>>,
    needs_doubles: Arc<OnceLock<bool>>,
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_word_character)
}

fn check_text(what: &str, text: &str, length: usize, limit: usize) -> Result<()> {
    if length > limit {
        bail!(Argument, "{what} of {length} bytes is over the limit of {limit} bytes; shorten or split it");
    }
    if let Some(at) = text.find('\0') {
        bail!(Argument, "{what} has a NUL character at byte {at}; remove it");
    }
    Ok(())
}

impl OpenClBody {
    pub fn new(source: &str, name: &str) -> Result<Self> {
        check_text("an OpenCL C source", source, source.len(), MAX_SOURCE_BYTES)?;
        check_text("a kernel name", name, name.len(), MAX_NAME_BYTES)?;
        if !is_identifier(name) {
            bail!(Argument, "{name:?} is not an OpenCL C identifier; give the name of a __kernel function");
        }
        // A byte-order mark is legal only at the very start, where our prelude goes.
        let (source, (options, enums, needs_doubles)) = (source.trim_start_matches('\u{feff}'), Default::default());
        Ok(Self { source: source.into(), name: name.into(), options, enums, tiles: None, needs_doubles })
    }

    /// The twin that a plug-in's kernel carries. It sees the enums of `signature`.
    pub fn tiled(source: &str, signature: &dyn Signature) -> Result<Self> {
        let (name, parameters) = (signature.kernel(), signature.parameters());
        let tiles = Tiles::parse(source, parameters.len())
            .map_err(|line| error!(Kernel, "the OpenCL C body of {name} has the malformed tile {line:?}"))?;
        let enum_of = |parameter: &Parameter| match &parameter.kind {
            ParameterKind::Enum(of) => Some(of.clone()),
            _ => None,
        };
        let enums: Vec<_> = parameters.iter().filter_map(enum_of).collect();
        Self { tiles: Some(Arc::new(tiles)), ..Self::new(source, name)? }.declaring(&enums)
    }

    /// A body that is known to be in this language.
    pub fn of(body: &dyn Body) -> &Self {
        (body as &dyn Any).downcast_ref().expect("the body is in OpenCL C")
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same body, with `more` after its build options.
    pub fn built_with(&self, more: &str) -> Result<Self> {
        check_text("a list of build options", more, self.options.len() + more.len(), MAX_OPTION_BYTES)?;
        let options = format!("{} {more}", self.options).replace(['\n', '\r', '\t'], " ");
        Ok(Self { options: options.trim().into(), needs_doubles: Arc::default(), ..self.clone() })
    }

    /// The same body, whose source also sees each of these as a type, and its constants as `Type_NAME`.
    fn declaring(&self, more: &[Arc<EnumType>]) -> Result<Self> {
        let mut enums = self.enums.to_vec();
        for new in more {
            let name = &new.name;
            if let Some(bad) = new.constants.iter().flatten().chain([name]).find(|name| !is_identifier(name)) {
                bail!(Argument, "{bad:?} in the enum {name} is not an OpenCL C identifier; rename it");
            }
            match enums.iter().find(|old| old.name == *name) {
                None => enums.push(new.clone()),
                Some(old) if old == new => {}
                Some(_) => bail!(Argument, "the kernel {} would have two enums named {name}; rename one", self.name),
            }
        }
        Ok(Self { enums: enums.into(), ..self.clone() })
    }

    /// The parameters as a caller sees them.
    pub(crate) fn visible(&self, declared: Vec<Parameter>) -> Vec<Parameter> {
        match &self.tiles {
            Some(tiles) => tiles.visible(declared),
            None => declared,
        }
    }

    pub(crate) fn needs_doubles(&self) -> bool {
        *self.needs_doubles.get_or_init(|| self.outline().needs_doubles())
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        Outline::new(&self.source, &self.options)
    }

    /// The parameters as they are written, whatever the options may do to them.
    pub(crate) fn written_declarations(&self) -> Option<Vec<Declaration>> {
        Outline::new(&self.source, "").declarations(&self.name)
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn options(&self) -> &str {
        &self.options
    }

    pub(crate) fn enums(&self) -> &[Arc<EnumType>] {
        &self.enums
    }

    pub(crate) fn tiles(&self) -> Option<&Tiles> {
        self.tiles.as_deref()
    }

    /// The log of a build of the source alone, with the user's line numbers even if the compiler ignores `#line`.
    pub(crate) fn renumber(&self, log: &str) -> String {
        if log.contains("source.cl") {
            return log.to_owned();
        }
        let ours = self.assemble("", "", "").trim_end().lines().count();
        let renumbered = |line: &str| {
            let [file, row, column, rest] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
            let (row, column) = (row.parse::<usize>().ok()?.checked_sub(ours)?, column.parse::<usize>().ok()?);
            (!file.ends_with(".h") && !self.source.contains(file)).then(|| format!("source.cl:{row}:{column}:{rest}"))
        };
        log.lines().map(|line| renumbered(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n")
    }

    /// The text for the compiler: our definitions, `before`, `source` from line 1, and `after`.
    pub(crate) fn assemble(&self, before: &str, source: &str, after: &str) -> String {
        let mut text = String::from(if self.tiles.is_some() { "" } else { PRELUDE });
        for EnumType { name, constants, .. } in self.enums.iter().map(|of| &**of) {
            let _ = writeln!(text, "typedef int {name};");
            for (index, names) in constants.iter().enumerate() {
                names.iter().for_each(|constant| _ = writeln!(text, "#define {name}_{constant} {index}"));
            }
        }
        // The blank line ends a source whose last character is a backslash.
        let _ = write!(text, "{before}\n#line 1 \"source.cl\"\n{source}\n\n");
        if !after.is_empty() {
            let _ = writeln!(text, "#line 1 \"gangway.cl\"\n{after}");
        }
        text
    }
}

impl Body for OpenClBody {
    fn language(&self) -> Language {
        LANGUAGE
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn declared_parameters(&self) -> Option<Vec<Parameter>> {
        let declarations = self.outline().declarations(&self.name)?;
        let parameters =
            declarations.iter().map(|declared| Some(declared.parameter(&Type::known(declared, &self.enums)?)));
        Some(self.visible(parameters.collect::<Option<_>>()?))
    }

    fn with_options(&self, more: &str) -> Result<Option<Arc<dyn Body>>> {
        Ok(Some(Arc::new(self.built_with(more)?)))
    }

    fn with_enums(&self, more: &[Arc<EnumType>]) -> Result<Option<Arc<dyn Body>>> {
        Ok(Some(Arc::new(self.declaring(more)?)))
    }
}
