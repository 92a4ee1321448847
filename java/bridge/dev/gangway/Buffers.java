package dev.gangway;

import dev.gangway.Shared.Element;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Sees the six kinds of {@link Buffer} as one. */
final class Buffers {
    private Buffers() {
    }

    static Var toVar(Buffer buffer) {
        if (buffer instanceof ByteBuffer bytes) {
            return toVar(buffer, Element.BYTE, bytes.order());
        } else if (buffer instanceof ShortBuffer shorts) {
            return toVar(buffer, Element.SHORT, shorts.order());
        } else if (buffer instanceof IntBuffer ints) {
            return toVar(buffer, Element.INT, ints.order());
        } else if (buffer instanceof LongBuffer longs) {
            return toVar(buffer, Element.LONG, longs.order());
        } else if (buffer instanceof FloatBuffer floats) {
            return toVar(buffer, Element.FLOAT, floats.order());
        } else if (buffer instanceof DoubleBuffer doubles) {
            return toVar(buffer, Element.DOUBLE, doubles.order());
        }
        throw new IllegalArgumentException("a CharBuffer has no element type of a kernel; use a ShortBuffer");
    }

    private static Var toVar(Buffer buffer, int element, ByteOrder order) {
        // The copy keeps the position and the limit from changing under us.
        Buffer own = buffer.duplicate();
        long flags = Call.flags(order != ByteOrder.nativeOrder(), own.isReadOnly());
        long size = Elements.bytes(element);
        long start = own.position() * size;
        if (own.isDirect()) {
            return new Var(own, Call.directHead(element) | flags, start, own.remaining());
        }
        if (own.hasArray()) {
            long head = Call.arrayHead(element, element) | flags;
            return new Var(own.array(), head, own.arrayOffset() * size + start, own.remaining());
        }
        NativeLibrary.ensureLoaded();
        Object array = Native.backingArray(own);
        int arrayElement = Elements.code(array.getClass().getComponentType());
        start += Native.backingOffset(own) - Native.backingOffset(empty(arrayElement));
        return new Var(array, Call.arrayHead(element, arrayElement) | flags, start, own.remaining());
    }

    private static Buffer empty(int element) {
        return switch (element) {
            case Element.BYTE -> ByteBuffer.allocate(0);
            case Element.SHORT -> ShortBuffer.allocate(0);
            case Element.INT -> IntBuffer.allocate(0);
            case Element.LONG -> LongBuffer.allocate(0);
            case Element.FLOAT -> FloatBuffer.allocate(0);
            default -> DoubleBuffer.allocate(0);
        };
    }

    /** Lets the JDK throw if the memory of a direct buffer has been freed with its arena, or is another thread's. */
    static void checkAccess(Buffer direct) {
        if (direct.limit() == 0) {
            return;
        }
        if (direct instanceof ByteBuffer bytes) {
            bytes.get(0);
        } else if (direct instanceof ShortBuffer shorts) {
            shorts.get(0);
        } else if (direct instanceof IntBuffer ints) {
            ints.get(0);
        } else if (direct instanceof LongBuffer longs) {
            longs.get(0);
        } else if (direct instanceof FloatBuffer floats) {
            floats.get(0);
        } else {
            ((DoubleBuffer) direct).get(0);
        }
    }
}
