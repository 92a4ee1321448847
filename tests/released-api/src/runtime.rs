use std::any::Any;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use gangway_enums::JavaClass;
use gangway_runtime::pool::{Options, Pool, PoolConfig, PoolStats, Task};
use gangway_runtime::{
    Arg, Attribute, Completion, DataRegion, Device, DeviceBuffer, DeviceType, Edge, Element, ElementType, EnumSet,
    Error, ErrorKind, FinishAction, JavaEnum, Kernel, LogLevel, Queue, QueueStats, Range, Readback, Reduction, Result,
    Selector, SpecializationKind, Var, Wrapped, log, settings,
};

use super::*;

#[derive(JavaEnum, Clone, Copy)]
enum Derived {
    Only,
}

fn aliases<T>(result: Result<T>, set: EnumSet<Edge>, sink: log::Sink) {
    let _: std::result::Result<T, Error> = result;
    let _: gangway_enums::EnumSet<Edge> = set;
    let _: fn(LogLevel, String) = sink;
}

fn functions() {
    let _: fn(LogLevel) = log::set_level;
    let _: fn() -> LogLevel = log::level;
    let _: fn(LogLevel) -> bool = log::enabled;
    let _: fn(fn(LogLevel, String)) = log::set_sink;
    let _: fn(Option<&str>) = settings::set_default_device;
    let _: fn(u64) = settings::set_host_memory;
    let _: fn(Option<PathBuf>) = settings::set_program_cache;
    let _: fn(bool) = settings::set_driver_guard;
}

impl Released for Pool {
    fn signatures() {
        has!(Self: Shared + Debug);
        let _: fn(&PoolConfig) -> Result<Self> = Self::new;
        let _: fn(&Self) -> FinishAction = Self::action;
        let _: fn(&Self, FinishAction) = Self::set_action;
        let _: fn(&Self) -> usize = Self::size;
        let _: fn(&Self) -> Result<()> = Self::flush;
        let _: fn(&Self) -> Result<()> = Self::finish;
        let _: fn(&Self) -> Result<()> = Self::close;
        let _: fn(&Self) -> bool = Self::is_closed;
        let _: fn(&Self) -> PoolStats = Self::stats;
    }
}

fn submit<R: Send + 'static, F: FnOnce(&Queue) -> Result<R> + Send + 'static>() {
    let _: fn(&Pool, F) -> Result<Task<R>> = Pool::submit::<R>;
    let _: fn(&Pool, Options<'_>, F) -> Result<Task<R>> = Pool::submit_with::<R>;
    let _: fn(&Pool, Options<'_>, Duration, F) -> Result<Option<Task<R>>> = Pool::try_submit::<R>;
    has!(Task<R>: Shared);
}

impl Released for PoolConfig {
    fn signatures() {
        has!(Self: Shared + Clone + Debug);
        let _: fn(Vec<Device>) -> Self = Self::new;
        let _: fn(DeviceType, &[&Kernel]) -> Result<Self> = Self::select;
        fields!(devices: Vec<Device>, queues_per_device: usize, action: FinishAction, capacity: usize);
        fields!(profiling: bool);
    }
}

impl<R> Released for Task<R> {
    fn signatures() {
        has!(Self: Debug);
        let _: fn(&Self) -> bool = Self::is_done;
        let _: fn(&Self) -> bool = Self::cancel;
        let _: fn(Self) -> Result<R> = Self::join;
    }
}

impl<'a> Released for Options<'a> {
    fn signatures() {
        has!(Self: Shared + Copy + Debug + Default);
        let _ = |device: Option<&'a Device>, action: Option<FinishAction>| Self { device, action };
    }
}

impl Released for PoolStats {
    fn signatures() {
        has!(Self: Plain + Clone + Debug);
        fields!(submitted: u64, completed: u64, failed: u64, cancelled: u64);
        fields!(waiting: u64, queues: Vec<QueueStats>);
    }
}

impl Released for DeviceBuffer {
    fn signatures() {
        has!(Self: Shared + Debug);
        let _: fn(&Self) -> &Device = Self::device;
        let _: fn(&Self) -> ElementType = Self::element_type;
        let _: fn(&Self) -> u64 = Self::length;
        let _: fn(&Self) -> Result<u64> = Self::native_handle;
        let _: fn(&Self) -> Result<u64> = Self::native_offset;
        let _: fn(&Self) = Self::close;
    }
}

impl<T: Element + Send + 'static> Released for Wrapped<T> {
    fn signatures() {
        has!(Wrapped<f32>: Shared + Debug);
        has!(Self: Deref<Target = DeviceBuffer>);
        let _: fn(&Device, Vec<T>) -> Result<Self> = Device::wrap::<T>;
        let _: fn(Self) -> Result<Vec<T>> = Self::into_inner;
    }
}

fn wrap_shared<T: Element + Send + Sync + 'static>() {
    let _: fn(&Device, Arc<[T]>) -> Result<DeviceBuffer> = Device::wrap_shared::<T>;
}

fn elements<'a, T: Element + 'a>() {
    has!(T: Copy);
    let _: ElementType = T::TYPE;
    let _: fn(&'a [T]) -> Var<'a> = Var::of::<T>;
    let _: fn(&'a mut [T]) -> Var<'a> = Var::of_mut::<T>;
    let _ = [elements::<i8>, elements::<i16>, elements::<i32>, elements::<i64>, elements::<f32>];
    let _ = [elements::<u8>, elements::<u16>, elements::<u32>, elements::<u64>, elements::<f64>];
}

impl<'a> Released for Var<'a> {
    fn signatures() {
        has!(Self: Unpin + Copy + Display + Debug);
        let _: fn(&'a DeviceBuffer) -> Self = Self::of_buffer;
        let _: fn(ElementType, u64) -> Self = Self::local;
        let _: fn(Self, u64, u64) -> Result<Self> = Self::section;
        let _: fn(Self, ElementType) -> Result<Self> = Self::view_as;
        let _: fn(Self, Reduction) -> Self = Self::reduce;
        let _: fn(Self) -> Self = Self::copy;
        let _: fn(Self) -> Self = Self::copy_in;
        let _: fn(Self) -> Self = Self::copy_out;
        let _: fn(Self) -> Self = Self::create;
        let _: fn(Self) -> Self = Self::present;
        let _: fn(Self) -> Self = Self::delete;
        let _: fn(Self) -> Self = Self::to_device;
        let _: fn(Self) -> Self = Self::to_host;
        let _: fn(Self) -> Self = Self::use_device;
        let _: fn(Self) -> Self = Self::as_private;
        let _: fn(Self) -> Self = Self::first_private;
        let _: fn(Self) -> Self = Self::cache;
    }
}

fn conversions<'a, A: Into<EnumSet<Attribute>>, S: Into<String>, V: Into<Arg<'a>>, E: JavaEnum>() {
    let _: fn(Var<'a>, A) -> Var<'a> = Var::with;
    let _: fn(ErrorKind, S) -> Error = Error::new;
    let _: fn(E) -> Arg<'a> = Arg::constant;
    let _: fn(&Queue, &[Var<'a>]) -> Result<DataRegion<'a>> = Queue::data;
    let _: fn(&Queue, &[Var<'a>]) -> Result<Readback<'a>> = Queue::update_async;
    let _: fn(&Queue, &DeviceBuffer, u64, &Var<'a>) -> Result<Readback<'a>> = Queue::read_async;
    let _: fn(&Queue, &DeviceBuffer, V) -> Result<()> = Queue::fill;
    let _: fn(Var<'a>) -> Arg<'a> = From::from;
    let _: fn(&'a DeviceBuffer) -> Arg<'a> = From::from;
}

impl Released for Device {
    fn signatures() {
        has!(Self: Shared + Clone + Eq + Hash + Display + Debug);
        let _: fn() -> Self = Self::host;
        let _: fn(DeviceType) -> Result<Self> = Self::select;
        let _: fn(DeviceType) -> Result<Vec<Self>> = Self::list;
        let _: fn(&Self) -> DeviceType = Self::device_type;
        let _: fn(&Self) -> &str = Self::name;
        let _: fn(&Self) -> &str = Self::vendor;
        let _: fn(&Self) -> bool = Self::is_host;
        let _: fn(&Self) -> u32 = Self::compute_units;
        let _: fn(&Self) -> bool = Self::supports_doubles;
        let _: fn(&Self, &str) -> bool = Self::has_extension;
        let _: fn(&Self) -> u64 = Self::memory_bytes;
        let _: fn(&Self) -> u64 = Self::max_allocation_bytes;
        let _: fn(&Self) -> u64 = Self::local_memory_bytes;
        let _: fn(&Self) -> u64 = Self::allocated_bytes;
        let _: fn(&Self, &Var<'_>) -> Result<bool> = Self::is_present;
        let _: fn(&Self) -> Result<Queue> = Self::new_queue;
        let _: fn(&Self) -> Result<Queue> = Self::new_profiling_queue;
        let _: fn(&Self, ElementType, u64) -> Result<DeviceBuffer> = Self::allocate;
        let _: fn(&Self, &Path, ElementType, u64, u64) -> Result<DeviceBuffer> = Self::map;
        let _: fn(&Self) -> bool = Self::shares_memory;
        let _: fn(&Self) = Self::trim;
    }
}

impl Released for Selector {
    fn signatures() {
        has!(Self: Plain + Clone + Debug + Default);
        let _: fn() -> Self = Self::new;
        let _: fn(Self, &[DeviceType]) -> Self = Self::prefer;
        let _: fn(Self, &Kernel) -> Self = Self::supporting;
        let _: fn(Self) -> Self = Self::require_doubles;
        let _: fn(Self, u64) -> Self = Self::min_memory;
        let _: fn(Self, &str) -> Self = Self::named;
        let _: fn(&Self) -> Result<Device> = Self::select;
        let _: fn(&Self) -> Result<Vec<Device>> = Self::list;
        let _: fn(&Self) -> String = Self::explain;
    }
}

impl Released for ElementType {
    fn signatures() {
        has!(Self: Key + Display);
        let _: fn(Self) -> u64 = Self::bytes;
        at_least!(ElementType: Byte, Short, Int, Long, Float, Double);
        let _ = const { Self::Byte.bytes() };
    }
}

impl Released for Attribute {
    fn signatures() {
        has!(Self: Named + JavaClass);
        exactly!(
            Attribute: IsPresent, IsPresentOr, Create, Delete, CopyHostToDevice, CopyDeviceToHost, IsFirstprivate,
            IsPrivate, IsCache, IsUseDevice, IsReduction, IsDeviceptr
        );
    }
}

impl Released for DeviceType {
    fn signatures() {
        has!(Self: Named + JavaClass);
        exactly!(DeviceType: Default, Cpu, Gpu, Accelerator, All);
    }
}

impl Released for FinishAction {
    fn signatures() {
        has!(Self: Named + JavaClass);
        exactly!(FinishAction: DoNothing, Flush, Finish);
    }
}

impl Released for LogLevel {
    fn signatures() {
        has!(Self: Named + JavaClass + Ord);
        exactly!(LogLevel: Quiet, Error, Warning, Info, Debug, Trace, DebugTrace);
    }
}

impl Released for Reduction {
    fn signatures() {
        has!(Self: Named + JavaClass);
        exactly!(Reduction: Sum, Product, Min, Max, BitAnd, BitOr, BitXor, And, Or);
    }
}

impl Released for SpecializationKind {
    fn signatures() {
        has!(Self: Named + JavaClass + Ord);
        exactly!(SpecializationKind: Uninitialized, Specialized, Polymorphic, Generic);
    }
}

impl Released for Edge {
    fn signatures() {
        has!(Self: Named);
        exactly!(Edge: Clamp, Wrap, Zero);
    }
}

impl Released for Error {
    fn signatures() {
        has!(Self: Plain + Clone + Eq + std::error::Error + 'static);
        let _: fn(&(dyn Any + Send)) -> Self = Self::from_panic;
        let _: fn(&Self) -> ErrorKind = Self::kind;
        let _: fn(&Self) -> &str = Self::message;
    }
}

impl Released for ErrorKind {
    fn signatures() {
        has!(Self: Value);
        at_least!(
            ErrorKind: Argument, Bounds, State, ReadOnly, NoSuchDevice, Data, Kernel, Device, Rejected, Internal,
            NoSuchFile, Io
        );
    }
}

impl<'a> Released for Arg<'a> {
    fn signatures() {
        has!(Self: Unpin + Copy + Debug + Display + From<f32> + From<f64> + From<bool>);
        has!(Self: From<i8> + From<i16> + From<i32> + From<i64> + From<u8> + From<u16> + From<u32> + From<u64>);
        let _ = |value: i128, bytes: u8| Self::Integer { value, bytes };
        let _: fn(f32) -> Self = Self::Float;
        let _: fn(f64) -> Self = Self::Double;
        let _: fn(bool) -> Self = Self::Boolean;
        let _: fn(&'a str) -> Self = Self::Constant;
        let _: fn(Var<'a>) -> Self = Self::Var;
    }
}

impl Released for Kernel {
    fn signatures() {
        has!(Self: Plain + Clone + Debug);
        let _: fn() -> Self = Self::saxpy;
        let _: fn() -> Self = Self::sdot;
        let _: fn() -> Self = Self::sgemm;
        let _: fn() -> Self = Self::convolve;
        let _: fn(&str, &str) -> Result<Self> = Self::open_cl;
        let _: fn(&Path, &str) -> Result<Self> = Self::rust;
        let _: fn(&Self, &Self) -> Result<Self> = Self::or;
        let _: fn(&Self, &str) -> Result<Self> = Self::build_options;
        let _: fn(&Self, &[(&str, &[&str])]) -> Result<Self> = Self::enums;
        let _: fn(&Self, &[&str]) -> Result<Self> = Self::specialize_on;
        let _: fn(&Self, usize) -> Self = Self::variant_limit;
        let _: fn(&Self, &Device) -> Result<()> = Self::prepare;
        let _: fn(&Self, &Device) -> Result<u64> = Self::max_group_size;
        let _: fn(&Self, &Device) -> SpecializationKind = Self::specialization;
        let _: fn(&Self) -> &str = Self::name;
    }
}

impl Released for DataRegion<'_> {
    fn signatures() {
        has!(Self: Unpin);
        let _: fn(Self) -> Result<()> = Self::close;
    }
}

impl Released for Queue {
    fn signatures() {
        has!(Self: Shared + Clone + Debug);
        let _: fn(&Self, &Kernel, Range, &[Arg<'_>]) -> Result<()> = Self::launch;
        let _: fn(&Self, &[Var<'_>]) -> Result<()> = Self::enter;
        let _: fn(&Self, &[Var<'_>]) -> Result<()> = Self::exit;
        let _: fn(&Self, &[Var<'_>]) -> Result<()> = Self::force_exit;
        let _: fn(&Self, &[Var<'_>]) -> Result<()> = Self::update;
        let _: fn(&Self, &DeviceBuffer, u64, &Var<'_>) -> Result<()> = Self::write;
        let _: fn(&Self, &DeviceBuffer, u64, &Var<'_>) -> Result<()> = Self::read;
        let _: fn(&Self, &Var<'_>) -> Result<DeviceBuffer> = Self::buffer;
        let _: fn(&Self, &DeviceBuffer, u64, &DeviceBuffer, u64, u64) -> Result<()> = Self::copy;
        let _: fn(&Self) -> Result<Completion> = Self::completion;
        let _: fn(&Self) -> &Device = Self::device;
        let _: fn(&Self) -> Result<()> = Self::flush;
        let _: fn(&Self) -> Result<()> = Self::finish;
        let _: fn(&Self) -> Result<bool> = Self::is_idle;
        let _: fn(&Self) -> QueueStats = Self::stats;
        let _: fn(&Self) -> Result<u64> = Self::native_handle;
        let _: fn(&Self) -> Result<()> = Self::close;
        let _: fn(&Self) -> bool = Self::is_closed;
    }
}

impl Released for Completion {
    fn signatures() {
        has!(Self: Shared + Debug + Future<Output = Result<()>>);
        let _: fn(&Self) -> bool = Self::is_done;
        let _: fn(&Self) -> Result<()> = Self::wait;
    }
}

impl Released for Readback<'_> {
    fn signatures() {
        has!(Self: Unpin + Debug + Future<Output = Result<()>>);
        let _: fn(&Self) -> bool = Self::is_done;
        let _: fn(Self) -> Result<()> = Self::wait;
    }
}

impl Released for QueueStats {
    fn signatures() {
        has!(Self: Value + Default);
        fields!(launches: u64, bytes_to_device: u64, bytes_to_host: u64, flushes: u64);
        fields!(finishes: u64, build_nanos: u64, transfer_nanos: u64, kernel_nanos: u64);
    }
}

impl Released for Range {
    fn signatures() {
        has!(Self: Value + Display);
        let _: fn(&[u64]) -> Result<Self> = Self::of;
        let _: fn(Self, &[u64]) -> Result<Self> = Self::group;
    }
}
