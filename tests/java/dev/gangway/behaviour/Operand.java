package dev.gangway.behaviour;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.gangway.CommandQueue;
import dev.gangway.DeviceBuffer;
import dev.gangway.Var;
import dev.gangway.library.Matrix;
import java.lang.reflect.Array;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/**
 * A batch of matrices for the library, at a random place in a longer array: a section, a block, perhaps transposed, and
 * absent, present or in a buffer. It knows where each element is without asking Gangway.
 */
final class Operand implements AutoCloseable {
    /** An element of a result. */
    interface Expected {
        double at(int matrix, int row, int column);
    }

    private enum Home { ABSENT, PRESENT, BUFFER }

    final int count;
    final int rows;
    final int columns;
    private final CommandQueue queue;
    private final Object array;
    private final double[] before;
    private final Home home;
    private final boolean isTransposed;
    private final int[] margins;
    private final int pitch;
    private final int step;
    private DeviceBuffer buffer;
    private boolean isPlaced;

    /** {@code shape} is the count, the rows and the columns. */
    Operand(CommandQueue queue, Random random, Class<?> type, DoubleSupplier values, int... shape) {
        this.queue = queue;
        count = shape[0];
        rows = shape[1];
        columns = shape[2];
        home = Home.values()[random.nextInt(Home.values().length)];
        isTransposed = random.nextInt(3) == 0;
        // Before the section, above the block, to its left and right, and between the matrices.
        margins = random.nextBoolean() ? new int[5] : random.ints(5, 0, 4).toArray();
        pitch = margins[2] + (isTransposed ? rows : columns) + margins[3];
        step = (margins[1] + (isTransposed ? columns : rows)) * pitch + margins[4];
        array = Array.newInstance(type, margins[0] + Math.max(count, 1) * step + 2);
        before = new double[Array.getLength(array)];
        for (int i = 0; i < before.length; i++) {
            put(i, values.getAsDouble());
        }
    }

    private void put(int at, double value) {
        if (array instanceof float[] floats) {
            floats[at] = (float) value;
        } else if (array instanceof double[] doubles) {
            doubles[at] = value;
        } else {
            ((byte[]) array)[at] = (byte) value;
        }
        before[at] = Array.getDouble(array, at);
    }

    private int place(int matrix, int row, int column) {
        return margins[0] + matrix * step + (margins[1] + (isTransposed ? column : row)) * pitch + margins[2]
                + (isTransposed ? row : column);
    }

    /** Its value before the call. */
    double get(int matrix, int row, int column) {
        return before[place(matrix, row, column)];
    }

    double[] row(int matrix, int row) {
        return IntStream.range(0, columns).mapToDouble(column -> get(matrix, row, column)).toArray();
    }

    void set(int matrix, int row, int column, double value) {
        put(place(matrix, row, column), value);
    }

    private Var whole() {
        return array instanceof float[] floats ? Var.of(floats)
                : array instanceof double[] doubles ? Var.of(doubles) : Var.of((byte[]) array);
    }

    /** Puts it on the device if it is to be there, after which {@link #set} makes no difference. */
    Matrix matrix() {
        if (!isPlaced && home == Home.PRESENT) {
            queue.enter(whole().copyIn());
        } else if (!isPlaced && home == Home.BUFFER) {
            buffer = queue.device().allocate(array.getClass().getComponentType(), before.length);
            queue.write(buffer, 0, whole());
        }
        isPlaced = true;
        Var data = (buffer == null ? whole() : Var.of(buffer)).section(margins[0], before.length - margins[0]);
        int lines = isTransposed ? columns : rows;
        Matrix block = Matrix.of(data, margins[1] + lines, pitch)
                .block(margins[1], margins[2], lines, isTransposed ? rows : columns);
        Matrix one = isTransposed ? block.transposed() : block;
        return count == 1 && step % 2 == 0 ? one : one.batch(count, step);
    }

    /** Each element must be within the tolerance, times its size if that is above 1, and all else as it was. */
    void check(String what, double tolerance, Expected expected) {
        if (home == Home.PRESENT) {
            queue.update(whole().toHost());
        } else if (home == Home.BUFFER) {
            queue.read(buffer, 0, whole());
        }
        boolean[] isInside = new boolean[before.length];
        for (int i = 0; i < count * rows * columns; i++) {
            int matrix = i / columns / rows;
            int at = place(matrix, i / columns % rows, i % columns);
            double wanted = expected.at(matrix, i / columns % rows, i % columns);
            double found = Array.getDouble(array, at);
            if (Double.compare(wanted, found) != 0 && !(Double.isFinite(wanted)
                    && Math.abs(found - wanted) <= tolerance * Math.max(1, Math.abs(wanted)))) {
                fail(what + ": element " + i + " of " + this + " is " + found + ", not " + wanted);
            }
            isInside[at] = true;
        }
        for (int i = 0; i < before.length; i++) {
            if (!isInside[i]) {
                assertEquals(before[i], Array.getDouble(array, i), () -> what + " changed what is outside " + this);
            }
        }
    }

    /** The same, for a result that is known a row at a time. */
    void checkRows(String what, double tolerance, BiFunction<Integer, Integer, double[]> expected) {
        double[][] all = IntStream.range(0, count * rows).mapToObj(row -> expected.apply(row / rows, row % rows))
                .toArray(double[][]::new);
        check(what, tolerance, (matrix, row, column) -> all[matrix * rows + row][column]);
    }

    @Override
    public void close() {
        if (buffer != null) {
            buffer.close();
        } else if (isPlaced && home == Home.PRESENT) {
            queue.exit(whole().delete());
        }
    }

    @Override
    public String toString() {
        return count + " x " + rows + " x " + columns + ", " + home + (isTransposed ? ", transposed" : "");
    }
}
