package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Range;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.openjdk.jmh.annotations.Benchmark;

/** The smallest sweep of {@code examples/jacobi} on resident data, so that the time is that of the call. */
public abstract class Binding extends Workload {
    static final Range RANGE = Range.of(4, 4);
    static final Kernel RELAX;
    /** The generated class is not there when this one is compiled. The JIT compiler inlines a constant handle. */
    static final MethodHandle METHOD;

    static {
        try {
            Class<?> heat = Class.forName("jacobi.Heat");
            RELAX = Kernel.rust(heat, "heat", "relax");
            METHOD = MethodHandles.lookup().findStatic(heat, "relax",
                    MethodType.methodType(void.class, CommandQueue.class, Range.class, float[].class, float[].class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("examples/jacobi is not built", e);
        }
    }

    final float[] grid = Inputs.fractions(1, 16);
    final float[] next = new float[16];
    CommandQueue queue;

    @Override
    protected void prepare() {
        queue = own(Device.host().newQueue());
        resident(queue, grid);
        resident(queue, next);
    }

    @Override
    protected float[] result() {
        return download(queue, next);
    }

    public static class Generated extends Binding {
        @Benchmark
        @Override
        public void run() {
            try {
                METHOD.invokeExact(queue, RANGE, grid, next);
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
            queue.finish();
        }
    }

    public static class Written extends Binding {
        @Benchmark
        @Override
        public void run() {
            queue.launch(RELAX, RANGE, grid, next);
            queue.finish();
        }
    }
}
