package dev.gangway;

import java.lang.reflect.Method;
import java.nio.Buffer;

/** Knows the buffers whose memory can be freed while they are reachable. The JDK has those from version 21 on. */
final class Arenas {
    private static final Method SEGMENT_OF = method("ofBuffer", Buffer.class);
    private static final Method SCOPE_OF = method("scope");

    private Arenas() {
    }

    /** Refuses data that Gangway could not hold on to after the call has returned. */
    static void refuseCloseable(Var var) {
        try {
            if (var.data instanceof Buffer buffer && SEGMENT_OF != null
                    && Native.isCloseable(SCOPE_OF.invoke(SEGMENT_OF.invoke(null, buffer)))) {
                throw new IllegalArgumentException("the buffer's Arena could be closed while the device uses it; take "
                        + "the memory from Arena.ofAuto() or ByteBuffer.allocateDirect");
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("the JDK does not tell whose memory the buffer has", e);
        }
    }

    private static Method method(String name, Class<?>... parameters) {
        try {
            boolean hasArenas = Runtime.version().feature() >= 21;
            return hasArenas ? Class.forName("java.lang.foreign.MemorySegment").getMethod(name, parameters) : null;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError("it is public API", e);
        }
    }
}
