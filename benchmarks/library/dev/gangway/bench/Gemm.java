package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.library.Matrix;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.lwjgl.system.MemoryUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** A product of any shape. */
public abstract class Gemm extends Workload {
    /** m, k and n, and perhaps "double", or "bT" for a b that is stored transposed. */
    @Param("320 320 320")
    public String shape;
    int m;
    int k;
    int n;
    boolean isDouble;
    boolean isTransposed;
    ByteBuffer a;
    ByteBuffer b;
    ByteBuffer c;

    @Override
    protected void prepare() {
        String[] words = shape.split(" ");
        m = Integer.parseInt(words[0]);
        k = Integer.parseInt(words[1]);
        n = Integer.parseInt(words[2]);
        isDouble = shape.endsWith("double");
        isTransposed = shape.endsWith("bT");
        a = numbers(1, m * k);
        b = numbers(2, k * n);
        c = numbers(3, m * n);
    }

    /** Small whole numbers, whose sums are exact in any order. */
    private ByteBuffer numbers(int seed, int length) {
        ByteBuffer bytes = MemoryUtil.memAlignedAlloc(64, length * (isDouble ? 8 : 4)).order(ByteOrder.nativeOrder());
        for (int i = 0; i < length; i++) {
            int value = (int) (4 * Inputs.fraction(seed, i));
            bytes = isDouble ? bytes.putDouble(value) : bytes.putFloat(value);
        }
        return bytes.flip();
    }

    @Override
    protected float[] result() {
        float[] values = new float[m * n];
        for (int i = 0; i < values.length; i++) {
            values[i] = isDouble ? (float) c.getDouble(8 * i) : c.getFloat(4 * i);
        }
        return values;
    }

    public static class Ours extends Gemm {
        private final CommandQueue queue = own(Device.host().newQueue());
        private Matrix left;
        private Matrix right;
        private Matrix product;
        private DeviceBuffer last;

        @Override
        protected void prepare() {
            super.prepare();
            left = resident(a, m, k);
            right = isTransposed ? resident(b, n, k).transposed() : resident(b, k, n);
            product = resident(c, m, n);
        }

        private Matrix resident(ByteBuffer bytes, int rows, int columns) {
            last = own(queue.device().allocate(isDouble ? double.class : float.class, (long) rows * columns));
            queue.write(last, 0, Var.of(bytes).as(last.elementType()));
            return Matrix.of(Var.of(last), rows, columns);
        }

        @Benchmark
        @Override
        public void run() {
            dev.gangway.library.Blas.gemm(queue, 1, left, right, 0, product);
            queue.finish();
        }

        @Override
        protected float[] result() {
            queue.read(last, 0, Var.of(c).as(last.elementType()));
            return super.result();
        }
    }

    public static class Blas extends Gemm {
        @Override
        protected void prepare() {
            OpenBlas.requireFullSpeed();
            super.prepare();
        }

        @Benchmark
        @Override
        public void run() {
            OpenBlas.product(m, k, n, isDouble, isTransposed, MemoryUtil.memAddress(a), MemoryUtil.memAddress(b),
                    MemoryUtil.memAddress(c));
        }
    }
}
