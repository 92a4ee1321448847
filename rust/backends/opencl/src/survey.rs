//! What is learnt of a user's source before it is built, and the refusal of one that would end the process.

use gangway_hal::{ErrorKind, Result, bail};

use super::compiler::{self, Purpose};
use super::context::Shared;
use super::source::{OpenClBody, branches};

/// Smaller private arrays limit no group, so they are not worth a question to the compiler.
const NOTABLE_PRIVATE_BYTES: u64 = 16 << 10;

pub(super) struct Survey {
    /// With its headers in its text.
    pub body: OpenClBody,
    pub private_bytes: u64,
}

pub(super) fn survey(device: &Shared, body: &OpenClBody) -> Result<Survey> {
    let name = body.name();
    let body = body.with_headers()?;
    let hazards = |body: &OpenClBody| {
        let outline = body.outline();
        (outline.is_balanced().then(|| outline.recursion(name)).flatten(), outline.private_bytes(name))
    };
    let outline = body.outline();
    let check = || outline.check_nesting(name);
    if outline.has_many_macros() { device.guard().compile(check)? } else { check() }?;
    let (mut recursion, mut private_bytes) = hazards(&body);
    let is_doubtful = !outline.is_balanced() || recursion.is_some() || private_bytes >= NOTABLE_PRIVATE_BYTES;
    let mut pruned = None;
    if is_doubtful && outline.has_conditions() {
        pruned = as_compiled(device, &body)?;
        (recursion, private_bytes) = pruned.as_ref().map_or((None, 0), hazards);
    }
    if let Some(cycle) = recursion {
        bail!(
            Kernel,
            "the kernel {name} uses recursion, which OpenCL C does not have: {}; write a loop instead",
            cycle.join(" calls ")
        );
    }
    // A variant may take other branches.
    let has_one_reading = ![body.source(), body.options()].iter().any(|text| text.contains("GANGWAY_FIXED"));
    Ok(Survey { body: pruned.filter(|_| has_one_reading).unwrap_or(body), private_bytes })
}

/// The body, read without the branches that this device's compiler skips. The build proper explains a failure.
fn as_compiled(device: &Shared, body: &OpenClBody) -> Result<Option<OpenClBody>> {
    let text = body.assemble("", &branches::skeleton(body.source()), "");
    let build = match compiler::build(device, body, &text, Purpose::Branches) {
        Err(error) if error.kind() == ErrorKind::Kernel => return Ok(None),
        outcome => outcome?,
    };
    let kernels = build.built().program.kernel_names().map_err(|failure| device.blame(failure))?;
    Ok(Some(body.read_as(branches::taken(body.source(), &kernels))))
}
