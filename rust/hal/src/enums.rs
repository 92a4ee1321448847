//! The enums that back ends need too.

use gangway_enums::JavaEnum;

/// How much the runtime logs. A record passes if its level is at or before the set one.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[java(class = "dev.gangway.LogLevel")]
pub enum LogLevel {
    /// Nothing.
    #[java(name = "LOG_QUIET", alias = "QUIET")]
    Quiet,
    /// Failures that no caller waits for.
    #[java(name = "LOG_ERROR", alias = "ERROR")]
    Error,
    /// Skipped drivers, fall-backs and leaks.
    #[java(name = "LOG_WARNING", alias = "WARNING")]
    Warning,
    /// Chosen devices and builds.
    #[java(name = "LOG_INFO", alias = "INFO")]
    Info,
    /// Mappings, transfers and changes of specialization.
    #[java(name = "LOG_DEBUG", alias = "DEBUG")]
    Debug,
    /// Every call.
    #[java(name = "LOG_TRACE", alias = "TRACE")]
    Trace,
    /// Every value that crosses the bridge.
    #[java(name = "LOG_DEBUGTRACE", alias = "DEBUGTRACE")]
    DebugTrace,
}

/// How the accumulators of a reduction are combined.
///
/// `Min` and `Max` ignore NaN. `And` and `Or` take non-zero for true and give 0 or 1. Integer sums and products
/// wrap. The bit operators are for integers only.
#[derive(JavaEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[java(class = "dev.gangway.Reduction")]
pub enum Reduction {
    /// `a + b`
    #[java(name = "SUM")]
    Sum,
    /// `a * b`
    #[java(name = "PRODUCT")]
    Product,
    /// The smaller.
    #[java(name = "MIN")]
    Min,
    /// The larger.
    #[java(name = "MAX")]
    Max,
    /// `a & b`
    #[java(name = "BIT_AND")]
    BitAnd,
    /// `a | b`
    #[java(name = "BIT_OR")]
    BitOr,
    /// `a ^ b`
    #[java(name = "BIT_XOR")]
    BitXor,
    /// `a && b`
    #[java(name = "AND")]
    And,
    /// `a || b`
    #[java(name = "OR")]
    Or,
}
