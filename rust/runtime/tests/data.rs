//! Data without copies or waits, as a Rust program sees it. The JUnit suite tests the rules on every device.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use gangway_runtime::{Device, DeviceType, ElementType, ErrorKind, Kernel, Range, Reduction, Result, Var};

fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn wrapped_vectors_a_resident_sum_and_futures_work_together() -> Result<()> {
    for device in Device::list(DeviceType::All)? {
        let (queue, range) = (device.new_queue()?, Range::of(&[3])?);
        let (x, y) = (device.wrap_shared(Arc::from([1f32, 2., 3.]))?, device.wrap(vec![10f32; 3])?);
        let total = device.allocate(ElementType::Float, 2)?;
        queue.fill(&total, 0.5)?;
        queue.launch(&Kernel::saxpy(), range, &[2f32.into(), (&x).into(), (&*y).into()])?;
        let sum = Var::of_buffer(&total).section(0, 1)?.reduce(Reduction::Sum);
        queue.launch(&Kernel::sdot(), range, &[(&x).into(), (&*y).into(), sum.into()])?;
        queue.copy(&total, 0, &y, 2, 1)?;
        let mut bits = [0u32; 2];
        let readback = queue.read_async(&total, 0, &Var::of_mut(&mut bits).view_as(ElementType::Float)?)?;
        let completion = queue.completion()?;
        thread::spawn(|| block_on(completion)).join().unwrap()?;
        block_on(readback)?;
        assert_eq!(bits.map(f32::from_bits), [88.5, 0.5]);
        assert_eq!(queue.fill(&x, 0).unwrap_err().kind(), ErrorKind::ReadOnly);
        assert_eq!(y.into_inner()?, [12., 14., 88.5]);
    }
    Ok(())
}

#[test]
fn a_readback_that_is_forgotten_never_writes_its_slice() -> Result<()> {
    let (queue, mut values) = (Device::host().new_queue()?, [1u8, 2]);
    let var = Var::of_mut(&mut values);
    queue.enter(&[var.create()])?;
    std::mem::forget(queue.update_async(&[var.to_host()])?);
    queue.finish()?;
    queue.exit(&[var.delete()])?;
    assert_eq!(values, [1, 2]);
    Ok(())
}

#[test]
fn a_file_is_mapped_or_its_fault_has_a_kind() -> Result<()> {
    let (host, file) = (Device::host(), concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml").as_ref());
    let mut start = [0u8; 7];
    host.new_queue()?.read(&host.map(file, ElementType::Byte, 1, 7)?, 0, &Var::of_mut(&mut start))?;
    assert_eq!(&start, b"package");
    assert_eq!(host.map(file, ElementType::Long, 0, 1 << 20).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(host.map("lost".as_ref(), ElementType::Long, 0, 1).unwrap_err().kind(), ErrorKind::NoSuchFile);
    Ok(())
}
