package sample;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.Arrays;

/** Runs each built-in on the host, on constant data that is large enough to reach the vector loops. */
public final class EveryKernel {
    private static final int SIDE = 67;
    private static final int AREA = SIDE * SIDE;

    private EveryKernel() {
    }

    public static void main(String[] args) {
        float[] twos = filled(AREA, 2);
        float[] threes = filled(AREA, 3);
        try (CommandQueue queue = Device.host().newQueue()) {
            float[] result = filled(AREA, 1);
            queue.launch(Kernels.SAXPY, Range.of(AREA), 5f, twos, result);
            expect(result, 11);
            queue.launch(Kernels.SGEMM, Range.of(SIDE, SIDE), SIDE, 1f, twos, threes, 0f, result);
            expect(result, 6 * SIDE);
            for (int radius : new int[] {1, 2, 3, 9}) {
                int taps = (2 * radius + 1) * (2 * radius + 1);
                queue.launch(Kernels.CONVOLVE, Range.of(SIDE, SIDE), radius, Kernels.Edge.WRAP, filled(taps, 1), twos,
                        result);
                expect(result, 2 * taps);
            }
            float[] sum = {0};
            queue.launch(Kernels.SDOT, Range.of(AREA), twos, threes, Var.of(sum).reduce(Reduction.SUM));
            expect(sum, 6 * AREA);
        }
        System.out.println("every kernel is right");
    }

    private static float[] filled(int length, float value) {
        float[] array = new float[length];
        Arrays.fill(array, value);
        return array;
    }

    private static void expect(float[] array, float value) {
        if (!Arrays.equals(array, filled(array.length, value))) {
            throw new AssertionError("Expected " + value + " throughout " + Arrays.toString(array));
        }
    }
}
