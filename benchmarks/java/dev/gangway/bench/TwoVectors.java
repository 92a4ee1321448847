package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Var;
import org.openjdk.jmh.annotations.Param;

/** Work on two vectors, x and y, which each side keeps in its own memory. */
public abstract class TwoVectors extends Workload {
    @Param("16777216")
    public int n;

    /** The two on a device, and the Java array that y stands for. */
    record Resident(CommandQueue queue, Var x, Var y, float[] values) {
    }

    /** The addresses or the handles of a peer's copies. */
    record Copies(long x, long y) {
    }

    /** The first values of x for the seed 1, and of y for 2. */
    abstract float[] input(int seed);

    final Resident residentOn(Device device) {
        CommandQueue queue = own(device.newQueue());
        float[] y = input(2);
        return new Resident(queue, resident(queue, input(1)), resident(queue, y), y);
    }

    final Copies copiesForBlas() {
        OpenBlas.requireFullSpeed();
        return new Copies(OpenBlas.copyOf(input(1)), OpenBlas.copyOf(input(2)));
    }
}
