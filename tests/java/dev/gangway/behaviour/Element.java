package dev.gangway.behaviour;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Kernel;
import dev.gangway.Var;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/** The six element types, so that one test can cover arrays and buffers of each. */
enum Element {
    BYTE(byte.class, 1, "char"),
    SHORT(short.class, 2, "short"),
    INT(int.class, 4, "int"),
    LONG(long.class, 8, "long"),
    FLOAT(float.class, 4, "float"),
    DOUBLE(double.class, 8, "double");

    final Class<?> type;
    final int bytes;
    final String inOpenCl;
    /** {@code source, target}: target += 2 * source. */
    final Kernel addTwice;
    /** {@code values}, then a result for each operator that suits the type. */
    final Kernel reduce;

    Element(Class<?> type, int bytes, String inOpenCl) {
        this.type = type;
        this.bytes = bytes;
        this.inOpenCl = inOpenCl;
        addTwice = Twins.twin("types", "add_twice_" + inOpenCl);
        reduce = Twins.twin("reductions", "reduce_" + inOpenCl);
    }

    /** Those that the queue's device can compute with. */
    static List<Element> on(CommandQueue queue) {
        return Stream.of(values()).filter(element -> element != DOUBLE || queue.device().supportsDoubles()).toList();
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    /** An array of this type, with each value cast to it. */
    Object array(int length, IntToLongFunction values) {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) {
            long value = narrow(values.applyAsLong(i));
            switch (this) {
                case BYTE -> Array.setByte(array, i, (byte) value);
                case SHORT -> Array.setShort(array, i, (short) value);
                case INT -> Array.setInt(array, i, (int) value);
                default -> Array.setLong(array, i, value);
            }
        }
        return array;
    }

    /** Wraps a value round as this integer type would. */
    long narrow(long value) {
        int unused = isReal() ? 0 : 64 - 8 * bytes;
        return value << unused >> unused;
    }

    Var var(Object array) {
        return switch (this) {
            case BYTE -> Var.of((byte[]) array);
            case SHORT -> Var.of((short[]) array);
            case INT -> Var.of((int[]) array);
            case LONG -> Var.of((long[]) array);
            case FLOAT -> Var.of((float[]) array);
            case DOUBLE -> Var.of((double[]) array);
        };
    }

    Buffer wrap(Object array) {
        return switch (this) {
            case BYTE -> ByteBuffer.wrap((byte[]) array);
            case SHORT -> ShortBuffer.wrap((short[]) array);
            case INT -> IntBuffer.wrap((int[]) array);
            case LONG -> LongBuffer.wrap((long[]) array);
            case FLOAT -> FloatBuffer.wrap((float[]) array);
            case DOUBLE -> DoubleBuffer.wrap((double[]) array);
        };
    }

    Buffer view(ByteBuffer storage) {
        return switch (this) {
            case BYTE -> storage;
            case SHORT -> storage.asShortBuffer();
            case INT -> storage.asIntBuffer();
            case LONG -> storage.asLongBuffer();
            case FLOAT -> storage.asFloatBuffer();
            case DOUBLE -> storage.asDoubleBuffer();
        };
    }

    Buffer readOnly(Buffer buffer) {
        return switch (this) {
            case BYTE -> ((ByteBuffer) buffer).asReadOnlyBuffer();
            case SHORT -> ((ShortBuffer) buffer).asReadOnlyBuffer();
            case INT -> ((IntBuffer) buffer).asReadOnlyBuffer();
            case LONG -> ((LongBuffer) buffer).asReadOnlyBuffer();
            case FLOAT -> ((FloatBuffer) buffer).asReadOnlyBuffer();
            case DOUBLE -> ((DoubleBuffer) buffer).asReadOnlyBuffer();
        };
    }

    /** Copies an array into a buffer from its start, and leaves the buffer unmoved. */
    Buffer put(Buffer buffer, Object array) {
        return switch (this) {
            case BYTE -> ((ByteBuffer) buffer).put(0, (byte[]) array);
            case SHORT -> ((ShortBuffer) buffer).put(0, (short[]) array);
            case INT -> ((IntBuffer) buffer).put(0, (int[]) array);
            case LONG -> ((LongBuffer) buffer).put(0, (long[]) array);
            case FLOAT -> ((FloatBuffer) buffer).put(0, (float[]) array);
            case DOUBLE -> ((DoubleBuffer) buffer).put(0, (double[]) array);
        };
    }

    /** Compares two arrays of this type. */
    void assertSameValues(Object expected, Object actual, String what) {
        assertArrayEquals(new Object[] {expected}, new Object[] {actual}, this + " " + what);
    }
}
