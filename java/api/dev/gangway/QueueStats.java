package dev.gangway;

import dev.gangway.Shared.QueueCounts;

/** The totals of a {@link CommandQueue} at one moment. */
public final class QueueStats {
    private final long[] values;

    QueueStats(long[] values) {
        this.values = values;
    }

    /** {@return the launches that were accepted, empty ones included} */
    public long launches() {
        return values[QueueCounts.LAUNCHES];
    }

    /** {@return the bytes copied from Java data} */
    public long bytesToDevice() {
        return values[QueueCounts.BYTES_TO_DEVICE];
    }

    /** {@return the bytes copied to Java data} */
    public long bytesToHost() {
        return values[QueueCounts.BYTES_TO_HOST];
    }

    /** {@return the calls of {@code flush}, and the {@code FLUSH} actions of a pool} */
    public long flushes() {
        return values[QueueCounts.FLUSHES];
    }

    /** {@return the calls of {@code finish}, and the {@code FINISH} actions of a pool} */
    public long finishes() {
        return values[QueueCounts.FINISHES];
    }

    /** {@return the time spent waiting for builds; 0 unless the queue is a profiling one} */
    public long buildNanos() {
        return values[QueueCounts.BUILD_NANOS];
    }

    /** {@return the time spent copying; 0 unless the queue is a profiling one} */
    public long transferNanos() {
        return values[QueueCounts.TRANSFER_NANOS];
    }

    /** {@return the time that completed launches ran; 0 unless the queue is a profiling one} */
    public long kernelNanos() {
        return values[QueueCounts.KERNEL_NANOS];
    }

    @Override
    public String toString() {
        return "QueueStats[launches=" + launches() + ", bytesToDevice=" + bytesToDevice() + ", bytesToHost="
                + bytesToHost() + ", flushes=" + flushes() + ", finishes=" + finishes() + ", buildNanos=" + buildNanos()
                + ", transferNanos=" + transferNanos() + ", kernelNanos=" + kernelNanos() + "]";
    }
}
