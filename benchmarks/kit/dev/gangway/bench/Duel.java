package dev.gangway.bench;

import java.util.Arrays;

/** Times sides in turn, so that a change in the device's clock or load falls on all of them. */
final class Duel {
    private static final int ROUNDS = 9;
    private static final long BATCH_NANOS = 20_000_000;

    /** Work that may be left running, and the wait for all of it. */
    record Work(Runnable start, Runnable finish) {
        /** Work that is complete when the call returns. */
        static Work blocking(Runnable call) {
            return new Work(call, () -> { });
        }

        long nanos(int times) {
            long begun = System.nanoTime();
            for (int i = 0; i < times; i++) {
                start.run();
            }
            finish.run();
            return System.nanoTime() - begun;
        }
    }

    private Duel() {
    }

    /** For each side, the nanoseconds of one start in its median batch. */
    static double[] time(Work... sides) {
        int[] batches = Arrays.stream(sides).mapToInt(Duel::warmUp).toArray();
        double[][] nanos = new double[sides.length][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int side = 0; side < sides.length; side++) {
                nanos[side][round] = (double) sides[side].nanos(batches[side]) / batches[side];
            }
        }
        return Arrays.stream(nanos).mapToDouble(rounds -> Arrays.stream(rounds).sorted().toArray()[ROUNDS / 2])
                .toArray();
    }

    /** Finds how many starts fill a batch. The first may compile. */
    private static int warmUp(Work work) {
        work.nanos(1);
        int times = 1;
        while (work.nanos(times) < BATCH_NANOS) {
            times *= 2;
        }
        return times;
    }
}
