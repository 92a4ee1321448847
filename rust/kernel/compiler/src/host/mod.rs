//! Writes the Rust that runs a kernel on the host: one index to each lane, or one at a time where that is quicker.
//!
//! A value that all lanes share is a plain number `vN`, a ramp is `rN`, and lanes are `vN` too. A ramp's lanes are
//! computed only where they are needed, which is mostly on the slow paths. The mask of the region at depth N is `mN`.

mod ahead;
mod cost;
mod operations;
mod shapes;
mod steady;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use cost::Width;
use gangway_portable::{Action, Atomic, Home, Input, Kernel, Kind, Op, Statement, Type, Value, each_statement};
use operations::{constant, size, splat};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use shapes::{Shape, Shapes, Storage};

use crate::Strategy;

struct Writer<'a> {
    kernel: &'a Kernel,
    shapes: Shapes,
    has_lanes: bool,
    definitions: HashMap<Value, &'a Statement>,
    /// The regions around the statement, each with its label in the form, if it has one. The first is the whole body.
    regions: Vec<Option<usize>>,
    /// The ramps whose lanes are in scope.
    spread: Vec<Value>,
    loops: usize,
    /// The checks that have been made for the whole span.
    trusted: HashSet<*const Statement>,
    /// For a check that was tried before its loop: the condition under which it passed.
    passed: HashMap<*const Statement, String>,
    /// For a load whose vectors were fetched before its loop: the loop's counter.
    strips: HashMap<*const Statement, String>,
    setup: String,
    text: String,
}

macro_rules! put {
    ($writer:expr, $($format:tt)+) => {{
        let line = format!($($format)+);
        let _ = writeln!($writer.text, "{line}");
    }};
}
use put;

/// `places` has the span of each site, and `arguments` the expression for each parameter.
pub fn emit(
    kernel: &Kernel,
    places: &[Span],
    arguments: &[TokenStream],
    strategy: Strategy,
) -> syn::Result<TokenStream> {
    let (width, is_large) = cost::width(kernel, strategy);
    let mut failures = Vec::new();
    let mut sites = BTreeSet::new();
    each_statement(&kernel.body, &mut |statement| match statement.action {
        Action::Check(site) => _ = sites.insert((site, false)),
        Action::Bounds(site) => _ = sites.insert((site, true)),
        _ => {}
    });
    for (site, is_bounds) in sites {
        let (text, code) =
            (kernel.sites[site].message.replace('{', "{{").replace('}', "}}"), 2 * site + usize::from(is_bounds));
        let (text, numbers) = if is_bounds {
            (text + ": the len is {} but the index is {}", quote!(, length, index))
        } else {
            (text, quote!())
        };
        let panic = quote_spanned!(places[site]=> ::core::panic!(#text #numbers));
        failures.push(quote!(#code => #panic,));
    }
    let function = |has_lanes| Writer::new(kernel, has_lanes).function().parse::<TokenStream>();
    let mut call = quote!();
    if width == Width::One || is_large {
        let (function, always) = (function(false)?, width == Width::One);
        call = quote!(#function if const { #always || !l::IS_OPTIMIZED } { return singly(__part, #(#arguments),*); });
    }
    if width != Width::One {
        let (function, is_doubled) = (function(true)?, width == Width::Doubled);
        call.extend(
            quote!(#function ::gangway_kernel::__with_lanes!(__LEVEL, __part, #is_doubled, lanes(#(#arguments),*));),
        );
    }
    Ok(quote! {
        #[allow(warnings, unconditional_panic, clippy::all, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]
        {
            use ::gangway_kernel::__private::lanes as l;

            #[cold]
            #[inline(never)]
            fn fail(code: usize, index: u64, length: u64) -> ! {
                match code { #(#failures)* _ => ::core::unreachable!() }
            }

            #call
        }
    })
}

impl<'a> Writer<'a> {
    fn new(kernel: &'a Kernel, has_lanes: bool) -> Self {
        let mut definitions = HashMap::new();
        each_statement(&kernel.body, &mut |statement| {
            definitions.extend(statement.result.map(|result| (result, statement)))
        });
        let (shapes, (spread, trusted, passed, strips, setup, text)) =
            (Shapes::find(kernel, has_lanes), Default::default());
        Self {
            kernel,
            shapes,
            has_lanes,
            definitions,
            regions: vec![None],
            spread,
            loops: 0,
            trusted,
            passed,
            strips,
            setup,
            text,
        }
    }

    fn function(mut self) -> String {
        let kernel = self.kernel;
        self.block(&kernel.body);
        let (text, quick) = (std::mem::take(&mut self.text), self.without_steady_checks());
        let (mut parameters, mut locals) = (String::new(), String::new());
        for (at, parameter) in kernel.parameters.iter().enumerate() {
            let ty = parameter.ty;
            let _ = match parameter.kind {
                Kind::Value => write!(parameters, ", p{at}: {ty}"),
                Kind::Block | Kind::Read => write!(parameters, ", p{at}: &[{ty}]"),
                Kind::Share => write!(parameters, ", p{at}: &mut [{ty}]"),
                Kind::Scatter => write!(parameters, ", p{at}: &[l::Atomic{}]", ty.word().to_uppercase()),
                Kind::Accumulator => write!(parameters, ", p{at}: &mut ::gangway_kernel::Accumulator<{ty}>"),
                Kind::Accumulators => write!(parameters, ", p{at}: &mut ::gangway_kernel::Accumulators<{ty}>"),
            };
        }
        let (mut variables, mut arrays) = (BTreeSet::new(), BTreeSet::new());
        each_statement(&kernel.body, &mut |statement| match statement.action {
            Action::Get(variable) | Action::Set(variable) => _ = variables.insert(variable),
            action => arrays.extend(action.array()),
        });
        let zero =
            |ty, storage| if self.shapes.varies(storage) { splat(ty, &constant(ty, 0)) } else { constant(ty, 0) };
        for at in variables {
            let _ = writeln!(locals, "let mut x{at} = {};", zero(kernel.variables[at].ty, Storage::Variable(at)));
        }
        for at in arrays {
            let (ty, setup) = (kernel.arrays[at].ty, &mut self.setup);
            let _ = match &kernel.arrays[at].home {
                Home::Local(length) => writeln!(setup, "let mut a{at} = [{}; {length}];", zero(ty, Storage::Array(at))),
                Home::Table(table) => {
                    let numbers: Vec<_> = table.iter().map(|&bits| constant(ty, bits)).collect();
                    writeln!(setup, "let a{at}: &[{ty}] = &const {{ [{}] }};", numbers.join(", "))
                }
                // A share holds the elements of this part alone.
                Home::Parameter(position) if kernel.kind_of(at) == Some(Kind::Share) => {
                    writeln!(setup, "let (b{at}, a{at}) = (l::share_start(&part, p{position}), p{position});")
                }
                Home::Parameter(position) => writeln!(setup, "let a{at} = p{position};"),
            };
            if matches!(kernel.kind_of(at), Some(Kind::Block | Kind::Read | Kind::Share)) {
                let _ = writeln!(setup, "let c{at} = a{at}.len();");
            }
        }
        let lengths = kernel.parameters.iter().enumerate().filter(|(_, parameter)| parameter.kind.has_length());
        let lengths: String =
            lengths.map(|(at, it)| format!("let n{at} = p{at}.len() as u64 / {};", it.width)).collect();
        let is_flat = !kernel
            .any(|statement| statement.operands.iter().any(|it| matches!(it, Value::Input(_, Input::Position(_)))));
        let (head, step, mask) = match self.has_lanes {
            true => ("lanes<S: l::Simd>(s: S, ", "S::LANES as u64", "let mut m0 = l::first_lanes(s, row.end - x);"),
            false => ("singly(", "1", ""),
        };
        let quick = quick.map_or(String::new(), |(test, text)| {
            format!(
                "let end = x + spans.next(row.end - x, S::LANES, &move |count: usize| {{
                let linear = row.base + x; {test} }});
                if x < end {{ while x < end {{
                let (linear, mut m0) = (row.base + x, s.mask(!0)); {locals}
                'r0: {{ {text} }} x += {step}; }} continue; }}"
            )
        });
        let setup = self.setup;
        format!(
            "#[inline(always)] fn {head}part: ::gangway_kernel::Part{parameters}) {{ unsafe {{ {lengths} {setup}
            let (size, mut spans) = (part.size(), l::Spans::default());
            for row in l::Rows::of(&part, {is_flat}) {{ let (mut x, y, z) = (row.start, row.y, row.z); while x < row.end {{
            {quick} let linear = row.base + x; {mask} {locals} 'r0: {{ {text} }} x += {step}; }} }} }} }}"
        )
    }

    /// The index of the first element that is at hand.
    fn start(&self, array: usize) -> String {
        if self.kernel.kind_of(array) == Some(Kind::Share) { format!("b{array}") } else { "0".into() }
    }

    fn mask(&self) -> String {
        format!("m{}", self.regions.len() - 1)
    }

    /// A uniform value, or the first lane of a coordinate.
    fn scalar(&self, value: Value) -> String {
        match value {
            Value::Constant(ty, bits) => constant(ty, bits),
            Value::Temporary(_, number) => format!("v{number}"),
            Value::Input(_, Input::Argument(at)) => format!("p{at}"),
            Value::Input(_, Input::Length(at)) => format!("n{at}"),
            Value::Input(_, Input::Position(axis)) => ["x", "y", "z"][axis].into(),
            Value::Input(_, Input::Size(axis)) => format!("(size[{axis}] as u64)"),
            Value::Input(_, Input::Linear) => "linear".into(),
        }
    }

    fn ramp(&self, value: Value) -> String {
        match (value, self.shapes.of(value)) {
            (Value::Temporary(_, number), Shape::Ramp { .. }) => format!("r{number}"),
            (_, shape) => {
                format!("l::Ramp::<{}>::new({}, {})", value.ty(), self.scalar(value), u8::from(shape != Shape::Uniform))
            }
        }
    }

    fn vector(&mut self, value: Value) -> String {
        match self.shapes.of(value) {
            Shape::Uniform => return splat(value.ty(), &self.scalar(value)),
            Shape::Ramp { certain: true, .. } => return format!("{}.lanes(s)", self.ramp(value)),
            Shape::Ramp { .. } if !self.spread.contains(&value) => {
                let statement = self.definitions[&value];
                let is_slow = matches!(statement.action, Action::Compute(Op::Div | Op::Rem));
                let (name, ramp, known) = (self.scalar(value), self.ramp(value), self.spread.len());
                if is_slow {
                    put!(self, "let {name} = if {ramp}.holds {{ {ramp}.lanes(s) }} else {{");
                    let lanes = self.compute(statement);
                    put!(self, "{lanes} }};");
                    self.spread.truncate(known);
                } else {
                    put!(self, "let {name} = {};", self.compute(statement));
                }
                self.spread.push(value);
            }
            _ => {}
        }
        self.scalar(value)
    }

    fn compute(&mut self, Statement { result, action, operands, .. }: &Statement) -> String {
        let (&Action::Compute(op), Some(result)) = (action, *result) else { unreachable!("it is a computation") };
        let of = operands[operands.len() - 1].ty();
        if self.shapes.is_uniform(result) {
            return operations::scalar(
                op,
                of,
                result.ty(),
                &operands.iter().map(|&it| self.scalar(it)).collect::<Vec<_>>(),
            );
        }
        let lanes: Vec<_> = operands.iter().map(|&operand| self.vector(operand)).collect();
        match (op, operands[operands.len() - 1].constant()) {
            // The compiler turns a division by a constant into multiplications, but only if it sees the constant.
            (Op::Div | Op::Rem, Some(bits)) if of.is_integer() => {
                let each = operations::scalar(op, of, of, &["a".into(), constant(of, bits)]);
                format!("l::each(s, {0}, {0}, #[inline(always)] |a: {of}, _: {of}| {each})", lanes[0])
            }
            _ => operations::vector(op, of, result.ty(), &lanes, &self.mask()),
        }
    }

    fn compute_ramp(&mut self, op: Op, ty: Type, operands: &[Value]) -> String {
        let (mut a, mut b) = (operands[usize::from(op == Op::Select)], operands[operands.len() - 1]);
        if matches!(op, Op::Mul | Op::Min | Op::Max) && self.shapes.is_uniform(a) {
            (a, b) = (b, a);
        }
        let ramp = self.ramp(a);
        match op {
            Op::Cast => format!("{ramp}.as_{ty}(S::LANES)"),
            Op::Add => format!("{ramp}.plus({})", self.ramp(b)),
            Op::Sub => format!("{ramp}.minus({})", self.ramp(b)),
            Op::Mul => format!("{ramp}.times({})", self.scalar(b)),
            Op::Select => format!("{ramp}.or({}, s, {})", self.ramp(b), self.vector(operands[0])),
            _ => format!("{ramp}.{op}_by({}, S::LANES)", self.scalar(b)),
        }
    }

    fn block(&mut self, block: &[Statement]) {
        let known = self.spread.len();
        for statement in block {
            self.statement(statement);
            if !statement.blocks.is_empty() && self.may_lose_lanes(statement) {
                put!(self, "if !s.any({}) {{ break 'r{}; }}", self.mask(), self.regions.len() - 1);
            }
        }
        self.spread.truncate(known);
    }

    /// Whether some lanes may leave the present region inside this statement.
    fn may_lose_lanes(&self, statement: &Statement) -> bool {
        let mut may = false;
        each_statement(std::slice::from_ref(statement), &mut |inner| {
            may |= matches!(inner.action, Action::Break(label) if self.regions.contains(&Some(label)) && self.is_masked(inner));
        });
        may
    }

    fn is_masked(&self, statement: &Statement) -> bool {
        self.shapes.masked.contains(&std::ptr::from_ref(statement))
    }

    /// Writes what happens where a quick test has failed.
    fn slowly(&mut self, fill: impl FnOnce(&mut Self) -> String) {
        let known = self.spread.len();
        put!(self, "{{ l::cold();");
        let last = fill(self);
        put!(self, "{last} }}");
        self.spread.truncate(known);
    }

    fn statement(&mut self, statement: &Statement) {
        let Statement { result, action, operands, .. } = statement;
        let (mask, name) = (self.mask(), result.map_or("_".into(), |result| self.scalar(result)));
        let is_uniform = operands.iter().all(|&operand| self.shapes.is_uniform(operand));
        match *action {
            Action::Compute(op) => match result.filter(|&it| matches!(self.shapes.of(it), Shape::Ramp { .. })) {
                Some(result) => {
                    put!(self, "let {} = {};", self.ramp(result), self.compute_ramp(op, result.ty(), operands))
                }
                None => put!(self, "let {name} = {};", self.compute(statement)),
            },
            Action::Get(variable) => put!(self, "let {name} = x{variable};"),
            Action::Set(variable) => self.assign(statement, Storage::Variable(variable), &format!("x{variable}")),
            Action::Load(array) | Action::Store(array) => self.access(statement, array, &name),
            Action::Combine(array) if self.has_lanes && self.kernel.kind_of(array) == Some(Kind::Accumulator) => {
                put!(self, "l::combine(s, &mut *a{array}, {mask}, {});", self.vector(operands[1]))
            }
            Action::Atomic(..) | Action::Combine(_) => self.each_lane(statement, &name),
            Action::Check(site) if is_uniform => {
                put!(self, "if !{} {{ fail({}, 0, 0) }}", self.scalar(operands[0]), 2 * site)
            }
            Action::Check(site) => {
                put!(self, "if s.any(s.without({mask}, {})) {{ fail({}, 0, 0) }}", self.vector(operands[0]), 2 * site)
            }
            Action::Bounds(_) if self.trusted.contains(&std::ptr::from_ref(statement)) => {}
            Action::Bounds(site) => {
                let (index, length, code) = (operands[0], operands[1], 2 * site + 1);
                let test = |this: &mut Self| {
                    format!(
                        "l::check_bounds(s, {}, {}, {mask}, {code}, fail);",
                        this.vector(index),
                        this.vector(length)
                    )
                };
                if is_uniform {
                    put!(self, "if {0} >= {1} {{ fail({code}, {0}, {1}) }}", self.scalar(index), self.scalar(length));
                } else if self.shapes.of(index) != Shape::Varying && self.shapes.is_uniform(length) {
                    let passed = self.passed.get(&std::ptr::from_ref(statement)).map_or("false", String::as_str);
                    put!(self, "if !{passed} && !{}.is_below({}, S::LANES)", self.ramp(index), self.scalar(length));
                    self.slowly(test);
                } else {
                    put!(self, "{}", test(self));
                }
            }
            Action::If => self.branch(statement, is_uniform),
            Action::Break(label) if self.is_masked(statement) => {
                let depth = self.regions.len() - 1;
                for outer in self.regions.iter().position(|region| *region == Some(label)).unwrap_or(depth)..depth {
                    put!(self, "m{outer} = s.without(m{outer}, {mask});");
                }
                put!(self, "break 'r{depth};");
            }
            Action::Break(label) => put!(self, "break 'l{label};"),
            Action::Block(label) | Action::Loop(label) | Action::For(label) => self.labelled(statement, label, &name),
        }
    }

    fn assign(&mut self, statement: &Statement, storage: Storage, place: &str) {
        let value = statement.operands[statement.operands.len() - 1];
        if !self.shapes.varies(storage) {
            put!(self, "{place} = {};", self.scalar(value));
        } else if self.is_masked(statement) {
            put!(self, "{place} = s.select_{}({}, {}, {place});", size(value.ty()), self.mask(), self.vector(value));
        } else {
            put!(self, "{place} = {};", self.vector(value));
        }
    }

    fn branch(&mut self, Statement { operands, blocks, .. }: &Statement, is_uniform: bool) {
        if is_uniform {
            put!(self, "if {} {{", self.scalar(operands[0]));
            self.block(&blocks[0]);
            put!(self, "}} else {{");
            self.block(&blocks[1]);
            return put!(self, "}}");
        }
        let (mask, depth, condition) = (self.mask(), self.regions.len(), self.vector(operands[0]));
        for (block, pick) in blocks.iter().zip(["and_mask", "without"]).filter(|(block, _)| !block.is_empty()) {
            put!(self, "let mut m{depth} = s.{pick}({mask}, {condition});");
            // Lanes that only leave need no test.
            let only_leaves = block.len() == 1 && matches!(block[0].action, Action::Break(_));
            put!(self, "if {only_leaves} || s.any(m{depth}) {{ 'r{depth}: {{");
            self.regions.push(None);
            self.block(block);
            self.regions.pop();
            put!(self, "}} }}");
        }
    }

    fn labelled(&mut self, statement: &Statement, label: usize, counter: &str) {
        let Statement { action, operands, blocks, .. } = statement;
        let (is_region, depth) = (self.shapes.regions.contains(&label), self.regions.len());
        let lanes = operands
            .first()
            .filter(|&&count| !self.shapes.is_uniform(count))
            .map(|&count| (count.ty(), self.vector(count)));
        put!(self, "'l{label}: {{");
        if is_region {
            put!(self, "let mut m{depth} = {}; 'r{depth}: {{", self.mask());
            self.regions.push(Some(label));
        }
        match (action, lanes) {
            (_, Some((ty, count))) => {
                put!(self, "let count = {count}; for {counter} in 0..{ty}::MAX {{");
                put!(self, "m{depth} = s.and_mask(m{depth}, s.lt_{ty}({}, count));", splat(ty, counter));
                put!(self, "if !s.any(m{depth}) {{ break 'r{depth}; }}");
            }
            (Action::For(_), _) => {
                self.before_loop(statement);
                put!(self, "for {counter} in 0..{} {{", self.scalar(operands[0]));
            }
            (Action::Loop(_), _) => put!(self, "loop {{"),
            _ => put!(self, "{{"),
        }
        self.loops += usize::from(action.repeats());
        self.block(&blocks[0]);
        self.loops -= usize::from(action.repeats());
        self.regions.truncate(depth);
        put!(self, "}} }} {}", if is_region { "}" } else { "" });
    }

    fn access(&mut self, statement: &Statement, array: usize, name: &str) {
        let (index, value, mask) = (statement.operands[0], statement.operands.get(1).copied(), self.mask());
        let (shape, ty, storage) = (self.shapes.of(index), self.kernel.arrays[array].ty, Storage::Array(array));
        let is_share = self.kernel.kind_of(array) == Some(Kind::Share);
        let start = self.start(array);
        if shape == Shape::Uniform && !(is_share && self.has_lanes && value.is_some()) {
            let at = format!("({} - {start}) as usize", self.scalar(index));
            return match value {
                Some(_) => self.assign(statement, storage, &format!("*a{array}.get_unchecked_mut({at})")),
                None => put!(self, "let {name} = *a{array}.get_unchecked({at});"),
            };
        }
        if self.shapes.varies(storage) || ty == Type::Bool {
            return self.each_lane(statement, name);
        }
        let stored = value.map(|value| format!(", {}", self.vector(value)));
        let (lead, elements, verb) = match &stored {
            Some(_) => (String::new(), format!("&mut a{array}[..]"), "scatter"),
            None => (format!("let {name} ="), format!("&a{array}[..]"), "gather"),
        };
        let stored = stored.unwrap_or_default();
        let general = |this: &mut Self, way: &str| {
            format!("l::{verb}{way}(s, {elements}, {start}, {}, {mask}{stored})", this.vector(index))
        };
        if !matches!(shape, Shape::Ramp { .. }) {
            return put!(self, "{lead} {};", general(self, ""));
        }
        let key = std::ptr::from_ref(statement);
        let through_window = if value.is_some() {
            format!("window.store(s, {elements}, {mask}{stored})")
        } else if self.loops > 1 && self.is_strided(statement) && !self.strips.contains_key(&key) {
            let _ = writeln!(self.setup, "let mut {name}_memo = l::Memo::<S, {ty}>::new();");
            format!("{name}_memo.load(s, window, {elements})")
        } else {
            format!("window.load(s, {elements})")
        };
        let ramp = self.ramp(index);
        let unchecked = format!("{{ let window = {ramp}.trusted_window({start}); {through_window} }}");
        put!(self, "{lead}");
        if self.trusted.contains(&key) {
            return put!(self, "{unchecked};");
        } else if let Some(counter) = self.strips.get(&key) {
            put!(self, "if let Some(all) = {name}_all {{ *all.get_unchecked({counter} as usize) }} else");
        } else if let Some(passed) = self.passed.get(&key) {
            put!(self, "if {passed} {unchecked} else");
        }
        put!(
            self,
            "if let Some(window) = {ramp}.window({start}, a{array}.len(), S::LANES) {{ {through_window} }} else"
        );
        self.slowly(|this| general(this, "_slowly"));
        put!(self, ";");
    }

    /// Whether it loads from read-only data, from places that do not lie side by side.
    fn is_strided(&self, Statement { action, operands, .. }: &Statement) -> bool {
        matches!(*action, Action::Load(array) if self.kernel.is_read_only(array))
            && !matches!(self.shapes.of(operands[0]), Shape::Ramp { step: Some(0 | 1), .. })
    }

    /// Does for one lane after another what has no lane-wide form.
    fn each_lane(&mut self, statement: &Statement, name: &str) {
        let Statement { result, action, operands, .. } = statement;
        let Some(array) = action.array() else { return };
        let (ty, mut values) = (self.kernel.arrays[array].ty, Vec::new());
        let get = |ty: Type, lanes: &str| format!("<{ty} as l::Lane>::get(s, &{lanes}, lane)");
        let set = |lanes: &str, value: &str| format!("<{ty} as l::Lane>::set(s, &mut {lanes}, lane, {value})");
        for (at, &operand) in operands.iter().enumerate() {
            values.push(if self.shapes.is_uniform(operand) {
                self.scalar(operand)
            } else {
                put!(self, "let o{at} = {};", self.vector(operand));
                get(operand.ty(), &format!("o{at}"))
            });
        }
        let element = format!("a{array}[{} as usize]", values[0]);
        let one = match *action {
            Action::Load(_) if self.shapes.varies(Storage::Array(array)) => get(ty, &element),
            Action::Load(_) => element,
            Action::Store(_) => set(&element, &values[1]),
            Action::Atomic(_, Atomic::Exchange) => {
                format!(
                    "match {element}.compare_exchange({}, {}, l::Relaxed, l::Relaxed) {{ Ok(old) | Err(old) => old }}",
                    values[1], values[2]
                )
            }
            Action::Atomic(_, op) => {
                format!("{element}.{op}({}l::Relaxed)", values.get(1).map_or(String::new(), |it| format!("{it}, ")))
            }
            _ if self.kernel.kind_of(array) == Some(Kind::Accumulator) => format!("a{array}.combine({})", values[1]),
            _ => format!("a{array}.combine({} as usize, {})", values[0], values[1]),
        };
        if !self.has_lanes {
            return put!(self, "let {name} = {one};");
        } else if result.is_some() {
            put!(self, "let mut {name} = {};", splat(ty, &constant(ty, 0)));
        }
        put!(
            self,
            "for lane in l::Active::of(s, {}) {{ {}; }}",
            self.mask(),
            if result.is_some() { set(name, &one) } else { one.clone() }
        );
    }
}
