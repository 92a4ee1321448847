//! The runtime as a Rust program sees it. The rules themselves are tested on every device by the JUnit suite.

use gangway_runtime::{
    Arg, Attribute, Device, Edge, ElementType, ErrorKind, Kernel, Queue, Range, Reduction, Result, SpecializationKind,
    Var,
};

fn queue() -> Queue {
    Device::host().new_queue().unwrap()
}

fn over(size: u64) -> Range {
    Range::of(&[size]).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, kind: ErrorKind, text: &str) {
    let error = outcome.err().expect("the call is refused");
    assert!(error.kind() == kind && error.message().contains(text), "{error:?}");
}

#[test]
fn a_region_uploads_once_and_downloads_once() -> Result<()> {
    let (queue, saxpy) = (queue(), Kernel::saxpy());
    let (x, mut y, mut sum) = ([1f32, 2., 3.], [0f32; 3], [100f32]);
    let (x_var, y_var) = (Var::of(&x), Var::of_mut(&mut y));
    let region = queue.data(&[x_var.copy_in(), y_var.copy_out()])?;
    for _ in 0..10 {
        queue.launch(&saxpy, over(3), &[1f32.into(), x_var.present().into(), y_var.present().into()])?;
    }
    let total = Var::of_mut(&mut sum).reduce(Reduction::Sum);
    queue.launch(&Kernel::sdot(), over(3), &[x_var.into(), y_var.into(), total.into()])?;
    region.close()?;
    assert_eq!((y, sum), ([10., 20., 30.], [240.]));
    assert_eq!((queue.stats().bytes_to_device, queue.stats().bytes_to_host), (12 + 4, 12 + 4));
    Ok(())
}

#[test]
fn a_command_is_enqueued_then_started_then_complete() -> Result<()> {
    let (queue, buffer) = (queue(), Device::host().allocate(ElementType::Float, 4)?);
    queue.write(&buffer, 1, &Var::of(&[1f32, 2.]))?;
    queue.launch(&Kernel::saxpy(), over(4), &[2f32.into(), (&buffer).into(), (&buffer).into()])?;
    assert!(!queue.is_idle()?);
    queue.flush()?;
    while !queue.is_idle()? {
        std::thread::yield_now();
    }
    let mut values = [9f32; 4];
    queue.read(&buffer, 0, &Var::of_mut(&mut values))?;
    assert_eq!(values, [0., 3., 6., 0.]);
    Ok(())
}

#[test]
fn threads_that_share_a_buffer_lose_no_update() -> Result<()> {
    let (buffer, saxpy) = (Device::host().allocate(ElementType::Float, 1)?, Kernel::saxpy());
    let add_ones = || {
        let queue = queue();
        for round in 0..200 {
            queue.launch(&saxpy, over(1), &[1f32.into(), Var::of(&[1f32]).into(), (&buffer).into()]).unwrap();
            if round % 7 == 0 {
                queue.flush().unwrap();
            }
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(add_ones))));
    let mut total = [0f32];
    queue().read(&buffer, 0, &Var::of_mut(&mut total))?;
    assert_eq!(total, [800.]);
    Ok(())
}

#[test]
fn convolve_passes_through_all_four_states() -> Result<()> {
    let (queue, convolve, host) = (queue(), Kernel::convolve(), Device::host());
    assert_eq!(convolve.specialization(&host), SpecializationKind::Uninitialized);
    for (radius, state) in [(1, "SPECIALIZED"), (1, "SPECIALIZED"), (2, "POLYMORPHIC"), (20, "GENERIC"), (1, "GENERIC")]
    {
        let (weights, mut target) = (vec![1f32; (2 * radius + 1) * (2 * radius + 1)], [0f32]);
        let arrays = [Var::of(&weights), Var::of(&[2f32]), Var::of_mut(&mut target)].map(Arg::from);
        let args = [&[(radius as i32).into(), Arg::constant(Edge::Wrap)], &arrays[..]].concat();
        queue.launch(&convolve, Range::of(&[1, 1])?, &args)?;
        assert_eq!(target, [2. * weights.len() as f32]);
        assert_eq!(convolve.specialization(&host).to_string(), state);
    }
    Ok(())
}

#[test]
fn a_refused_launch_changes_nothing() {
    let (queue, saxpy, mut values) = (queue(), Kernel::saxpy(), [7f32; 3]);
    let (a, x, y) = (Arg::from(2f32), Var::of(&[1f32, 2., 3.]), Var::of_mut(&mut values));
    let launch = |size, args: &[Arg<'_>]| queue.launch(&saxpy, over(size), args);
    assert_refused(launch(3, &[a, x.into()]), ErrorKind::Argument, "takes 3 arguments, not 2");
    assert_refused(launch(3, &[x.into(), x.into(), y.into()]), ErrorKind::Argument, "argument 1 (a: f32)");
    assert_refused(launch(3, &[a, Var::of(&[1i32, 2, 3]).into(), y.into()]), ErrorKind::Argument, "not int[3]");
    assert_refused(launch(4, &[a, x.into(), y.into()]), ErrorKind::Argument, "4");
    assert_refused(launch(3, &[a, x.present().into(), y.into()]), ErrorKind::Data, "not present");
    assert_refused(launch(3, &[a, y.into(), x.into()]), ErrorKind::ReadOnly, "read-only");
    let conflicting = y.copy().with(Attribute::Delete);
    assert_refused(launch(3, &[a, x.into(), conflicting.into()]), ErrorKind::Argument, "[delete] conflicts");
    assert_eq!(values, [7.; 3]);
    assert_eq!(queue.stats(), Default::default());
    assert_eq!(saxpy.specialization(&Device::host()), SpecializationKind::Uninitialized);
}

#[test]
fn sizes_that_overflow_are_refused() {
    assert_refused(Range::of(&[1 << 32, 1 << 31]), ErrorKind::Argument, "more than");
    assert_refused(Range::of(&[]), ErrorKind::Argument, "not 0");
    assert_refused(over(10).group(&[3]), ErrorKind::Argument, "3 does not divide the size 10");
    assert_refused(Device::host().allocate(ElementType::Double, u64::MAX / 4), ErrorKind::Argument, "overflows");
    assert_refused(Device::host().allocate(ElementType::Byte, 1 << 60), ErrorKind::Device, "1152921504606846976");
    assert_refused(Var::of(&[0u8; 4]).section(u64::MAX, 2), ErrorKind::Bounds, "outside");
}

#[test]
fn use_after_close_is_refused() -> Result<()> {
    let (queue, buffer, values) = (queue(), Device::host().allocate(ElementType::Int, 1)?, [1]);
    buffer.close();
    buffer.close();
    assert_refused(queue.write(&buffer, 0, &Var::of(&values)), ErrorKind::State, "the buffer is closed");
    queue.close()?;
    queue.close()?;
    assert_refused(queue.finish(), ErrorKind::State, "the queue is closed");
    assert_refused(queue.enter(&[Var::of(&values).copy_in()]), ErrorKind::State, "the queue is closed");
    assert!(!Device::host().is_present(&Var::of(&values))?);
    Ok(())
}
