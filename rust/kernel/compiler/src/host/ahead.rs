//! Writes the checks that are made ahead, so that the vectors of a span, or the rounds of a loop, need none.

use std::fmt::Write;
use std::{mem, ptr};

use gangway_portable::{Statement, each_statement};

use super::steady::Steady;
use super::{Writer, cost, put};

impl Writer<'_> {
    /// Where it pays: the test of `count` indices from `x` on, and a second body for the vectors that pass it.
    pub(super) fn without_steady_checks(&mut self) -> Option<(String, String)> {
        let steady = Steady::find(self.kernel, &self.shapes, &self.kernel.body, None);
        let checks = steady.checks(&self.shapes);
        if !cost::repays_second_body(self.kernel, &self.shapes, checks.len()) {
            return None;
        }
        steady.computations.iter().for_each(|statement| self.statement(statement));
        for check in &checks {
            put!(self, "{} &&", self.passes(check, &self.ramp(check.operands[0]), "0"));
        }
        let test = mem::take(&mut self.text).replace("S::LANES", "count") + "true";
        self.trusted = checks.into_iter().map(ptr::from_ref).collect();
        self.block(&self.kernel.body);
        Some((test, mem::take(&mut self.text)))
    }

    /// For an innermost `For` whose count all lanes share.
    pub(super) fn before_loop(&mut self, Statement { result, operands, blocks, .. }: &Statement) {
        let mut is_innermost = true;
        each_statement(&blocks[0], &mut |inner| is_innermost &= !inner.action.repeats());
        let Some(counter) = result.filter(|_| is_innermost) else { return };
        let steady = Steady::find(self.kernel, &self.shapes, &blocks[0], Some(counter));
        let (slides, count) = (steady.slides(&self.shapes, counter), self.scalar(operands[0]));
        if !slides.is_empty() {
            steady.computations.iter().for_each(|statement| self.statement(statement));
        }
        for (number, (access, terms)) in slides.into_iter().enumerate() {
            let first = terms.iter().map(|&term| self.ramp(term)).reduce(|sum, term| format!("{sum}.plus({term})"));
            let first = first.expect("the counter alone is no ramp");
            match (access.action.array(), access.result) {
                (Some(array), Some(loaded)) if self.loops > 0 && self.is_strided(access) => {
                    let (name, ty) = (self.scalar(loaded), loaded.ty());
                    let _ = writeln!(self.setup, "let mut {name}_strip = l::Strip::<S, {ty}>::new();");
                    put!(self, "let {name}_all = {name}_strip.load(s, {first}, {count}, &a{array}[..]);");
                    self.strips.insert(access, self.scalar(counter));
                }
                _ => {
                    put!(
                        self,
                        "let passed{number} = {};",
                        self.passes(access, &first, &format!("{count}.wrapping_sub(1)"))
                    );
                    self.passed.insert(access, format!("passed{number}"));
                }
            }
        }
    }

    /// Whether the ramp `index` passes an access's check, and still does with up to `more` added.
    fn passes(&self, access: &Statement, index: &str, more: &str) -> String {
        match access.action.array() {
            Some(array) => {
                let length = format!("(c{array} as u64).saturating_sub({more}) as usize");
                format!("{index}.window({}, {length}, S::LANES).is_some()", self.start(array))
            }
            None => format!("{index}.is_below({}.saturating_sub({more}), S::LANES)", self.scalar(access.operands[1])),
        }
    }
}
