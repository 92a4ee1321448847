//! Gangway without a JVM: runs a built-in kernel, and one from the plug-in that Cargo builds beside this program.

use std::env;
use std::error::Error;

use gangway_runtime::{Device, Kernel, Range, Var};

fn main() -> Result<(), Box<dyn Error>> {
    let plug_in =
        env::current_exe()?.with_file_name(format!("{}square{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX));
    let square = Kernel::rust(&plug_in, "square")?;

    let (x, mut y) = ([1.0f32, 2.0, 3.0], [0.0f32; 3]);
    let queue = Device::host().new_queue()?;
    queue.launch(&square, Range::of(&[3])?, &[Var::of(&x).into(), Var::of_mut(&mut y).into()])?;
    queue.launch(
        &Kernel::saxpy(),
        Range::of(&[3])?,
        &[10.0f32.into(), Var::of(&x).into(), Var::of_mut(&mut y).into()],
    )?;
    println!("{y:?}");
    Ok(())
}
