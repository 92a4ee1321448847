// Written by `./dev generate` from rust/bridge and rust/jni. Do not edit.

package dev.gangway;

/** The numbers that Java and the library agree on. The compiler inlines them, so these classes are never loaded. */
final class Shared {
    private Shared() {
    }

    /** What a <code>Device</code> reads once. A truth is 0 or 1. */
    static final class DeviceFacts {
        static final int IS_HOST = 0;
        static final int SHARES_MEMORY = 1;
        static final int SUPPORTS_DOUBLES = 2;
        static final int COMPUTE_UNITS = 3;
        static final int MEMORY_BYTES = 4;
        static final int MAX_ALLOCATION_BYTES = 5;
        static final int LOCAL_MEMORY_BYTES = 6;
        static final int WORDS = 7;

        private DeviceFacts() {
        }
    }

    /** A handle is positive. */
    static final class HandleBits {
        /** Stands for no object, where an operation allows that. */
        static final long NONE = 0L;

        private HandleBits() {
        }
    }

    /** Where a range's words are. The sizes and the group are each a count, and then three numbers. */
    static final class RangeWords {
        static final int SIZES = 0;
        static final int GROUP = 4;
        static final int COUNT = 8;
        static final int MAX_DIMENSIONS = 3;
        /** The count of a range without a group. */
        static final long NO_GROUP = -1L;

        private RangeWords() {
        }
    }

    /** Where an argument's words are. */
    static final class ArgumentWords {
        static final int HEAD = 0;
        /** A scalar's bits, an array's identity, or the handle of a buffer or of an enum's class. */
        static final int VALUE = 1;
        /** A section's start in bytes, or a constant's ordinal. */
        static final int START = 2;
        /** In elements. */
        static final int LENGTH = 3;
        static final int COUNT = 4;

        private ArgumentWords() {
        }
    }

    /** The fields of an argument's first word. */
    static final class Head {
        /** The mask of each field up to the operator. */
        static final int FIELD = 15;
        static final int KIND_SHIFT = 0;
        static final int ELEMENT_SHIFT = 4;
        /** An array's or a direct buffer's own element type. A view of it may have another. */
        static final int ARRAY_ELEMENT_SHIFT = 8;
        /** The bit of data that is not in native order. */
        static final long SWAPPED = 4096L;
        static final long READ_ONLY = 8192L;
        /** The bit of what <code>Var.as</code> has made. */
        static final long VIEW = 16384L;
        /** The ordinal of a reduction's operator plus one, or 0. */
        static final int OPERATOR_SHIFT = 16;
        /** The rest of the lower half has a bit for each attribute. */
        static final int ATTRIBUTES_SHIFT = 20;
        /** The upper half is an array's identity hash code. */
        static final int HASH_SHIFT = 32;

        private Head() {
        }
    }

    /** What an argument is. */
    static final class ArgumentKind {
        static final int INTEGER = 0;
        static final int FLOAT = 1;
        static final int DOUBLE = 2;
        static final int BOOLEAN = 3;
        static final int CONSTANT = 4;
        static final int ARRAY = 5;
        static final int DIRECT = 6;
        static final int BUFFER = 7;
        static final int LOCAL = 8;
        static final int COUNT = 9;

        private ArgumentKind() {
        }
    }

    /** An element type. */
    static final class Element {
        static final int BYTE = 0;
        static final int SHORT = 1;
        static final int INT = 2;
        static final int LONG = 3;
        static final int FLOAT = 4;
        static final int DOUBLE = 5;
        /** Only of an array, as is the next. */
        static final int CHAR = 6;
        static final int BOOLEAN = 7;
        static final int COUNT = 8;

        private Element() {
        }
    }

    /** Which of <code>FlightEvents</code> an event is. */
    static final class EventKind {
        static final int BUILD = 0;
        static final int TRANSFER = 1;
        static final int LAUNCH = 2;
        static final int COUNT = 3;

        private EventKind() {
        }
    }

    /** A task is known by its slot: its place in Java's <code>TaskTable</code>. */
    static final class Slots {
        static final int NONE = -1;

        private Slots() {
        }
    }

    /** A seat is the index of one of a pool's queues. */
    static final class Seats {
        static final int NONE = -1;

        private Seats() {
        }
    }

    static final class PoolHandles {
        static final int POOL = 0;
        static final int WORDS = 1;

        private PoolHandles() {
        }
    }

    static final class SeatHandles {
        static final int QUEUE = 0;
        static final int DEVICE = 1;
        static final int WORDS = 2;

        private SeatHandles() {
        }
    }

    /** What <code>PoolStats</code> holds of the tasks. */
    static final class PoolCounts {
        static final int SUBMITTED = 0;
        static final int COMPLETED = 1;
        static final int FAILED = 2;
        static final int CANCELLED = 3;
        static final int WAITING = 4;
        static final int WORDS = 5;

        private PoolCounts() {
        }
    }

    /** What <code>QueueStats</code> holds. */
    static final class QueueCounts {
        static final int LAUNCHES = 0;
        static final int BYTES_TO_DEVICE = 1;
        static final int BYTES_TO_HOST = 2;
        static final int FLUSHES = 3;
        static final int FINISHES = 4;
        static final int BUILD_NANOS = 5;
        static final int TRANSFER_NANOS = 6;
        static final int KERNEL_NANOS = 7;
        static final int WORDS = 8;

        private QueueCounts() {
        }
    }
}
