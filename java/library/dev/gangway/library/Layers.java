package dev.gangway.library;

import static dev.gangway.internal.Operations.NATIVE;
import static java.util.Objects.requireNonNull;

import dev.gangway.CommandQueue;
import dev.gangway.Var;
import dev.gangway.internal.Operations.Name;
import java.util.Arrays;

/** The layers of a neural network, of {@code float}. They take batches, whose counts must match. */
public final class Layers {
    private Layers() {
    }

    /**
     * {@code y = activation(x * weights^T + bias)}.
     *
     * @param queue where it runs
     * @param x a row for each item
     * @param weights a row for each output, as models store them
     * @param bias one number for each output, or null
     * @param activation what is applied to each output
     * @param y a row for each item
     */
    public static void linear(CommandQueue queue, Matrix x, Matrix weights, Var bias, Activation activation, Matrix y) {
        Object[] args = {x.data, x.layout, weights.data, weights.layout, requireNonNull(activation, "activation"),
            y.data, y.layout, bias};
        NATIVE.call(Name.LINEAR, queue, bias == null ? Arrays.copyOf(args, args.length - 1) : args);
    }

    /**
     * {@code y += x}.
     *
     * @param queue where it runs
     * @param x of the shape of {@code y}, or a single row for all of its rows
     * @param y the sum
     */
    public static void add(CommandQueue queue, Matrix x, Matrix y) {
        NATIVE.call(Name.ADD, queue, x.data, x.layout, y.data, y.layout);
    }

    /**
     * Replaces each row by the softmax of {@code scale * x}. A row that is all minus infinity becomes zeros.
     *
     * @param queue where it runs
     * @param scale the factor of each element
     * @param x the rows
     */
    public static void softmax(CommandQueue queue, double scale, Matrix x) {
        NATIVE.call(Name.SOFTMAX, queue, scale, x.data, x.layout);
    }

    /**
     * Replaces each row by the softmax of {@code scale * x + mask}. A wholly masked row becomes zeros.
     *
     * @param queue where it runs
     * @param scale the factor of each element
     * @param x the rows
     * @param mask of the shape of {@code x}, or a single row for all of its rows; minus infinity masks an element
     */
    public static void softmax(CommandQueue queue, double scale, Matrix x, Matrix mask) {
        NATIVE.call(Name.SOFTMAX, queue, scale, x.data, x.layout, mask.data, mask.layout);
    }

    /**
     * Gives each row the length 1. A row of zeros stays as it is.
     *
     * @param queue where it runs
     * @param x the rows
     */
    public static void normalize(CommandQueue queue, Matrix x) {
        NATIVE.call(Name.NORMALIZE, queue, x.data, x.layout);
    }

    /**
     * Replaces each row by {@code (x - mean) / sqrt(variance + epsilon) * gain + bias}.
     *
     * @param queue where it runs
     * @param x the rows
     * @param gain one number for each column
     * @param bias one number for each column
     * @param epsilon 0 or more
     */
    public static void layerNorm(CommandQueue queue, Matrix x, Var gain, Var bias, double epsilon) {
        NATIVE.call(Name.LAYER_NORM, queue, x.data, x.layout, requireNonNull(gain, "gain"),
                requireNonNull(bias, "bias"), epsilon);
    }

    /**
     * Copies rows of a table. If {@code rows} is present, nothing waits to read it, so a number that is no row of
     * the table is a {@link dev.gangway.KernelException} of the next call that waits.
     *
     * @param queue where it runs
     * @param table the rows to choose from
     * @param rows an {@code int} for each row of the target: one list for a whole batch, or one for each matrix
     * @param target the chosen rows
     */
    public static void gather(CommandQueue queue, Matrix table, Var rows, Matrix target) {
        NATIVE.call(Name.GATHER, queue, table.data, table.layout, requireNonNull(rows, "rows"), target.data,
                target.layout);
    }
}
