package dev.gangway.library;

import static dev.gangway.internal.Operations.NATIVE;
import static java.util.Objects.requireNonNull;

import dev.gangway.CommandQueue;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.internal.Operations.Name;

/** Operations on whole arrays of {@code int}, {@code long}, {@code float} or {@code double}. */
public final class Bulk {
    private Bulk() {
    }

    /**
     * {@return all the values, combined in any order, in their own type} Without any, it is the identity.
     *
     * @param queue where it runs
     * @param operator how two values combine
     * @param values the data
     */
    public static Number reduce(CommandQueue queue, Reduction operator, Var values) {
        return NATIVE.call(Name.REDUCE, queue, requireNonNull(operator, "operator"), requireNonNull(values, "values"));
    }

    /**
     * Replaces each value by it and all before it, combined.
     *
     * @param queue where it runs
     * @param operator how two values combine
     * @param values the data
     */
    public static void scan(CommandQueue queue, Reduction operator, Var values) {
        NATIVE.call(Name.SCAN, queue, requireNonNull(operator, "operator"), requireNonNull(values, "values"));
    }

    /**
     * Sorts an array.
     *
     * @param queue where it runs
     * @param order which keys come first
     * @param keys the data
     */
    public static void sort(CommandQueue queue, Order order, Var keys) {
        NATIVE.call(Name.SORT, queue, requireNonNull(order, "order"), requireNonNull(keys, "keys"));
    }

    /**
     * Sorts an array, and moves the elements of another with it. Equal keys keep their order.
     *
     * @param queue where it runs
     * @param order which keys come first
     * @param keys the data
     * @param values one for each key, of any of the four types
     */
    public static void sort(CommandQueue queue, Order order, Var keys, Var values) {
        NATIVE.call(Name.SORT, queue, requireNonNull(order, "order"), requireNonNull(keys, "keys"),
                requireNonNull(values, "values"));
    }

    /**
     * {@return how many values pass a test} Their indices are written in order.
     *
     * @param queue where it runs
     * @param values the data
     * @param test how a value must compare with the bound
     * @param bound any number; the comparison is exact
     * @param indices {@code int}s with room for them; the rest is left as it is
     */
    public static int select(CommandQueue queue, Var values, Comparison test, Number bound, Var indices) {
        return NATIVE.call(Name.SELECT, queue, requireNonNull(values, "values"), requireNonNull(test, "test"),
                requireNonNull(bound, "bound"), requireNonNull(indices, "indices")).intValue();
    }

    /**
     * Counts the values in equal bins over {@code low <= value < high}, and ignores the others. The device must have
     * doubles.
     *
     * @param queue where it runs
     * @param values the data
     * @param low the start of the first bin
     * @param high the end of the last bin
     * @param counts an {@code int} for each bin, which is set
     */
    public static void histogram(CommandQueue queue, Var values, double low, double high, Var counts) {
        NATIVE.call(Name.HISTOGRAM, queue, requireNonNull(values, "values"), low, high,
                requireNonNull(counts, "counts"));
    }
}
