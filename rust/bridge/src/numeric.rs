//! The operations of `dev.gangway.library`. A call has the Java method's arguments, with each matrix as its data and
//! its layout, and without those that are null.

use gangway_runtime::bridge::{read_now, write_now};
use gangway_runtime::library::{self, Layout, Matrix, Scalar};
use gangway_runtime::{Arg, JavaEnum, Queue, Result, Var};

use crate::call::{Packed, with_args};
use crate::handles::Handle;
use crate::operation;
use crate::values::size;

struct Arguments<'a>(std::slice::Iter<'a, Arg<'a>>);

impl<'a> Arguments<'a> {
    fn var(&mut self) -> Var<'a> {
        let Some(&Arg::Var(var)) = self.0.next() else { unreachable!("Java passes data here") };
        var
    }

    fn matrix(&mut self) -> Result<Matrix<'a>> {
        let (data, mut bytes) = (self.var(), [[0; 8]; Layout::WORDS]);
        read_now(&self.var(), bytes.as_flattened_mut())?;
        Ok(Matrix::with_layout(data, Layout::of_words(bytes.map(i64::from_ne_bytes))))
    }

    fn scalar(&mut self) -> Scalar {
        match self.0.next() {
            Some(&Arg::Integer { value, .. }) => Scalar::Long(value as i64),
            Some(&Arg::Float(value)) => Scalar::Float(value),
            Some(&Arg::Double(value)) => Scalar::Double(value),
            _ => unreachable!("Java passes a number here"),
        }
    }

    fn real(&mut self) -> f64 {
        let Scalar::Double(value) = self.scalar() else { unreachable!("Java passes a double here") };
        value
    }

    fn constant<E: JavaEnum>(&mut self) -> E {
        let Some(&Arg::Constant(name)) = self.0.next() else { unreachable!("Java passes a constant here") };
        E::from_name(name).expect("the two enums are twins")
    }

    fn has_more(&self) -> bool {
        self.0.len() > 0
    }
}

fn with<T>(
    queue: Handle<Queue>,
    call: &impl Packed,
    body: impl FnOnce(&Queue, &mut Arguments<'_>) -> Result<T>,
) -> Result<T> {
    with_args(call, |args| body(&*queue.get()?, &mut Arguments(args.iter())))
}

#[operation("Blas.gemm", waits)]
pub fn gemm(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| {
        library::gemm(queue, next.real(), next.matrix()?, next.matrix()?, next.real(), next.matrix()?)
    })
}

/// The last two arguments are the arrays for the indices and the scores.
#[operation("Search.nearest", waits)]
pub fn nearest(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| {
        let (metric, rows, queries) = (next.constant(), next.matrix()?, next.matrix()?);
        let Scalar::Long(k) = next.scalar() else { unreachable!("Java passes an int here") };
        let hits = library::nearest(queue, metric, rows, queries, size("k", k)?)?;
        let (indices, scores) = hits.all();
        write_now(&next.var(), &indices.iter().flat_map(|index| index.to_ne_bytes()).collect::<Vec<_>>())?;
        write_now(&next.var(), &scores.iter().flat_map(|score| score.to_ne_bytes()).collect::<Vec<_>>())
    })
}

/// The bias comes last.
#[operation("Layers.linear", waits)]
pub fn linear(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| {
        let (x, weights, activation, y) = (next.matrix()?, next.matrix()?, next.constant(), next.matrix()?);
        library::linear(queue, x, weights, next.has_more().then(|| next.var()), activation, y)
    })
}

#[operation("Layers.add", waits)]
pub fn add(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::add(queue, next.matrix()?, next.matrix()?))
}

#[operation("Layers.softmax", waits)]
pub fn softmax(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| {
        library::softmax(queue, next.real(), next.matrix()?, next.has_more().then(|| next.matrix()).transpose()?)
    })
}

#[operation("Layers.normalize", waits)]
pub fn normalize(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::normalize(queue, next.matrix()?))
}

#[operation("Layers.layerNorm", waits)]
pub fn layer_norm(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::layer_norm(queue, next.matrix()?, next.var(), next.var(), next.real()))
}

#[operation("Layers.gather", waits)]
pub fn gather(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::gather(queue, next.matrix()?, next.var(), next.matrix()?))
}

/// An integer as it is, or a float's bits.
#[operation("Bulk.reduce", waits)]
pub fn reduce(queue: Handle<Queue>, call: &impl Packed) -> Result<i64> {
    Ok(match with(queue, call, |queue, next| library::reduce(queue, next.constant(), next.var()))? {
        Scalar::Int(value) => value.into(),
        Scalar::Long(value) => value,
        Scalar::Float(value) => value.to_bits().into(),
        Scalar::Double(value) => value.to_bits().cast_signed(),
    })
}

#[operation("Bulk.scan", waits)]
pub fn scan(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::scan(queue, next.constant(), next.var()))
}

#[operation("Bulk.sort", waits)]
pub fn sort(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| {
        library::sort(queue, next.constant(), next.var(), next.has_more().then(|| next.var()))
    })
}

#[operation("Bulk.select", waits)]
pub fn select(queue: Handle<Queue>, call: &impl Packed) -> Result<i64> {
    with(queue, call, |queue, next| library::select(queue, next.var(), next.constant(), next.scalar(), next.var()))
        .map(u64::cast_signed)
}

#[operation("Bulk.histogram", waits)]
pub fn histogram(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with(queue, call, |queue, next| library::histogram(queue, next.var(), next.real(), next.real(), next.var()))
}
