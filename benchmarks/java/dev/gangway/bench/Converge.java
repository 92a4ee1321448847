package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The loop of {@code examples/jacobi}, on built-ins: rounds of small sweeps, and a norm that Java looks at in each. */
public class Converge extends Workload {
    private static final Range CELLS = Range.of(96, 64);
    private static final int LENGTH = 96 * 64;
    private static final int ROUNDS = 30;
    private static final int SWEEPS = 100;

    @Param("host")
    public String device;
    @Param("false")
    public boolean stalls;
    private final float[] norm = new float[1];
    private final float[] norms = new float[ROUNDS];
    private CommandQueue queue;
    private Var weights;
    private Var grid;
    private Var spare;

    @Override
    protected void prepare() {
        queue = own(Machine.device(device).newQueue());
        weights = resident(queue, new float[] {0, 0.25f, 0, 0.25f, 0, 0.25f, 0, 0.25f, 0});
        grid = resident(queue, Inputs.fractions(1, LENGTH));
        spare = resident(queue, new float[LENGTH]);
        if (!stalls) {
            resident(queue, norm);
        }
    }

    private void sweep() {
        for (int sweep = 0; sweep < SWEEPS; sweep += 2) {
            queue.launch(Kernels.CONVOLVE, CELLS, 1, Kernels.Edge.CLAMP, weights, grid, spare);
            queue.launch(Kernels.CONVOLVE, CELLS, 1, Kernels.Edge.CLAMP, weights, spare, grid);
        }
    }

    @Benchmark
    @Override
    public void run() {
        sweep();
        for (int round = 0; round < ROUNDS; round++) {
            norm[0] = 0;
            if (stalls) {
                queue.launch(Kernels.SDOT, Range.of(LENGTH), grid, grid, Var.of(norm).reduce(Reduction.SUM));
                if (round + 1 < ROUNDS) {
                    sweep();
                }
            } else {
                queue.update(Var.of(norm).toDevice());
                queue.launch(Kernels.SDOT, Range.of(LENGTH), grid, grid, Var.of(norm).present().reduce(Reduction.SUM));
                CompletableFuture<Void> fetched = queue.updateAsync(Var.of(norm).toHost());
                // The last of these rounds is the price of not waiting.
                sweep();
                queue.flush();
                fetched.join();
            }
            norms[round] = norm[0];
        }
        queue.finish();
    }

    @Override
    protected float[] result() {
        return norms;
    }
}
