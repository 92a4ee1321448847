//! References that are kept in a place, so that what they point at is known only at run time.
//!
//! The intermediate form has no pointers. Such a reference is a few numbers: for each number that it reaches, the code
//! of the array or variable that is its *home*, and an index. An access through one names [`INDIRECT`] as its array,
//! until [`Lowerer::finish`] has found the homes that it can have and written an access for each.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use gangway_portable::{Action, Kernel, Op, Statement, Type, Value, each_statement};

use super::{Flow, Lowerer, Val};
use crate::refuse;

const INDIRECT: usize = usize::MAX;
/// The home of a reference in a variant that its enum is not.
const NOWHERE: Value = Value::Constant(Type::U32, 0);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    Array(usize),
    Variable(usize),
}

impl Owner {
    pub fn code(self) -> Value {
        let code = match self {
            Self::Array(array) => 2 * array + 2,
            Self::Variable(variable) => 2 * variable + 3,
        };
        Value::Constant(Type::U32, code as u64)
    }

    pub fn of(code: Value) -> Option<Self> {
        let Value::Constant(Type::U32, code @ 2..) = code else { return None };
        let number = code as usize / 2 - 1;
        Some(if code % 2 == 0 { Self::Array(number) } else { Self::Variable(number) })
    }
}

impl Val {
    pub(super) fn null(ty: Type, lengths: &[u64]) -> Self {
        Self::cell(ty, NOWHERE, lengths)
    }

    /// A reference to nothing, for a type whose zero this is. A shared one holds single numbers by value.
    pub(super) fn null_reference(&self, is_shared: bool) -> Self {
        let form = self.addressed(is_shared, &[]);
        let parts = form.parts().into_iter().map(Self::Number).collect();
        Self::Pointer(Rc::new(form), Box::new(Self::Record(parts)))
    }

    fn addressed(&self, is_shared: bool, lengths: &[u64]) -> Self {
        match self {
            Self::Number(_) if is_shared && lengths.is_empty() => self.clone(),
            Self::Number(value) => Self::null(value.ty(), lengths),
            Self::Cell { ty, .. } => Self::null(*ty, lengths),
            Self::Record(fields) => Self::Record(fields.iter().map(|it| it.addressed(is_shared, lengths)).collect()),
            Self::Sequence(first, length, _) => {
                let lengths = [lengths, &[length.constant().unwrap_or(0)]].concat();
                Self::Sequence(Box::new(first.addressed(is_shared, &lengths)), *length, false)
            }
            Self::Pointer(form, parts) => Self::Pointer(form.clone(), Box::new(parts.addressed(is_shared, lengths))),
            other => other.clone(),
        }
    }

    /// Visits what can differ between two references of this form. A slice's has the length 0.
    fn each_part(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        self.each(&mut |part| match part {
            Self::Number(value) | Self::Sequence(_, value @ Value::Constant(_, 0), _) => visit(value),
            Self::Cell { home, index, .. } => [home, index].into_iter().for_each(&mut *visit),
            _ => {}
        });
    }

    fn parts(&self) -> Vec<Value> {
        let mut parts = Vec::new();
        self.clone().each_part(&mut |part| parts.push(*part));
        parts
    }

    /// Whether each of its numbers is in an array, as far from the next as in `form`. Those of `[x; n]` are not.
    fn lies_like(&self, form: &Self) -> bool {
        match (self, form) {
            (Self::Cell { strides, .. }, Self::Cell { strides: usual, .. }) => strides == usual,
            (Self::Record(fields), Self::Record(forms)) => {
                fields.iter().zip(forms).all(|(it, form)| it.lies_like(form))
            }
            (Self::Sequence(inner, ..), Self::Sequence(form, ..))
            | (Self::Pointer(_, inner), Self::Pointer(_, form)) => inner.lies_like(form),
            _ => false,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn read_pointer(&mut self, form: &Val, parts: &Val) -> Flow<Val> {
        let (mut values, mut target) = (Vec::new(), form.clone());
        self.read(parts, false)?.each(&mut |part| {
            if let Val::Number(value) = part {
                values.push(*value);
            }
        });
        let mut values = values.into_iter();
        target.each_part(&mut |part| *part = values.next().unwrap_or(*part));
        Ok(target.borrowed())
    }

    pub(super) fn write_pointer(&mut self, form: &Val, parts: &Val, reference: &Val) -> Flow<()> {
        let (target, mut values) = (self.target(reference)?, Vec::new());
        self.point_at(form, &target, &mut values)?;
        self.write(parts, &Val::Record(values.into_iter().map(Val::Number).collect()))
    }

    /// Adds the parts of a reference to `target`, in the order of `each_part`.
    fn point_at(&mut self, form: &Val, target: &Val, parts: &mut Vec<Value>) -> Flow<()> {
        match (form, target) {
            (Val::Number(_), _) => parts.push(self.number(target)?),
            (Val::Cell { .. }, Val::Cell { home, index, .. }) => parts.extend([home, index]),
            (Val::Cell { .. }, Val::Variable(it)) => parts.extend([Owner::Variable(*it).code(), Value::index(0)]),
            (Val::Record(forms), Val::Record(fields)) if forms.len() == fields.len() => {
                forms.iter().zip(fields).try_for_each(|(form, field)| self.point_at(form, field, parts))?;
            }
            (Val::Sequence(..), Val::Sequence(_, Value::Constant(_, 0), _)) => parts.extend(form.parts()),
            (Val::Sequence(usual, fixed, _), Val::Sequence(first, length, _)) if first.lies_like(usual) => {
                parts.extend((*fixed == Value::index(0)).then_some(length));
                self.point_at(usual, first, parts)?;
            }
            (Val::Sequence(usual, ..), Val::Sequence(_, Value::Constant(..), _)) => {
                let copy = self.allocate_like(target, "repeated", &[])?;
                if !self.sequence(&copy)?.0.lies_like(usual) {
                    return self.unclear();
                }
                self.write(&copy, target).and_then(|()| self.point_at(form, &copy, parts))?;
            }
            (Val::Sequence(..), Val::Sequence(..)) => {
                refuse!(self.span, "a part of a repeated array cannot be chosen; declare the array with `let mut`")
            }
            (Val::Pointer(_, forms), Val::Pointer(_, places)) => self.point_at(forms, places, parts)?,
            (Val::Pointer(inner, _), Val::Reference(target)) => self.point_at(inner, target, parts)?,
            _ => return self.unclear(),
        }
        Ok(())
    }

    /// Appends what `action` makes of the array that is `home`. The first operand is the index.
    pub(super) fn access(
        &mut self,
        home: Value,
        action: impl Fn(usize) -> Action,
        result: Option<Type>,
        operands: &[Value],
    ) -> Value {
        match (Owner::of(home), result) {
            (Some(Owner::Array(array)), Some(ty)) => return self.builder.produce(action(array), ty, operands),
            (Some(Owner::Array(array)), None) => self.builder.perform(action(array), operands),
            _ => {
                let result = result.map(|ty| self.builder.temporary(ty));
                self.builder.nest(action(INDIRECT), result, &[operands, &[home]].concat(), Vec::new());
                return result.unwrap_or(NOWHERE);
            }
        }
        NOWHERE
    }

    pub fn finish(mut self) -> Kernel {
        let body = self.builder.close();
        let homes = Homes::find(&body);
        self.builder.open();
        self.resolve(body, &homes);
        self.builder.finish()
    }

    fn resolve(&mut self, block: Vec<Statement>, homes: &Homes) {
        for mut statement in block {
            if statement.action.array() == Some(INDIRECT) {
                self.dispatch(&statement, &homes.of_access(&statement));
                continue;
            }
            for inner in &mut statement.blocks {
                self.builder.open();
                self.resolve(std::mem::take(inner), homes);
                *inner = self.builder.close();
            }
            self.builder.push(statement);
        }
    }

    fn dispatch(&mut self, statement: &Statement, owners: &BTreeSet<Owner>) {
        if let (1, Some(&only)) = (owners.len(), owners.first()) {
            return self.builder.push(direct(statement, only, statement.result));
        }
        let home = statement.operands[statement.operands.len() - 1];
        let found = statement.result.map(|result| (result.ty(), self.add_variable("chosen", result.ty())));
        if let Some((ty, variable)) = found {
            self.builder.perform(Action::Set(variable), &[Value::Constant(ty, 0)]);
        }
        for &owner in owners {
            let is_here = self.builder.compute(Op::Eq, &[home, owner.code()]);
            let result = found.map(|(ty, _)| self.builder.temporary(ty));
            self.builder.open();
            self.builder.push(direct(statement, owner, result));
            if let Some(((_, variable), result)) = found.zip(result) {
                self.builder.perform(Action::Set(variable), &[result]);
            }
            let then = self.builder.close();
            self.builder.nest(Action::If, None, &[is_here], vec![then, Vec::new()]);
        }
        if let Some((_, variable)) = found {
            self.builder.nest(Action::Get(variable), statement.result, &[], Vec::new());
        }
    }
}

/// An indirect access, as one to `owner`.
fn direct(statement: &Statement, owner: Owner, result: Option<Value>) -> Statement {
    let operands = &statement.operands[..statement.operands.len() - 1];
    let (action, operands) = match (statement.action, owner) {
        (Action::Load(_), Owner::Variable(variable)) => (Action::Get(variable), &operands[1..]),
        (_, Owner::Variable(variable)) => (Action::Set(variable), &operands[1..]),
        (Action::Load(_), Owner::Array(array)) => (Action::Load(array), operands),
        (Action::Store(_), Owner::Array(array)) => (Action::Store(array), operands),
        (Action::Atomic(_, op), Owner::Array(array)) => (Action::Atomic(array, op), operands),
        (_, Owner::Array(array)) => (Action::Combine(array), operands),
    };
    Statement { result, action, operands: operands.to_vec(), blocks: Vec::new() }
}

/// The homes whose codes each temporary, variable and array may hold, at any time.
///
/// An ordinary `u32` constant passes for a code too, but Rust's types keep it from reaching an access.
#[derive(Default)]
struct Homes {
    values: HashMap<Value, BTreeSet<Owner>>,
    stored: HashMap<Owner, BTreeSet<Owner>>,
}

impl Homes {
    fn find(body: &[Statement]) -> Self {
        let (mut homes, mut is_open) = (Self::default(), false);
        each_statement(body, &mut |statement| is_open |= statement.action.array() == Some(INDIRECT));
        while std::mem::take(&mut is_open) {
            each_statement(body, &mut |statement| is_open |= homes.learn(statement));
        }
        homes
    }

    fn of(&self, value: Value) -> BTreeSet<Owner> {
        self.values.get(&value).cloned().unwrap_or_else(|| Owner::of(value).into_iter().collect())
    }

    fn of_access(&self, Statement { action, operands, .. }: &Statement) -> BTreeSet<Owner> {
        match *action {
            Action::Get(variable) | Action::Set(variable) => [Owner::Variable(variable)].into(),
            _ if action.array() == Some(INDIRECT) => self.of(operands[operands.len() - 1]),
            _ => action.array().map(Owner::Array).into_iter().collect(),
        }
    }

    /// Whether the statement shows something new.
    fn learn(&mut self, statement: &Statement) -> bool {
        let grow = |known: &mut BTreeSet<Owner>, more: &BTreeSet<Owner>| {
            let before = known.len();
            known.extend(more);
            known.len() > before
        };
        let (owners, mut has_grown) = (self.of_access(statement), false);
        for owner in owners {
            has_grown |= match (statement.action, statement.result, &statement.operands[..]) {
                (Action::Get(_) | Action::Load(_), Some(result), _) => {
                    self.stored.get(&owner).is_some_and(|held| grow(self.values.entry(result).or_default(), held))
                }
                (Action::Set(_), _, &[value]) | (Action::Store(_), _, &[_, value, ..]) => {
                    let more = self.of(value);
                    !more.is_empty() && grow(self.stored.entry(owner).or_default(), &more)
                }
                _ => false,
            };
        }
        has_grown
    }
}
