package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Var;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Looks for a thousand mappings, spread evenly over a table of many. */
public class Lookup extends Workload {
    private static final int SOUGHT = 1000;
    private static final int LENGTH = 4;

    @Param("100000")
    public int mappings;
    /** Whether the mappings are sections of one array, or each has an array of its own. */
    @Param("false")
    public boolean sections;
    private final Var[] sought = new Var[SOUGHT];
    private Device device;
    private int found;

    @Override
    protected void prepare() {
        device = Device.host();
        CommandQueue queue = own(device.newQueue());
        Var whole = Var.of(new float[mappings * LENGTH]);
        Var[] mapped = new Var[mappings];
        for (int i = 0; i < mappings; i++) {
            mapped[i] = sections ? whole.section((long) i * LENGTH, LENGTH) : Var.of(new float[LENGTH]);
            queue.enter(mapped[i].create());
        }
        own(() -> Arrays.stream(mapped).forEach(data -> queue.exit(data.delete())));
        // The step is coprime with the count, so this visits each in a scattered order.
        Arrays.setAll(sought, i -> mapped[i * 387 % SOUGHT * (mappings / SOUGHT)]);
    }

    @Benchmark
    @OperationsPerInvocation(SOUGHT)
    @Override
    public void run() {
        found = 0;
        for (Var data : sought) {
            found += device.isPresent(data) ? 1 : 0;
        }
    }

    @Override
    protected float[] result() {
        return new float[] {found};
    }
}
