//! Builds programs, from the disk cache where it can.

use std::ffi::{CStr, CString};
use std::sync::Arc;
use std::time::Instant;

use gangway_hal::{Error, ErrorKind, Result, error, log};
use opencl_sys::*;

use super::builds::{Build, Built, Signatures};
use super::cache::Folder;
use super::context::Shared;
use super::raw::{Context, Failure, Kernel, Program, Status};
use super::source::OpenClBody;
use super::source::signature::{Declaration, Space};
use super::vendor;

/// Why a text is built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The user's source as it is.
    Source,
    /// The first build of a tiled body.
    Tiled,
    Probe,
    Branches,
    Adapter,
    Variant,
}

/// Builds `text`, which was assembled from `body`.
pub(super) fn build(device: &Shared, body: &OpenClBody, text: &str, purpose: Purpose) -> Result<Arc<Build>> {
    // The user has seen the source's own warnings, and `-Werror` is not meant for generated code.
    let ours = if purpose == Purpose::Source { "-cl-kernel-arg-info" } else { "-w" };
    let options = format!("{ours} {}", body.options()).trim_end().to_owned();
    let key = format!("{options}\n{text}");
    device.builds.share(&key, || {
        let options = CString::new(options).map_err(|_| error!(Argument, "the build options have a NUL character"))?;
        Job { device, body, purpose, context: device.context()?, options: &options }.run(text, &key)
    })
}

/// Runs `work` once more if the driver fails it and binaries from the disk cache are dropped for that.
pub(super) fn past_bad_binaries<R>(device: &Shared, work: impl Fn() -> Result<R>) -> Result<R> {
    let evictions = device.builds.evictions();
    match work() {
        Err(error) if error.kind() == ErrorKind::Device && device.builds.evictions() > evictions => work(),
        outcome => outcome,
    }
}

struct Job<'a> {
    device: &'a Shared,
    body: &'a OpenClBody,
    purpose: Purpose,
    context: Arc<Context>,
    options: &'a CStr,
}

impl Job<'_> {
    fn run(&self, text: &str, key: &str) -> Result<Built> {
        let Shared { description, version, .. } = self.device;
        let (start, device) = (Instant::now(), &description.name);
        let what = match self.purpose {
            Purpose::Source | Purpose::Tiled => "kernel",
            Purpose::Probe => "type probe of",
            Purpose::Branches => "branch probe of",
            Purpose::Adapter => "adapter of",
            Purpose::Variant => "variant of",
        };
        let what = format!("{what} {} for {device}", self.body.name());
        // The key cannot cover the files that are left for the compiler to read.
        let is_worth_keeping = || !vendor::caches_by_itself(description) && !self.body.outline().includes_files();
        let folder = Folder::current().filter(|_| is_worth_keeping());
        let (ours, vendor, driver) = (env!("CARGO_PKG_VERSION"), &description.vendor, &description.driver);
        let key = format!("gangway {ours}\n{device}\n{vendor}\n{driver}\n{version}\n{key}");
        if let Some(built) = folder.as_ref().and_then(|folder| self.load(folder, &key)) {
            log!(Info, "loaded {what} from the disk cache in {} ms", start.elapsed().as_millis());
            return Ok(built);
        }
        let built = self.compile(text)?;
        if self.purpose == Purpose::Source
            && let Some(warnings) = built.program.log().ok().filter(|log| log.to_lowercase().contains("warning"))
        {
            log!(Warning, "the compiler warns of the {what}:\n{}", self.body.renumber(&warnings).trim_end());
        }
        if let Some(folder) = folder
            && let Err(cause) = self.store(&folder, &key, &built)
        {
            log!(Warning, "the {what} is not cached in {}: {cause}", folder.path().display());
        }
        log!(Info, "built {what} in {} ms", start.elapsed().as_millis());
        Ok(built)
    }

    fn compile(&self, text: &str) -> Result<Built> {
        let device = self.device;
        let program = Program::from_source(&self.context, text).map_err(|failure| device.blame(failure))?;
        self.device
            .guard()
            .compile(|| program.build(self.options))?
            .map_err(|failure| self.explain(&program, failure))?;
        let signatures = if self.purpose == Purpose::Source { signatures(&program) } else { Ok(Signatures::new()) };
        Ok(Built { signatures: signatures.map_err(|failure| device.blame(failure))?, program, file: None })
    }

    fn explain(&self, program: &Program, failure: Failure) -> Error {
        let (name, options, description) = (self.body.name(), self.body.options(), &self.device.description);
        let mut log = program.log().unwrap_or_else(|failure| format!("(no log: {})", Error::from(failure)));
        if self.purpose == Purpose::Source {
            log = self.body.renumber(&log);
        }
        let mentions_doubles = [self.body.source(), options, &log].iter().any(|text| text.contains("double"));
        let cause = match failure.code {
            CL_INVALID_BUILD_OPTIONS => format!(", whose compiler refuses the options \"{options}\""),
            CL_BUILD_PROGRAM_FAILURE if !description.doubles && mentions_doubles => {
                ", which has no doubles (cl_khr_fp64); if it needs them, select with requireDoubles()".into()
            }
            // The second can only be about the compiler's own output.
            CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BINARY => String::new(),
            _ => {
                let message = format!("building {name}: {}\n{log}", Error::from(failure));
                return self.device.blame(Error::new(Error::from(failure).kind(), message.trim_end()));
            }
        };
        error!(Kernel, "the kernel {name} failed to build for {}{cause}:\n{log}", description.name)
    }

    /// A driver need not know the parameters of a program that came from a binary, so they are cached beside it.
    fn store(&self, folder: &Folder, key: &str, built: &Built) -> std::result::Result<(), Box<dyn std::error::Error>> {
        folder.create()?;
        // A driver may generate code only now.
        let binary = self.device.guard().compile(|| built.program.binary())?.map_err(Error::from)?;
        if !binary.is_empty() {
            folder.store(key, &[encode(&built.signatures).as_bytes(), b"\0", &binary].concat())?;
        }
        Ok(())
    }

    fn load(&self, folder: &Folder, key: &str) -> Option<Built> {
        let value = folder.load(key)?;
        let (signatures, binary) = value.split_at(value.iter().position(|&byte| byte == 0)?);
        let signatures = decode(str::from_utf8(signatures).ok()?)?;
        let program = self.device.guard().compile(|| {
            let program = Program::from_binary(&self.context, &binary[1..]).ok()?;
            program.build(self.options).ok().map(|()| program)
        });
        Some(Built { program: program.ok()??, signatures, file: Some(folder.file_of(key)) })
    }
}

/// PoCL puts a prefix on every name that is also a built-in function's, such as `step` or `length`.
pub(super) fn as_written(name: &str) -> &str {
    name.strip_prefix("_cl_").unwrap_or(name)
}

fn signatures(program: &Program) -> Status<Signatures> {
    let signature = |name: String| {
        let kernel = program.kernel(&name)?;
        let declarations = (0..kernel.parameter_count()?).map(|index| declaration(&kernel, index));
        Ok((name, declarations.collect::<Status<_>>()?))
    };
    program.kernel_names()?.into_iter().map(signature).collect()
}

fn declaration(kernel: &Kernel, index: u32) -> Status<Declaration> {
    let type_name = kernel.parameter_text(index, CL_KERNEL_ARG_TYPE_NAME)?;
    // It is a bit field of 64 bits, though `opencl-sys` gives it 32.
    let qualifiers = kernel.parameter_value::<cl_bitfield>(index, CL_KERNEL_ARG_TYPE_QUALIFIER)?;
    let qualifiers = qualifiers as cl_kernel_arg_type_qualifier;
    let access: cl_kernel_arg_access_qualifier = kernel.parameter_value(index, CL_KERNEL_ARG_ACCESS_QUALIFIER)?;
    let space = match kernel.parameter_value(index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)? {
        _ if access != CL_KERNEL_ARG_ACCESS_NONE && !type_name.ends_with('*') => Space::Opaque,
        CL_KERNEL_ARG_ADDRESS_GLOBAL => Space::Global,
        CL_KERNEL_ARG_ADDRESS_CONSTANT => Space::Constant,
        CL_KERNEL_ARG_ADDRESS_LOCAL => Space::Local,
        _ => Space::Value,
    };
    Ok(Declaration {
        name: as_written(&kernel.parameter_text(index, CL_KERNEL_ARG_NAME)?).to_owned(),
        type_name: type_name.strip_suffix('*').unwrap_or(&type_name).trim_end().to_owned(),
        space,
        constant: qualifiers & CL_KERNEL_ARG_TYPE_CONST != 0,
        volatile: qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE != 0,
        restrict: qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT != 0,
    })
}

/// A line for each kernel: its name, and its parameters after tabs.
fn encode(signatures: &Signatures) -> String {
    let parameter = |Declaration { name, type_name, space, constant, volatile, restrict }: &Declaration| {
        format!("\t{},{constant},{volatile},{restrict},{name},{type_name}", *space as usize)
    };
    let line = |(name, all): (&String, &Vec<_>)| format!("{name}{}\n", all.iter().map(parameter).collect::<String>());
    signatures.iter().map(line).collect()
}

fn decode(text: &str) -> Option<Signatures> {
    let parameter = |text: &str| {
        let [space, constant, volatile, restrict, name, type_name] = text.splitn(6, ',').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Declaration {
            name: name.into(),
            type_name: type_name.into(),
            space: *Space::ALL.get(space.parse::<usize>().ok()?)?,
            constant: constant.parse().ok()?,
            volatile: volatile.parse().ok()?,
            restrict: restrict.parse().ok()?,
        })
    };
    let line = |line: &str| {
        let mut fields = line.split('\t');
        Some((fields.next()?.to_owned(), fields.map(parameter).collect::<Option<_>>()?))
    };
    text.lines().map(line).collect()
}
