package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import java.nio.FloatBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.opencl.CL10;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** A copy of 64 MiB from a Java array to storage that holds other values, or back. */
public abstract class Transfer extends Workload {
    private static final int LENGTH = (64 << 20) / Float.BYTES;

    @Param("true")
    public boolean upload;
    final float[] array = Inputs.fractions(1, LENGTH);
    final float[] stored = Inputs.fractions(2, LENGTH);

    public static class Ours extends Transfer {
        @Param("host")
        public String device;
        private CommandQueue queue;
        private DeviceBuffer buffer;

        @Override
        protected void prepare() {
            queue = own(Machine.device(device).newQueue());
            buffer = own(queue.device().allocate(float.class, LENGTH));
            queue.write(buffer, 0, Var.of(stored));
        }

        @Benchmark
        @Override
        public void run() {
            if (upload) {
                queue.write(buffer, 0, Var.of(array));
            } else {
                queue.read(buffer, 0, Var.of(array));
            }
            queue.finish();
        }

        @Override
        protected float[] result() {
            queue.read(buffer, 0, Var.of(stored));
            return upload ? stored : array;
        }
    }

    public static class ArrayCopy extends Transfer {
        private float[] from;
        private float[] to;

        @Override
        protected void prepare() {
            from = upload ? array : stored;
            to = upload ? stored : array;
        }

        @Benchmark
        @Override
        public void run() {
            System.arraycopy(from, 0, to, 0, LENGTH);
        }

        @Override
        protected float[] result() {
            return to;
        }
    }

    /** From and to a direct buffer, as LWJGL advises: its methods that take arrays make further copies. */
    public static class Lwjgl extends Transfer implements ChainsSignals {
        private final FloatBuffer direct = BufferUtils.createFloatBuffer(LENGTH).put(0, array);
        private RawOpenCl cl;
        private long buffer;

        @Override
        protected void prepare() {
            cl = new RawOpenCl();
            buffer = cl.buffer(stored);
        }

        @Benchmark
        @Override
        public void run() {
            RawOpenCl.check(upload ? CL10.clEnqueueWriteBuffer(cl.queue, buffer, true, 0, direct, null, null)
                    : CL10.clEnqueueReadBuffer(cl.queue, buffer, true, 0, direct, null, null));
        }

        @Override
        protected float[] result() {
            direct.get(0, array);
            return upload ? cl.read(buffer, stored) : array;
        }
    }
}
