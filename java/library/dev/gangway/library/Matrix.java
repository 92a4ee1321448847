package dev.gangway.library;

import static dev.gangway.internal.Operations.NATIVE;
import static java.util.Objects.requireNonNull;

import dev.gangway.Var;

/**
 * An immutable row-major view of some data, which may be longer. What lies outside an output's view is left as it is.
 * Two views overlap only if they share an element.
 */
public final class Matrix {
    final Var data;
    /** Only the native library knows more of it than the sides. */
    final Var layout;
    private final long[] words;

    private Matrix(Var data, long[] words) {
        this.data = data;
        this.words = words;
        layout = Var.of(words);
    }

    /**
     * {@return a view of the first {@code rows * columns} elements}
     *
     * @param data the elements
     * @param rows the number of rows
     * @param columns the number of elements in each
     */
    public static Matrix of(float[] data, int rows, int columns) {
        return of(Var.of(data), rows, columns);
    }

    /**
     * {@return a view of the first {@code rows * columns} elements}
     *
     * @param data the elements
     * @param rows the number of rows
     * @param columns the number of elements in each
     */
    public static Matrix of(double[] data, int rows, int columns) {
        return of(Var.of(data), rows, columns);
    }

    /**
     * {@return a view of the first {@code rows * columns} elements}
     *
     * @param data the elements, which are signed
     * @param rows the number of rows
     * @param columns the number of elements in each
     */
    public static Matrix of(byte[] data, int rows, int columns) {
        return of(Var.of(data), rows, columns);
    }

    /**
     * {@return a view of the first {@code rows * columns} elements}
     *
     * @param data the elements, with the attributes that a launch would take
     * @param rows the number of rows
     * @param columns the number of elements in each
     */
    public static Matrix of(Var data, int rows, int columns) {
        return new Matrix(data, NATIVE.dense(requireNonNull(data, "data"), rows, columns));
    }

    /** {@return the same elements, with rows and columns exchanged} */
    public Matrix transposed() {
        return new Matrix(data, NATIVE.transposed(words));
    }

    /**
     * {@return a part of it, or of each matrix of its batch}
     *
     * @param row the first row
     * @param column the first column
     * @param rows the number of rows
     * @param columns the number of columns
     */
    public Matrix block(int row, int column, int rows, int columns) {
        return new Matrix(data, NATIVE.block(words, row, column, rows, columns));
    }

    /**
     * {@return this matrix and its followers} They must lie inside the data, and this must be no batch itself.
     *
     * @param count the number of matrices
     * @param step the elements from one to the next; 0 repeats an input
     */
    public Matrix batch(int count, long step) {
        return new Matrix(data, NATIVE.batch(words, count, step));
    }

    /** {@return the number of its rows} */
    public int rows() {
        return (int) words[0];
    }

    /** {@return the number of its columns} */
    public int columns() {
        return (int) words[1];
    }

    @Override
    public String toString() {
        return rows() + " x " + columns() + " in " + data;
    }
}
