package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Var;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** One side of a comparison. JMH times {@link #run}, in a JVM that runs nothing else. */
@State(Scope.Benchmark)
public abstract class Workload {
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private Blackhole blackhole;

    /** Makes the inputs, which must be the same on every side. */
    protected abstract void prepare() throws Exception;

    /** Does the work once, and returns when it is complete. */
    public abstract void run() throws Exception;

    /** What the first {@link #run} computed. */
    protected abstract float[] result() throws Exception;

    @Setup
    public void setUp(Blackhole sink) throws Exception {
        blackhole = sink;
        prepare();
        run();
        Fingerprint.of(result()).write(Path.of(System.getProperty(Fingerprint.PROPERTY)));
    }

    @TearDown
    public void tearDown() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
    }

    /** Closes the resource after the measurement, the latest first. */
    protected final <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    protected final void consume(int value) {
        blackhole.consume(value);
    }

    protected final void consume(Object value) {
        blackhole.consume(value);
    }

    /** Copies the array to the queue's device until the measurement ends. */
    protected final Var resident(CommandQueue queue, float[] array) {
        own(queue.data(Var.of(array).copyIn()));
        return Var.of(array).present();
    }

    /** The device's values of a resident array. */
    protected static float[] download(CommandQueue queue, float[] array) {
        queue.update(Var.of(array).toHost());
        return array;
    }
}
