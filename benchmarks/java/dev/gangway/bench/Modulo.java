package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** A kernel whose time goes to a remainder by one of its arguments, on PoCL. */
public class Modulo extends Workload {
    private static final int LENGTH = 1 << 20;
    private static final int DIVISOR = 1009;
    static final Kernel RESIDUES = Kernel.openCl("""
            kernel void residues(uint divisor, global float *sums) {
                uint i = get_global_id(0), mixed = i * 2654435761u;
                sums[i] = mixed % divisor + (mixed >> 3) % divisor + (mixed >> 6) % divisor + (mixed >> 9) % divisor;
            }
            """, "residues");

    @Param("true")
    public boolean specialized;
    private final float[] values = new float[LENGTH];
    private CommandQueue queue;
    private Kernel kernel;
    private Var sums;

    /** Makes sure that the body which ran is the one that the row names. */
    static void requireState(Kernel kernel, Device device, boolean specialized) {
        SpecializationKind state = kernel.specialization(device);
        if (state != (specialized ? SpecializationKind.SPECIALIZED : SpecializationKind.GENERIC)) {
            throw new IllegalStateException("the wrong body ran: the kernel is " + state);
        }
    }

    @Override
    protected void prepare() {
        queue = own(Machine.device("pocl").newQueue());
        kernel = specialized ? RESIDUES.specializeOn("divisor") : RESIDUES;
        sums = resident(queue, values);
    }

    @Benchmark
    @Override
    public void run() {
        queue.launch(kernel, Range.of(LENGTH), DIVISOR, sums);
        queue.finish();
    }

    @Override
    protected float[] result() {
        requireState(kernel, queue.device(), specialized);
        return download(queue, values);
    }
}
