package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.Var;
import java.nio.FloatBuffer;
import org.lwjgl.BufferUtils;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** SAXPY on the host, with each vector in a place of the row's choice. */
public class InPlace extends Workload {
    private static final int LENGTH = Rows.VECTOR;

    /** Where a vector lies. */
    public enum Place { RESIDENT, WRAPPED, DIRECT }

    @Param("RESIDENT")
    public Place x;
    @Param("RESIDENT")
    public Place y;
    private CommandQueue queue;
    private Var source;
    private Var target;

    @Override
    protected void prepare() {
        queue = own(Device.host().newQueue());
        source = put(x, Inputs.fractions(1, LENGTH));
        target = put(y, Inputs.fractions(2, LENGTH));
    }

    private Var put(Place place, float[] values) {
        FloatBuffer direct = BufferUtils.createFloatBuffer(LENGTH).put(0, values);
        return switch (place) {
            case RESIDENT -> resident(queue, values);
            case WRAPPED -> Var.of(own(queue.device().wrap(direct)));
            case DIRECT -> Var.of(direct);
        };
    }

    @Benchmark
    @Override
    public void run() {
        queue.launch(Kernels.SAXPY, Range.of(LENGTH), Saxpy.A, source, target);
        queue.finish();
    }

    @Override
    protected float[] result() {
        float[] copy = new float[LENGTH];
        queue.launch(Kernels.SAXPY, Range.of(LENGTH), 1f, target, copy);
        return copy;
    }
}
