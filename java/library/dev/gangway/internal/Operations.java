package dev.gangway.internal;

import dev.gangway.CommandQueue;
import dev.gangway.Var;

/** The native calls of the library, which only the package {@code dev.gangway} can make. */
public interface Operations {
    /** The one implementation. */
    Operations NATIVE = load();

    /** The calls that take a queue. {@code numeric.rs} of the bridge says what their arguments are. */
    enum Name {
        GEMM, NEAREST, LINEAR, ADD, SOFTMAX, NORMALIZE, LAYER_NORM, GATHER, REDUCE, SCAN, SORT, SELECT, HISTOGRAM
    }

    /** {@return the call's result, or null} */
    Number call(Name name, CommandQueue queue, Object... args);

    /** {@return a matrix's layout, which starts with its rows and its columns} */
    long[] dense(Var data, int rows, int columns);

    long[] transposed(long[] layout);

    long[] block(long[] layout, int row, int column, int rows, int columns);

    long[] batch(long[] layout, int count, long step);

    private static Operations load() {
        try {
            var constructor = Class.forName(Var.class.getPackageName() + ".NativeOperations").getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Operations) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a class of Gangway's jar has been removed or renamed", e);
        }
    }
}
