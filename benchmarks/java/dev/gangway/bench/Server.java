package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernels;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Many clients, each of which submits a request and waits for the answer: the dot product of two vectors that the
 * server keeps. Both servers have a worker for each core.
 */
public abstract class Server extends Workload {
    static final int CLIENTS = 64;
    static final String VECTOR_MODULE = "--add-modules=jdk.incubator.vector";

    private static final int LENGTH = 1 << 20;
    private static final long TAIL_SECONDS = 2;

    final float[] x = Inputs.signs(1, LENGTH);
    final float[] y = Inputs.signs(2, LENGTH);

    abstract Future<Float> submit();

    @Override
    protected float[] result() throws InterruptedException, ExecutionException {
        return new float[] {submit().get()};
    }

    /** Reports the time within which 99% of the requests are answered, after a warm-up as long as the measurement. */
    final void reportTail(String name, String what) throws Exception {
        prepare();
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        own(clients::shutdown);
        List<Long> nanos = new ArrayList<>();
        for (int pass = 0; pass < 2; pass++) {
            nanos.clear();
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(TAIL_SECONDS);
            Callable<List<Long>> client = () -> requestUntil(end);
            for (Future<List<Long>> times : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
                nanos.addAll(times.get());
            }
        }
        tearDown();
        Collections.sort(nanos);
        Figure.report(name, what, nanos.get(nanos.size() * 99 / 100) / 1e6, "ms", Double.NaN);
    }

    private List<Long> requestUntil(long end) throws Exception {
        List<Long> nanos = new ArrayList<>();
        for (long start = System.nanoTime(); start - end < 0; start = System.nanoTime()) {
            run();
            nanos.add(System.nanoTime() - start);
        }
        return nanos;
    }

    public static class Ours extends Server {
        private QueuePool pool;
        private QueueTask<Float> request;

        public static void main(String[] arguments) throws Exception {
            new Ours().reportTail("pool-server-p99", "the 99th percentile of a request's time in pool-server");
        }

        @Override
        protected void prepare() {
            CommandQueue loader = own(Device.host().newQueue());
            Var first = resident(loader, x);
            Var second = resident(loader, y);
            pool = own(QueuePool.builder().devices(List.of(Device.host())).queuesPerDevice(Machine.THREADS).build());
            request = queue -> {
                float[] sum = {0};
                queue.launch(Kernels.SDOT, Range.of(LENGTH), first, second, Var.of(sum).reduce(Reduction.SUM));
                return sum[0];
            };
        }

        @Override
        Future<Float> submit() {
            return pool.submit(request);
        }

        @Benchmark
        @Override
        public void run() throws InterruptedException, ExecutionException {
            submit().get();
        }
    }

    public static class Jdk extends Server {
        private final Callable<Float> request = () -> VectorDot.of(x, y);
        private ExecutorService executor;

        public static void main(String[] arguments) throws Exception {
            new Jdk().reportTail("pool-server-peer-p99", "the same for its peer, the JDK's executor");
        }

        @Override
        protected void prepare() {
            executor = Executors.newFixedThreadPool(Machine.THREADS);
            own(executor::shutdown);
        }

        @Override
        Future<Float> submit() {
            return executor.submit(request);
        }

        @Benchmark
        @Override
        public void run() throws InterruptedException, ExecutionException {
            submit().get();
        }
    }
}
