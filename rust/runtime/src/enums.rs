//! The Rust twins of Gangway's Java enums.

use gangway_enums::JavaEnum;

/// Which devices a caller wants.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[java(class = "dev.gangway.DeviceType")]
pub enum DeviceType {
    /// The best device, or the one that the environment names.
    #[java(name = "DEFAULT")]
    Default,
    /// The host, and OpenCL devices that run on the CPU.
    #[java(name = "CPU")]
    Cpu,
    /// Discrete and integrated GPUs.
    #[java(name = "GPU")]
    Gpu,
    /// Dedicated accelerators. The Java name keeps jMonkeyEngine's spelling.
    #[java(name = "ACCELEARTOR", alias = "ACCELERATOR")]
    Accelerator,
    /// Every device.
    #[java(name = "ALL")]
    All,
}

/// What a pool does with a task's queue before the task counts as done.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[java(class = "dev.gangway.FinishAction")]
pub enum FinishAction {
    /// Leaves the task's commands enqueued.
    #[java(name = "DO_NOTHING")]
    DoNothing,
    /// Starts them.
    #[java(name = "FLUSH")]
    Flush,
    /// Waits for them.
    #[java(name = "FINISH")]
    Finish,
}

/// One property of a variable in a data clause.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[java(class = "dev.gangway.Attribute")]
pub enum Attribute {
    /// The data must be mapped already.
    #[java(name = "isPresent")]
    IsPresent,
    /// Data that is mapped already is used as it is.
    #[java(name = "isPresentOr")]
    IsPresentOr,
    /// Maps the data.
    #[java(name = "create")]
    Create,
    /// Unmaps the data without copying it back.
    #[java(name = "delete")]
    Delete,
    /// Copies to the device.
    #[java(name = "copyHostToDevice")]
    CopyHostToDevice,
    /// Copies from the device.
    #[java(name = "copyDeviceToHost")]
    CopyDeviceToHost,
    /// Each work-group gets its own copy of the caller's values.
    #[java(name = "isFirstprivate")]
    IsFirstprivate,
    /// Each work-group gets zeroed scratch.
    #[java(name = "isPrivate")]
    IsPrivate,
    /// Each work-group gets the device's values in its fast memory.
    #[java(name = "isCache")]
    IsCache,
    /// Asks for the device storage behind mapped data.
    #[java(name = "isUseDevice")]
    IsUseDevice,
    /// The kernel's accumulators are combined into the data.
    #[java(name = "isReduction")]
    IsReduction,
    /// The data is device storage already.
    #[java(name = "isDeviceptr")]
    IsDeviceptr,
}

/// Which bodies of a kernel have run on a device. It only moves forward.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[java(class = "dev.gangway.SpecializationKind")]
pub enum SpecializationKind {
    /// None.
    #[java(name = "UNINITIALIZED")]
    Uninitialized,
    /// One variant.
    #[java(name = "SPECIALIZED")]
    Specialized,
    /// Several variants.
    #[java(name = "POLYMORPHIC")]
    Polymorphic,
    /// The general body, at least once.
    #[java(name = "GENERIC", alias = "FALLBACK")]
    Generic,
}
