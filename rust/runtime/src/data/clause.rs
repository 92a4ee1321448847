//! What a set of attributes means, and where it may stand.

use std::fmt;
use std::sync::LazyLock;

use gangway_enums::EnumSet;
use gangway_hal::{Error, Result, bail, error};

use super::{Data, Var};
use crate::Attribute::{self, *};

/// A call that takes a [`Var`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Data,
    Launch,
    Enter,
    Exit,
    Update,
    Buffer,
    Write,
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Required,
    Optional,
    Forbidden,
}

/// A clause about mapped data. `update`, `read`, `write` and `exit` use only its directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Map {
    pub presence: Presence,
    pub copy_in: bool,
    pub copy_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    Map(Map),
    Cache(Map),
    DevicePointer,
    Private,
    FirstPrivate,
    Reduction(Home),
}

/// Which value a reduction combines into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Caller,
    Mapping,
    Buffer,
}

struct Rule {
    attributes: EnumSet<Attribute>,
    shorthand: &'static str,
    places: &'static [Place],
    clause: Clause,
}

/// Every set that has a meaning. The common ones come first, because a launch searches this.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    use Place::{Buffer, Data, Enter, Exit, Launch, Read, Update, Write};
    use Presence::{Forbidden, Optional, Required};
    let map = |presence, copy_in, copy_out| Map { presence, copy_in, copy_out };
    let mapped = |presence, copy_in, copy_out| Clause::Map(map(presence, copy_in, copy_out));
    let (to, from) = (CopyHostToDevice, CopyDeviceToHost);
    let rule = |attributes: &[Attribute], shorthand, places, clause| Rule {
        attributes: attributes.iter().copied().collect(),
        shorthand,
        places,
        clause,
    };
    vec![
        rule(&[IsPresent], "present()", &[Data, Launch], mapped(Required, false, false)),
        rule(&[], "a Var without attributes", &[Data, Launch, Write, Read], mapped(Optional, true, true)),
        rule(&[IsDeviceptr], "a DeviceBuffer", &[Data, Launch], Clause::DevicePointer),
        rule(&[IsPresentOr, Create, to], "copyIn()", &[Data, Launch, Enter], mapped(Optional, true, false)),
        rule(&[IsPresentOr, Create, from], "copyOut()", &[Data, Launch, Exit], mapped(Optional, false, true)),
        rule(&[IsPresentOr, Create, to, from], "copy()", &[Data, Launch], mapped(Optional, true, true)),
        rule(&[IsPresentOr, Create], "create()", &[Data, Launch, Enter], mapped(Optional, false, false)),
        rule(&[IsReduction], "reduce(..)", &[Launch], Clause::Reduction(Home::Caller)),
        rule(&[IsReduction, IsPresent], "present().reduce(..)", &[Launch], Clause::Reduction(Home::Mapping)),
        rule(&[IsReduction, IsDeviceptr], "reduce(..) on a DeviceBuffer", &[Launch], Clause::Reduction(Home::Buffer)),
        rule(&[IsPrivate], "asPrivate()", &[Launch], Clause::Private),
        rule(&[IsFirstprivate], "firstPrivate()", &[Launch], Clause::FirstPrivate),
        rule(&[IsCache], "cache()", &[Launch], Clause::Cache(map(Optional, true, false))),
        rule(&[Delete], "delete()", &[Exit], mapped(Optional, false, false)),
        rule(&[to], "toDevice()", &[Update, Write], mapped(Required, true, false)),
        rule(&[from], "toHost()", &[Update, Read], mapped(Required, false, true)),
        rule(&[IsPresent, IsUseDevice], "useDevice()", &[Buffer], mapped(Required, false, false)),
        rule(&[IsCache, IsPresent], "present().cache()", &[Launch], Clause::Cache(map(Required, false, false))),
        rule(
            &[IsCache, IsPresentOr, Create, to],
            "copyIn().cache()",
            &[Launch],
            Clause::Cache(map(Optional, true, false)),
        ),
        rule(
            &[IsCache, Create, to],
            "a strict copyIn().cache()",
            &[Launch],
            Clause::Cache(map(Forbidden, true, false)),
        ),
        rule(&[Create, to], "a strict copyIn()", &[Data, Launch, Enter], mapped(Forbidden, true, false)),
        rule(&[Create, from], "a strict copyOut()", &[Data, Launch, Exit], mapped(Forbidden, false, true)),
        rule(&[Create, to, from], "a strict copy()", &[Data, Launch], mapped(Forbidden, true, true)),
        rule(&[Create], "a strict create()", &[Data, Launch, Enter], mapped(Forbidden, false, false)),
    ]
});

impl Clause {
    /// The meaning of `var` in `place`, or an error that names the conflict.
    pub fn of(var: &Var<'_>, place: Place) -> Result<Self> {
        let set = var.attributes;
        let Some(rule) = RULES.iter().find(|rule| rule.attributes == set) else { return Err(conflict(var, place)) };
        if !rule.places.contains(&place) {
            let valid = RULES.iter().filter(|rule| rule.places.contains(&place) && !rule.shorthand.contains("strict"));
            let valid = valid.map(|rule| rule.shorthand).collect::<Vec<_>>().join(", ");
            bail!(Argument, "{} {set} on {var} is not valid in {place}, which takes: {valid}", rule.shorthand);
        }
        if set.contains(IsDeviceptr) && !matches!(var.data, Data::Buffer { .. }) {
            bail!(Argument, "isDeviceptr conflicts with {var}: it is for a DeviceBuffer, which buffer(..) can give");
        }
        Ok(rule.clause)
    }
}

impl Map {
    /// The meaning of `var` in a place that takes only the caller's data.
    pub fn of(var: &Var<'_>, place: Place) -> Result<Self> {
        match Clause::of(var, place)? {
            Clause::Map(map) => Ok(map),
            other => unreachable!("no rule allows {other:?} in {place}"),
        }
    }
}

/// Says how the attributes of `var` differ from the nearest set that has a meaning.
#[cold]
fn conflict(var: &Var<'_>, place: Place) -> Error {
    let set = var.attributes;
    let distance = |rule: &&Rule| {
        let differences = (set - rule.attributes).len() + (rule.attributes - set).len();
        (rule.attributes.is_disjoint(set), differences, !rule.places.contains(&place))
    };
    let nearest = RULES.iter().min_by_key(distance).expect("there are rules");
    let (extra, missing) = (set - nearest.attributes, nearest.attributes - set);
    let mut faults = Vec::new();
    if !extra.is_empty() {
        faults.push(format!("{extra} conflicts with {}", set & nearest.attributes));
    }
    if !missing.is_empty() {
        faults.push(format!("{missing} is missing"));
    }
    let (faults, shorthand) = (faults.join(", and "), nearest.shorthand);
    error!(Argument, "the attributes {set} on {var} have no meaning in {place}: {faults}; the nearest is {shorthand}")
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
