package dev.gangway;

import dev.gangway.Shared.Element;
import dev.gangway.internal.Operations;
import java.lang.ref.Reference;
import java.util.Objects;

/** Makes the library's native calls. */
final class NativeOperations implements Operations {
    @Override
    public Number call(Name name, CommandQueue queue, Object... args) {
        long handle = Objects.requireNonNull(queue, "queue").handle();
        try (Call call = Call.ofArguments(args)) {
            switch (name) {
                case GEMM -> Native.gemm(handle, call);
                case NEAREST -> Native.nearest(handle, call);
                case LINEAR -> Native.linear(handle, call);
                case ADD -> Native.add(handle, call);
                case SOFTMAX -> Native.softmax(handle, call);
                case NORMALIZE -> Native.normalize(handle, call);
                case LAYER_NORM -> Native.layerNorm(handle, call);
                case GATHER -> Native.gather(handle, call);
                case SCAN -> Native.scan(handle, call);
                case SORT -> Native.sort(handle, call);
                case HISTOGRAM -> Native.histogram(handle, call);
                case SELECT -> {
                    return Native.select(handle, call);
                }
                default -> {
                    return number(Native.reduce(handle, call), ((Var) args[1]).element());
                }
            }
            return null;
        } finally {
            Reference.reachabilityFence(args);
            Reference.reachabilityFence(queue);
        }
    }

    private static Number number(long bits, int element) {
        return switch (element) {
            case Element.INT -> (Number) (int) bits;
            case Element.FLOAT -> (Number) Float.intBitsToFloat((int) bits);
            case Element.DOUBLE -> (Number) Double.longBitsToDouble(bits);
            default -> (Number) bits;
        };
    }

    @Override
    public long[] dense(Var data, int rows, int columns) {
        NativeLibrary.ensureLoaded();
        return Native.denseLayout(data.length, rows, columns);
    }

    @Override
    public long[] transposed(long[] layout) {
        return Native.transposedLayout(layout);
    }

    @Override
    public long[] block(long[] layout, int row, int column, int rows, int columns) {
        return Native.blockLayout(layout, row, column, rows, columns);
    }

    @Override
    public long[] batch(long[] layout, int count, long step) {
        return Native.batchLayout(layout, count, step);
    }
}
