//! Appends statements to a kernel. It folds constants, and does not repeat what is known at that point.

use std::collections::HashMap;

use crate::{Action, Kernel, Op, Statement, Type, Value};

type Key = (Action, Option<Type>, Vec<Value>);

pub struct Builder {
    pub kernel: Kernel,
    /// The unfinished blocks, outermost first, each with what is known only inside it.
    open: Vec<(Vec<Statement>, Vec<Key>)>,
    known: HashMap<Key, Option<Value>>,
    definitions: HashMap<Value, (Op, Vec<Value>)>,
    /// Numbers both temporaries and labels.
    next: usize,
    size: usize,
}

impl Builder {
    /// `kernel` has no body yet.
    pub fn new(kernel: Kernel) -> Self {
        let (known, definitions) = Default::default();
        Self { kernel, open: vec![Default::default()], known, definitions, next: 0, size: 0 }
    }

    pub fn finish(mut self) -> Kernel {
        self.kernel.body = self.close();
        self.kernel
    }

    /// How many statements it has been given.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many blocks are open.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn label(&mut self) -> usize {
        self.next += 1;
        self.next
    }

    pub fn temporary(&mut self, ty: Type) -> Value {
        Value::Temporary(ty, self.label())
    }

    /// The first name that a temporary gets is kept.
    pub fn name(&mut self, value: Value, name: &str) {
        if let Value::Temporary(_, number) = value {
            self.kernel.names.entry(number).or_insert_with(|| name.to_owned());
        }
    }

    pub fn open(&mut self) {
        self.open.push(Default::default());
    }

    pub fn close(&mut self) -> Vec<Statement> {
        let (block, learnt) = self.open.pop().unwrap_or_default();
        learnt.iter().for_each(|key| _ = self.known.remove(key));
        block
    }

    pub fn push(&mut self, statement: Statement) {
        self.size += 1;
        self.open.last_mut().expect("a block is open").0.push(statement);
    }

    /// Appends a statement that has blocks.
    pub fn nest(&mut self, action: Action, result: Option<Value>, operands: &[Value], blocks: Vec<Vec<Statement>>) {
        self.push(Statement { result, action, operands: operands.to_vec(), blocks });
    }

    /// Appends a statement that has no result.
    pub fn perform(&mut self, action: Action, operands: &[Value]) {
        let holds = match (action, operands) {
            (Action::Check(_), [Value::TRUE]) => true,
            (Action::Bounds(_), [Value::Constant(_, index), Value::Constant(_, length)]) => index < length,
            (Action::Check(_) | Action::Bounds(_), _) => {
                let key = (Action::Check(0), None, operands.to_vec());
                let is_known = self.known.contains_key(&key);
                if !is_known {
                    self.learn(key, None);
                }
                is_known
            }
            _ => false,
        };
        if !holds {
            self.nest(action, None, operands, Vec::new());
        }
    }

    /// Says that `index < length` for the rest of the open block.
    pub fn assume_below(&mut self, index: Value, length: Value) {
        self.learn((Action::Check(0), None, vec![index, length]), None);
    }

    fn learn(&mut self, key: Key, value: Option<Value>) {
        self.known.insert(key.clone(), value);
        self.open.last_mut().expect("a block is open").1.push(key);
    }

    /// Appends a statement that has a result.
    pub fn produce(&mut self, action: Action, ty: Type, operands: &[Value]) -> Value {
        let is_pure = match action {
            Action::Compute(op) => match self.simpler(op, ty, operands) {
                Some(value) => return value,
                None => true,
            },
            Action::Load(array) => {
                if let (crate::Home::Table(table), Some(index)) =
                    (&self.kernel.arrays[array].home, operands[0].constant())
                    && let Some(&bits) = table.get(index as usize)
                {
                    return Value::Constant(ty, bits);
                }
                self.kernel.is_read_only(array)
            }
            _ => false,
        };
        let key = (action, Some(ty), operands.to_vec());
        if let Some(&Some(value)) = self.known.get(&key) {
            return value;
        }
        let result = self.temporary(ty);
        self.nest(action, Some(result), operands, Vec::new());
        if let Action::Compute(op) = action {
            self.definitions.insert(result, (op, operands.to_vec()));
        }
        if is_pure {
            self.learn(key, Some(result));
        }
        result
    }

    /// An operation whose operands tell the type of its result.
    pub fn compute(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = if matches!(op, Op::Eq | Op::Lt | Op::Le) { Type::Bool } else { operands[operands.len() - 1].ty() };
        self.produce(Action::Compute(op), ty, operands)
    }

    pub fn cast(&mut self, value: Value, ty: Type) -> Value {
        self.produce(Action::Compute(Op::Cast), ty, &[value])
    }

    fn operands_of<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        self.definitions.get(&value).filter(|(found, _)| *found == op)?.1[..].try_into().ok()
    }

    /// The same result in a simpler way. Floating-point operations are only ever folded, since `x + 0.0` is not `x`.
    fn simpler(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        use Op::*;
        if let Some(bits) = op.evaluate(ty, operands) {
            return Some(Value::Constant(ty, bits));
        }
        let of = operands[operands.len() - 1].ty();
        let is = |value: Value, number: i128| value == Value::integer(of, number);
        Some(match (op, operands) {
            (Select, &[Value::TRUE, a, _] | &[Value::FALSE, _, a]) => a,
            (Select, &[_, a, b]) if a == b => a,
            (Select, &[condition, a, Value::FALSE]) => self.compute(And, &[condition, a]),
            (Select, &[condition, Value::TRUE, b]) => self.compute(Or, &[condition, b]),
            (Cast | Bits, &[a]) if of == ty => a,
            _ if of.is_float() => return None,
            (Cast, &[a]) => {
                // The bits that the first cast changed are cut off.
                let [first] = self.operands_of(Cast, a)?;
                (ty.is_integer() && !first.ty().is_float() && ty.bits() <= of.bits()).then(|| self.cast(first, ty))?
            }
            (Not, &[a]) => self.operands_of::<1>(Not, a)?[0],
            (Add | Mul | And | Or | Xor | Min | Max, &[a @ Value::Constant(..), b]) => self.compute(op, &[b, a]),
            (Add | Sub | Or | Xor | Shl | Shr, &[a, b]) if is(b, 0) => a,
            (Max, &[a, b]) if is(b, 0) && !of.is_signed() => a,
            (Mul | Div, &[a, b]) if is(b, 1) => a,
            (Mul | And, &[_, b]) if is(b, 0) => b,
            (And, &[a, b]) if is(b, -1) => a,
            (Or, &[_, b]) if is(b, -1) => b,
            (Min | Max | And | Or, &[a, b]) if a == b => a,
            (Sub, &[a, b]) if a == b => Value::Constant(ty, 0),
            (Le | Eq, &[a, b]) if a == b => Value::TRUE,
            (Le, &[a, _]) if is(a, 0) && !of.is_signed() => Value::TRUE,
            // These two show that the rows `i * n..(i + 1) * n` all have the same length.
            (Sub, &[sum, a]) => match self.operands_of(Add, sum)? {
                [first, b] | [b, first] if first == a => b,
                _ => return None,
            },
            (Mul, &[a, b]) => {
                let successor = |sum| self.operands_of(Add, sum).filter(|&[_, one]| is(one, 1)).map(|[i, _]| i);
                let factors = successor(a).map(|i| ([i, b], b)).or_else(|| successor(b).map(|i| ([a, i], a)));
                let (factors, n) = factors.filter(|(factors, _)| self.is_known(Mul, ty, factors))?;
                let product = self.compute(Mul, &factors);
                self.compute(Add, &[product, n])
            }
            _ => return None,
        })
    }

    fn is_known(&self, op: Op, ty: Type, operands: &[Value]) -> bool {
        self.known.contains_key(&(Action::Compute(op), Some(ty), operands.to_vec()))
    }
}
