//! A kernel's OpenCL C body, before any device has seen it.

use std::any::Any;
use std::fmt::Write;
use std::sync::{Arc, OnceLock, Weak};
use std::time::SystemTime;

use gangway_hal::{Body, EnumType, Language, Parameter, ParameterKind, Result, Signature, bail, error};

use parking_lot::Mutex;

use super::signature::{Declaration, Type};
use super::tiles::Tiles;
use super::tokens::{is_word_character, normalized, place};
use super::{Outline, includes, options};

pub(crate) const LANGUAGE: Language = Language("OpenCL C");

pub(super) const MAX_SOURCE_BYTES: usize = 8 << 20;
const MAX_OPTION_BYTES: usize = 64 << 10;
/// PoCL names files after a kernel, and ends the process if it cannot.
const MAX_NAME_BYTES: usize = 200;

/// Apple's compiler warns of each function that has no prototype, which fails a build with `-Werror`.
const QUIET: &str = "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wmissing-prototypes\"\n#endif\n";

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
    source: Arc<String>,
    /// The source with spaces for what one device's compiler skips, if that has been asked.
    reading: Option<Arc<str>>,
    /// The source with its headers, while a build of this body holds it.
    snapshot: Arc<Mutex<Weak<String>>>,
    name: Arc<str>,
    options: Arc<str>,
    /// What the options define and include, as directives.
    given: Arc<str>,
    enums: Arc<[Arc<EnumType>]>,
    tiles: Option<Arc<Tiles>>,
    needs_doubles: Arc<OnceLock<bool>>,
}

fn is_identifier(name: &str) -> bool {
    let is_printable = name.escape_debug().eq(name.chars());
    is_printable && name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_word_character)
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
        let (source, name) = (Arc::new(normalized(source)), name.into());
        let (options, given, enums, needs_doubles, snapshot) = Default::default();
        Ok(Self { source, reading: None, snapshot, name, options, given, enums, tiles: None, needs_doubles })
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
        Ok(self.with_only(options.trim()))
    }

    /// The same body without the macros of its build options.
    pub fn without_macros(&self) -> Self {
        self.with_only(&options::without_macros(&self.options))
    }

    fn with_only(&self, options: &str) -> Self {
        let given = options::directives(options) + if options.contains("-include") { "#include\n" } else { "" };
        let (options, given, (needs_doubles, snapshot)) = (options.into(), given.into(), Default::default());
        Self { options, given, needs_doubles, snapshot, ..self.clone() }
    }

    /// The same body, whose text has its headers as they were when a build of it that is still there read them.
    pub fn with_headers(&self) -> Result<Self> {
        if !self.outline().includes_files() {
            return Ok(self.clone());
        }
        let mut snapshot = self.snapshot.lock();
        let read = || {
            // A text of its own keeps it from sharing a build that saw older files.
            let unique = || format!("{}\n\n// {:?}", self.source, SystemTime::now());
            Ok(Arc::new(includes::inline(&self.source, &self.options)?.unwrap_or_else(unique)))
        };
        let source: Result<_> = snapshot.upgrade().map_or_else(read, Ok);
        let source = source.inspect(|source| *snapshot = Arc::downgrade(source))?;
        Ok(Self { source, ..self.clone() })
    }

    /// The same body, whose outline is that of `reading`, in which each token is where the source has it.
    pub fn read_as(&self, reading: String) -> Self {
        Self { reading: Some(reading.into()), ..self.clone() }
    }

    /// The same body, whose source also sees each of these as a type, and its constants as `Type_NAME`.
    fn declaring(&self, more: &[Arc<EnumType>]) -> Result<Self> {
        let mut enums = self.enums.to_vec();
        for new in more {
            let name = &new.name;
            if let Some(bad) = new.constants.iter().flatten().chain([name]).find(|name| !is_identifier(name)) {
                bail!(Argument, "{bad:?} in the enum {name:?} is not an OpenCL C identifier; rename it");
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
        Outline::new(self.reading.as_deref().unwrap_or(&self.source), &self.given)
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
            let start = self.source.split_inclusive('\n').take(row.checked_sub(1)?).map(str::len).sum();
            let (own, row) = place(&self.source, start);
            (!file.ends_with(".h") && !self.source.contains(file)).then(|| format!("{own}:{row}:{column}:{rest}"))
        };
        log.lines().map(|line| renumbered(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n")
    }

    /// The text for the compiler: our definitions, `before`, `source` from line 1, and `after`.
    pub(crate) fn assemble(&self, before: &str, source: &str, after: &str) -> String {
        let mut text = String::from(QUIET) + if self.tiles.is_some() { "" } else { PRELUDE };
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

    fn renewed(&self) -> Option<Arc<dyn Body>> {
        Some(Arc::new(Self { snapshot: Arc::default(), ..self.clone() }))
    }

    fn with_enums(&self, more: &[Arc<EnumType>]) -> Result<Option<Arc<dyn Body>>> {
        Ok(Some(Arc::new(self.declaring(more)?)))
    }
}
