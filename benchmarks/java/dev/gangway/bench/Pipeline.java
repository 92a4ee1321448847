package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import java.nio.FloatBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Batches in Java arrays, each uploaded, computed on PoCL and read back, with a few on their way at a time. */
public abstract class Pipeline extends Workload {
    static final int BATCHES = 32;

    @Param("262144")
    public int n;
    @Param("4")
    public int inFlight;
    /** At the default, computing a batch takes longer than moving it. */
    @Param("64")
    public int degree;
    float[][] inputs;
    float[][] outputs;

    abstract void open();

    final String source() {
        return """
                kernel void polynomial(global const float *in, global float *out) {
                    float x = in[get_global_id(0)], y = 1;
                    %s
                    out[get_global_id(0)] = y;
                }
                """.formatted("y = y * x + 0.5f;".repeat(degree));
    }

    @Override
    protected final void prepare() {
        inputs = IntStream.range(0, BATCHES).mapToObj(seed -> Inputs.fractions(seed, n)).toArray(float[][]::new);
        outputs = new float[BATCHES][n];
        open();
    }

    @Override
    protected final float[] result() {
        FloatBuffer all = FloatBuffer.allocate(BATCHES * n);
        for (float[] output : outputs) {
            all.put(output);
        }
        return all.array();
    }

    /** The order of the calls is enough, so it needs only one pair of buffers. */
    public static class Ours extends Pipeline {
        private Kernel kernel;
        private CommandQueue queue;
        private DeviceBuffer in;
        private DeviceBuffer out;

        @Override
        void open() {
            kernel = Kernel.openCl(source(), "polynomial");
            queue = own(Machine.device("pocl").newQueue());
            in = own(queue.device().allocate(float.class, n));
            out = own(queue.device().allocate(float.class, n));
        }

        @Benchmark
        @Override
        public void run() {
            Deque<CompletableFuture<Void>> pending = new ArrayDeque<>();
            for (int batch = 0; batch < BATCHES; batch++) {
                if (pending.size() == inFlight) {
                    pending.remove().join();
                }
                queue.write(in, 0, Var.of(inputs[batch]));
                queue.launch(kernel, Range.of(n), in, out);
                pending.add(queue.readAsync(out, 0, Var.of(outputs[batch])));
            }
            pending.forEach(CompletableFuture::join);
        }
    }

    /** A transfer that does not block needs memory that does not move, so each batch goes through a direct buffer. */
    public static class Lwjgl extends Pipeline implements ChainsSignals {
        private record Slot(FloatBuffer staged, long in, long out, PointerBuffer done) {
        }

        private RawOpenCl cl;
        private long kernel;
        private PointerBuffer range;
        private Slot[] slots;

        @Override
        void open() {
            cl = new RawOpenCl();
            kernel = cl.kernel(source(), "polynomial");
            range = BufferUtils.createPointerBuffer(1).put(0, n);
            slots = IntStream.range(0, inFlight).mapToObj(each -> new Slot(BufferUtils.createFloatBuffer(n),
                    cl.buffer(new float[n]), cl.buffer(new float[n]), BufferUtils.createPointerBuffer(1)))
                    .toArray(Slot[]::new);
        }

        @Benchmark
        @Override
        public void run() {
            for (int batch = 0; batch < BATCHES + inFlight; batch++) {
                Slot slot = slots[batch % inFlight];
                if (batch >= inFlight) {
                    RawOpenCl.check(CL10.clWaitForEvents(slot.done));
                    RawOpenCl.check(CL10.clReleaseEvent(slot.done.get(0)));
                    slot.staged.get(0, outputs[batch - inFlight]);
                }
                if (batch < BATCHES) {
                    start(slot, inputs[batch]);
                }
            }
        }

        private void start(Slot slot, float[] input) {
            slot.staged.put(0, input);
            RawOpenCl.check(CL10.clEnqueueWriteBuffer(cl.queue, slot.in, false, 0, slot.staged, null, null));
            RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 0, slot.in));
            RawOpenCl.check(CL10.clSetKernelArg1p(kernel, 1, slot.out));
            RawOpenCl.check(CL10.clEnqueueNDRangeKernel(cl.queue, kernel, 1, null, range, null, null, null));
            RawOpenCl.check(CL10.clEnqueueReadBuffer(cl.queue, slot.out, false, 0, slot.staged, null, slot.done));
            RawOpenCl.check(CL10.clFlush(cl.queue));
        }
    }
}
