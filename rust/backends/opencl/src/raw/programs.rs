//! Programs and kernels.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::*;

use super::info::{self, Plain, Query};
use super::{Buffer, Context, DeviceId, Event, Failure, Handle, Queue, Status, call, create};

/// A program for one device.
pub(crate) struct Program {
    device: DeviceId,
    handle: Handle,
}

impl Program {
    pub fn from_source(context: &Context, text: &str) -> Status<Self> {
        let (device, start, length) = (context.device, text.as_ptr().cast(), text.len());
        let handle = create!(device.driver, clCreateProgramWithSource(context.handle.0, 1, &start, &length))?;
        Ok(Self { device, handle })
    }

    pub fn from_binary(context: &Context, binary: &[u8]) -> Status<Self> {
        let (device, start, length) = (context.device, binary.as_ptr(), binary.len());
        let mut loaded = CL_SUCCESS;
        let handle = create!(
            device.driver,
            clCreateProgramWithBinary(context.handle.0, 1, &device.handle.0, &length, &start, &mut loaded)
        )?;
        let program = Self { device, handle };
        if loaded == CL_SUCCESS {
            Ok(program)
        } else {
            Err(Failure { call: "clCreateProgramWithBinary", code: loaded })
        }
    }

    pub fn build(&self, options: &CStr) -> Status<()> {
        let Self { device, handle } = self;
        call!(device.driver, clBuildProgram(handle.0, 1, &device.handle.0, options.as_ptr(), None, null_mut()))
    }

    pub fn log(&self) -> Status<String> {
        let Self { device, handle } = self;
        info::text(|size, to, needed| {
            call!(
                device.driver,
                clGetProgramBuildInfo(handle.0, device.handle.0, CL_PROGRAM_BUILD_LOG, size, to, needed)
            )
        })
    }

    fn query(&self, name: cl_program_info) -> impl Query {
        move |size, to, needed| call!(self.device.driver, clGetProgramInfo(self.handle.0, name, size, to, needed))
    }

    pub fn kernel_names(&self) -> Status<Vec<String>> {
        // Some drivers leave the list unwritten if it is empty.
        if info::value::<usize>(self.query(CL_PROGRAM_NUM_KERNELS))? == 0 {
            return Ok(Vec::new());
        }
        let names = info::text(self.query(CL_PROGRAM_KERNEL_NAMES))?;
        Ok(names.split(';').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    /// The built program in the driver's own format; empty if it has none.
    pub fn binary(&self) -> Status<Vec<u8>> {
        let mut binary = vec![0u8; info::value(self.query(CL_PROGRAM_BINARY_SIZES))?];
        if !binary.is_empty() {
            let mut place = binary.as_mut_ptr();
            self.query(CL_PROGRAM_BINARIES)(size_of_val(&place), (&raw mut place).cast(), null_mut())?;
        }
        Ok(binary)
    }

    pub fn kernel(&self, name: &str) -> Status<Kernel> {
        let name = CString::new(name).map_err(|_| Failure { call: "clCreateKernel", code: CL_INVALID_KERNEL_NAME })?;
        let handle = create!(self.device.driver, clCreateKernel(self.handle.0, name.as_ptr()))?;
        Ok(Kernel { device: self.device, handle, held: Vec::new() })
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = call!(self.device.driver, clReleaseProgram(self.handle.0));
    }
}

/// The value of a kernel argument.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    /// A number of this many bytes, in the low end of the bits.
    Number(u64, u8),
    Bytes(&'a [u8]),
    Buffer(Option<&'a Buffer>),
    /// Local memory of this size.
    Local(usize),
}

/// What a kernel holds for one parameter.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Unknown,
    Number(u64),
    Buffer(u64),
    Local(usize),
}

/// The work-items of one `clEnqueueNDRangeKernel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub dimensions: usize,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: [usize; 3],
}

impl Grid {
    pub fn groups(&self) -> usize {
        self.global.iter().zip(self.local).map(|(global, local)| global / local).product()
    }

    pub fn group_size(&self) -> usize {
        self.local.iter().product()
    }
}

/// A kernel, which keeps its program alive and remembers its arguments.
pub(crate) struct Kernel {
    device: DeviceId,
    handle: Handle,
    held: Vec<Held>,
}

impl Kernel {
    pub fn parameter_count(&self) -> Status<u32> {
        info::value(|size, to, needed| {
            call!(self.device.driver, clGetKernelInfo(self.handle.0, CL_KERNEL_NUM_ARGS, size, to, needed))
        })
    }

    fn parameter_query(&self, index: u32, name: cl_kernel_arg_info) -> impl Query {
        move |size, to, needed| {
            call!(self.device.driver, clGetKernelArgInfo(self.handle.0, index, name, size, to, needed))
        }
    }

    pub fn parameter_value<T: Plain>(&self, index: u32, name: cl_kernel_arg_info) -> Status<T> {
        info::value(self.parameter_query(index, name))
    }

    pub fn parameter_text(&self, index: u32, name: cl_kernel_arg_info) -> Status<String> {
        info::text(self.parameter_query(index, name))
    }

    pub fn group_value<T: Plain>(&self, name: cl_kernel_work_group_info) -> Status<T> {
        let Self { device, handle, .. } = self;
        info::value(|size, to, needed| {
            call!(device.driver, clGetKernelWorkGroupInfo(handle.0, device.handle.0, name, size, to, needed))
        })
    }

    /// Sets an argument, unless the kernel holds that value already.
    pub fn set(&mut self, index: usize, value: Value<'_>) -> Status<()> {
        let (number, memory);
        let (held, size, address): (Held, usize, *const c_void) = match value {
            Value::Number(bits, bytes) => {
                number = bits.to_ne_bytes();
                let bytes = usize::from(bytes);
                let low_end = if cfg!(target_endian = "big") { &number[8 - bytes..] } else { &number[..bytes] };
                (Held::Number(bits), bytes, low_end.as_ptr().cast())
            }
            Value::Bytes(bytes) => (Held::Unknown, bytes.len(), bytes.as_ptr().cast()),
            Value::Buffer(buffer) => {
                memory = buffer.map_or(null_mut(), |buffer| buffer.handle.0);
                (
                    Held::Buffer(buffer.map_or(0, |buffer| buffer.serial)),
                    size_of::<cl_mem>(),
                    (&raw const memory).cast(),
                )
            }
            // A size of zero is an error.
            Value::Local(bytes) => (Held::Local(bytes), bytes.max(1), null()),
        };
        if self.held.len() <= index {
            self.held.resize(index + 1, Held::Unknown);
        }
        if held == Held::Unknown || held != self.held[index] {
            self.held[index] = Held::Unknown;
            call!(self.device.driver, clSetKernelArg(self.handle.0, index as cl_uint, size, address))?;
            self.held[index] = held;
        }
        Ok(())
    }

    /// Enqueues the kernel with a copy of its present arguments, whose buffers must be alive.
    pub fn launch(&mut self, queue: &Queue, grid: &Grid, after: &[&Event]) -> Status<Event> {
        let offset = if grid.offset == [0; 3] { null() } else { grid.offset.as_ptr() };
        let (kernel, axes) = (self.handle.0, grid.dimensions as cl_uint);
        let (global, local) = (grid.global.as_ptr(), grid.local.as_ptr());
        queue.enqueue(after, |n, list, event| {
            call!(
                queue.driver,
                clEnqueueNDRangeKernel(queue.handle.0, kernel, axes, offset, global, local, n, list, event)
            )
        })
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        let _ = call!(self.device.driver, clReleaseKernel(self.handle.0));
    }
}
