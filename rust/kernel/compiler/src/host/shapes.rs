//! Finds what all lanes share, what rises evenly from lane to lane, and where the lanes part ways.
//!
//! A *region* is a block with a mask of its own: a branch on a varying condition, or a block or loop that some lanes
//! leave before others. Code only ever runs with at least one lane on, so what the lanes share needs no mask.

use std::collections::{HashMap, HashSet};

use gangway_portable::{Action, Home, Input, Kernel, Op, Statement, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Uniform,
    /// `first + lane * step`, with the step if that is known. Unless it is `certain`, a test at run time says so.
    Ramp {
        step: Option<i64>,
        certain: bool,
    },
    Varying,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    Variable(usize),
    Array(usize),
}

/// A block around a statement.
#[derive(Clone, Copy)]
struct Around {
    block: *const [Statement],
    label: Option<usize>,
    repeats: bool,
    is_region: bool,
}

#[derive(Default)]
pub struct Shapes {
    values: HashMap<Value, Shape>,
    varying: HashSet<Storage>,
    /// The labels of the blocks and loops that are regions.
    pub regions: HashSet<usize>,
    /// The `Break`s that only some lanes take, and the writes that must spare the lanes that are off.
    pub masked: HashSet<*const Statement>,
    /// For each storage: the blocks around all its uses, and the position of its last read.
    extents: HashMap<Storage, (Vec<*const [Statement]>, usize)>,
    /// The position after each block.
    ends: HashMap<*const [Statement], usize>,
    has_lanes: bool,
}

fn storage(kernel: &Kernel, action: Action) -> Option<Storage> {
    match action {
        Action::Get(variable) | Action::Set(variable) => Some(Storage::Variable(variable)),
        _ => action.array().filter(|&array| matches!(kernel.arrays[array].home, Home::Local(_))).map(Storage::Array),
    }
}

impl Shapes {
    pub fn find(kernel: &Kernel, has_lanes: bool) -> Self {
        let mut shapes = Self { has_lanes, ..Self::default() };
        // Empty blocks share an address, but have no statements that would ask.
        shapes.measure(kernel, &kernel.body, &mut Vec::new(), &mut 0);
        while has_lanes && {
            let before = shapes.varying.len() + shapes.regions.len();
            let root = Around { block: &kernel.body[..], label: None, repeats: false, is_region: false };
            shapes.block(kernel, &kernel.body, &mut vec![root]);
            shapes.varying.len() + shapes.regions.len() > before
        } {}
        shapes
    }

    pub fn of(&self, value: Value) -> Shape {
        match value {
            Value::Input(_, Input::Position(0) | Input::Linear) if self.has_lanes => {
                Shape::Ramp { step: Some(1), certain: true }
            }
            _ => self.values.get(&value).copied().unwrap_or(Shape::Uniform),
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.of(value) == Shape::Uniform
    }

    pub fn varies(&self, storage: Storage) -> bool {
        self.varying.contains(&storage)
    }

    fn measure(
        &mut self,
        kernel: &Kernel,
        block: &[Statement],
        around: &mut Vec<*const [Statement]>,
        position: &mut usize,
    ) {
        around.push(block);
        for statement in block {
            *position += 1;
            if let Some(storage) = storage(kernel, statement.action) {
                let (common, last_read) = self.extents.entry(storage).or_insert((around.clone(), 0));
                common.truncate(common.iter().zip(&*around).take_while(|(a, b)| std::ptr::eq(**a, **b)).count());
                *last_read = if statement.result.is_some() { *position } else { *last_read };
            }
            statement.blocks.iter().for_each(|inner| self.measure(kernel, inner, around, position));
        }
        self.ends.insert(block, *position);
        around.pop();
    }

    /// Whether a lane that is off here could still read the storage: after a region, or in a later round of a loop.
    fn must_spare(&self, storage: Storage, around: &[Around]) -> bool {
        let ((common, last_read), mut repeats) = (&self.extents[&storage], false);
        around[common.len()..].iter().any(|block| {
            let matters = block.is_region && (repeats || *last_read > self.ends[&block.block]);
            repeats |= block.repeats;
            matters
        })
    }

    fn block(&mut self, kernel: &Kernel, block: &[Statement], around: &mut Vec<Around>) {
        for statement in block {
            let Statement { result, action, operands, blocks } = statement;
            let (is_uniform, storage) = (operands.iter().all(|&it| self.is_uniform(it)), storage(kernel, *action));
            match (*action, storage) {
                (Action::Set(_) | Action::Store(_), Some(storage)) => {
                    let spares = self.must_spare(storage, around);
                    self.masked.extend(spares.then_some(std::ptr::from_ref(statement)));
                    self.varying.extend((spares || !is_uniform).then_some(storage));
                }
                (Action::Break(label), _)
                    if around.iter().rev().take_while(|it| it.label != Some(label)).any(|it| it.is_region) =>
                {
                    self.masked.insert(statement);
                    self.regions.insert(label);
                }
                (Action::For(label), _) if !is_uniform => _ = self.regions.insert(label),
                _ => {}
            }
            let shape = match *action {
                Action::For(_) => Shape::Uniform,
                Action::Compute(op) if !is_uniform => {
                    result.and_then(|it| self.ramp(op, it, operands)).unwrap_or(Shape::Varying)
                }
                Action::Atomic(..) => Shape::Varying,
                _ if is_uniform && !storage.is_some_and(|storage| self.varies(storage)) => Shape::Uniform,
                _ => Shape::Varying,
            };
            self.values.extend(result.map(|result| (result, shape)));
            for inner in blocks {
                let is_region = action.label().map_or(!is_uniform, |label| self.regions.contains(&label));
                around.push(Around { block: &inner[..], label: action.label(), repeats: action.repeats(), is_region });
                self.block(kernel, inner, around);
                around.pop();
            }
        }
    }

    /// The operations that `Ramp` in `gangway-kernel` has.
    fn ramp(&self, op: Op, result: Value, operands: &[Value]) -> Option<Shape> {
        let line = |value: Value| match self.of(value) {
            _ if !value.ty().is_integer() || value.ty().bytes() < 4 => None,
            Shape::Uniform => Some((Some(0), true)),
            Shape::Ramp { step, certain } => Some((step, certain)),
            Shape::Varying => None,
        };
        let (last, ty) = (operands[operands.len() - 1], result.ty());
        let ((a, first), (b, second)) = (line(operands[usize::from(op == Op::Select)])?, line(last)?);
        let (certain, has_uniform) = (first && second, operands.iter().any(|&it| self.is_uniform(it)));
        let factor = last.constant().map(|bits| ty.number(bits) as i64);
        let (step, certain) = match op {
            _ if !ty.is_integer() || ty.bytes() < 4 => return None,
            Op::Add => (a.zip(b).map(|(a, b)| a.wrapping_add(b)), certain),
            Op::Sub => (a.zip(b).map(|(a, b)| a.wrapping_sub(b)), certain),
            Op::Mul if has_uniform => (a.zip(factor).map(|(a, factor)| a.wrapping_mul(factor)), certain),
            Op::Cast => (a, certain && ty.bytes() <= last.ty().bytes()),
            Op::Min | Op::Max if has_uniform => (if self.is_uniform(last) { a } else { b }, false),
            Op::Rem if self.is_uniform(last) && a == Some(1) => (a, false),
            Op::Div if self.is_uniform(last) && a == Some(1) => (Some(0), false),
            Op::Select => (if a == b { a } else { None }, false),
            _ => return None,
        };
        Some(Shape::Ramp { step, certain })
    }
}
