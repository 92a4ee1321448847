package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.bench.Duel.Work;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;

/** One device, as Gangway and as raw OpenCL see it, with the data that the kit's benchmarks share. */
final class Rig {
    final Device device;
    final CommandQueue queue;
    final RawOpenCl cl;
    /** The side of a square picture, and its length: far more than any cache holds. */
    final int side;
    final int length;
    final float[] fractions;
    /** Fractions, ones with either sign, and room for results. */
    final Pair x;
    final Pair y;
    final Pair signs;
    final Pair out;
    private final String source;

    /** A buffer for each side, with the same values. */
    record Pair(DeviceBuffer ours, long raw) {
    }

    Rig(Device device) throws IOException {
        this.device = device;
        queue = device.newQueue();
        cl = new RawOpenCl(queue.nativeHandle());
        side = isLarge() ? 8192 : 4096;
        length = side * side;
        fractions = Inputs.fractions(1, length);
        x = pair(fractions);
        y = pair(Inputs.fractions(2, length));
        signs = pair(Inputs.signs(3, length));
        out = pair(fractions);
        try (InputStream stream = Rig.class.getResourceAsStream("kit.cl")) {
            source = new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    boolean isLarge() {
        return device.type() != DeviceType.CPU && device.memoryBytes() >= 6L << 30;
    }

    Pair pair(float[] values) {
        DeviceBuffer ours = device.allocate(float.class, values.length);
        queue.write(ours, 0, Var.of(values));
        return new Pair(ours, cl.buffer(values));
    }

    Kernel kernel(String name) {
        return Kernel.openCl(source, name);
    }

    Work ours(Kernel kernel, Range range, Object... arguments) {
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = arguments[i] instanceof Pair pair ? pair.ours() : arguments[i];
        }
        return new Work(() -> queue.launch(kernel, range, arguments), queue::finish);
    }

    /** A kernel of kit.cl, in groups of 256 or 32 by 8, over a range that is rounded up to them. */
    Work raw(String name, String definitions, long[] range, Object... arguments) {
        long kernel = cl.kernel(definitions + "\n" + source, name);
        long[] group = range.length == 1 ? new long[] {256} : new long[] {32, 8};
        PointerBuffer global = BufferUtils.createPointerBuffer(range.length);
        PointerBuffer local = BufferUtils.createPointerBuffer(range.length).put(group).flip();
        for (int axis = 0; axis < range.length; axis++) {
            global.put(axis, (range[axis] + group[axis] - 1) / group[axis] * group[axis]);
        }
        return new Work(() -> {
            for (int i = 0; i < arguments.length; i++) {
                RawOpenCl.check(arguments[i] instanceof Pair pair ? CL10.clSetKernelArg1p(kernel, i, pair.raw())
                        : arguments[i] instanceof Float real ? CL10.clSetKernelArg1f(kernel, i, real)
                        : CL10.clSetKernelArg1i(kernel, i, (Integer) arguments[i]));
            }
            RawOpenCl.check(CL10.clEnqueueNDRangeKernel(cl.queue, kernel, range.length, null, global, local, null,
                    null));
        }, cl::finish);
    }

    /** Runs each side once on the same first values of {@link #out}, and throws unless they then agree. */
    void compare(int count, Work ours, Work raw) {
        float[] actual = new float[count];
        float[] expected = new float[count];
        queue.write(out.ours(), 0, Var.of(actual));
        cl.write(out.raw(), expected);
        ours.nanos(1);
        raw.nanos(1);
        queue.read(out.ours(), 0, Var.of(actual));
        requireClose(cl.read(out.raw(), expected), actual);
    }

    static void requireClose(float[] expected, float[] actual) {
        for (int i = 0; i < expected.length; i++) {
            if (!(Math.abs(actual[i] - expected[i]) <= 1e-4 * Math.abs(expected[i]))) {
                throw new IllegalStateException("Gangway gave " + actual[i] + " at " + i + ", not " + expected[i]);
            }
        }
    }
}
