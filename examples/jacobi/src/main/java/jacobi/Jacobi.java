package jacobi;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.QueueStats;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** Finds the steady temperature of a plate with one hot edge. The grid goes to the device once, and comes back once. */
public final class Jacobi {
    private static final int WIDTH = 96;
    private static final int HEIGHT = 64;
    private static final float HOT = 100;
    private static final float TOLERANCE = 1e-3f;
    /** Even, so that each round ends in the grid that it began with. */
    private static final int SWEEPS_PER_ROUND = 100;

    private Jacobi() {
    }

    /** Relaxes the grid until no cell changes by more than the tolerance, and returns the number of tests. */
    @SuppressWarnings("try")
    private static int solve(CommandQueue queue, float[] grid) {
        float[] spare = new float[grid.length];
        float[] change = new float[1];
        int rounds = 0;
        try (DataRegion resident = queue.data(Var.of(grid).copy(), Var.of(spare).create(), Var.of(change).create())) {
            sweep(queue, grid, spare);
            do {
                change[0] = 0;
                queue.update(Var.of(change).toDevice());
                // The result stays on the device, so this does not wait either.
                Var largest = Var.of(change).present().reduce(Reduction.MAX);
                Heat.compare(queue, Range.of(grid.length), spare, grid, largest);
                CompletableFuture<Void> fetched = queue.updateAsync(Var.of(change).toHost());
                // The device has the next round to work on while Java looks at this one.
                sweep(queue, grid, spare);
                queue.flush();
                fetched.join();
                rounds++;
            } while (change[0] > TOLERANCE);
        }
        return rounds;
    }

    /** Both arrays are present, so these launches copy nothing and do not wait for their kernels. */
    private static void sweep(CommandQueue queue, float[] grid, float[] spare) {
        for (int sweep = 0; sweep < SWEEPS_PER_ROUND; sweep += 2) {
            Heat.relax(queue, Range.of(WIDTH, HEIGHT), grid, spare);
            Heat.relax(queue, Range.of(WIDTH, HEIGHT), spare, grid);
        }
    }

    /** Solves the plate on every device, and checks each result. */
    public static void main(String[] arguments) {
        float[] expected = coldPlate();
        int expectedRounds = solveInJava(expected);
        for (Device device : Device.list(DeviceType.ALL)) {
            try (CommandQueue queue = device.newQueue()) {
                float[] grid = coldPlate();
                int rounds = solve(queue, grid);

                // Each round's reduction moves one float each way.
                QueueStats stats = queue.stats();
                double uploads = (double) (stats.bytesToDevice() / Float.BYTES - rounds) / grid.length;
                double downloads = (double) (stats.bytesToHost() / Float.BYTES - rounds) / grid.length;
                System.out.printf("%s: %.2f degrees in the middle after %d launches; grids moved: %.0f up, %.0f down%n",
                        device.name(), grid[HEIGHT / 2 * WIDTH + WIDTH / 2], stats.launches(), uploads, downloads);
                require(uploads == 1 && downloads == 1, "the grid did not move exactly once each way");
                require(rounds == expectedRounds, rounds + " rounds, but plain Java took " + expectedRounds);
                require(largestDifference(grid, expected) < TOLERANCE, "the result differs from plain Java's");
            }
        }
    }

    private static float[] coldPlate() {
        float[] grid = new float[WIDTH * HEIGHT];
        Arrays.fill(grid, 0, WIDTH, HOT);
        return grid;
    }

    private static int solveInJava(float[] grid) {
        int rounds = 0;
        float change;
        do {
            change = sweepInJava(grid);
            rounds++;
        } while (change > TOLERANCE);
        sweepInJava(grid);
        return rounds;
    }

    /** Returns the largest change of the last sweep. */
    private static float sweepInJava(float[] grid) {
        float[] old = new float[grid.length];
        for (int sweep = 0; sweep < SWEEPS_PER_ROUND; sweep++) {
            System.arraycopy(grid, 0, old, 0, grid.length);
            for (int y = 1; y < HEIGHT - 1; y++) {
                for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++) {
                    grid[i] = 0.25f * (old[i - 1] + old[i + 1] + old[i - WIDTH] + old[i + WIDTH]);
                }
            }
        }
        return largestDifference(old, grid);
    }

    private static float largestDifference(float[] a, float[] b) {
        float largest = 0;
        for (int i = 0; i < a.length; i++) {
            largest = Math.max(largest, Math.abs(a[i] - b[i]));
        }
        return largest;
    }

    private static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new IllegalStateException(complaint);
        }
    }
}
