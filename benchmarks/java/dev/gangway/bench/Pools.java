package dev.gangway.bench;

import com.jogamp.opencl.CLCommandQueue;
import com.jogamp.opencl.CLContext;
import com.jogamp.opencl.CLDevice;
import com.jogamp.opencl.CLPlatform;
import com.jogamp.opencl.util.concurrent.CLCommandQueuePool;
import com.jogamp.opencl.util.concurrent.CLQueueContext.CLSimpleQueueContext;
import com.jogamp.opencl.util.concurrent.CLQueueContextFactory;
import com.jogamp.opencl.util.concurrent.CLTask;
import dev.gangway.FinishAction;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Submits a batch of empty tasks to a pool of two queues on PoCL, and waits for each. Neither pool flushes. */
public abstract class Pools extends Workload {
    private static final int QUEUES = 2;
    private static final Integer ONE = 1;

    @Param("1")
    public int batch;

    /** Submits a task that returns {@link #ONE}. */
    abstract Future<Integer> submit();

    final int completeBatch() throws InterruptedException, ExecutionException {
        if (batch == 1) {
            return submit().get();
        }
        List<Future<Integer>> futures = new ArrayList<>(batch);
        for (int i = 0; i < batch; i++) {
            futures.add(submit());
        }
        int completed = 0;
        for (Future<Integer> future : futures) {
            completed += future.get();
        }
        return completed;
    }

    @Override
    protected float[] result() throws InterruptedException, ExecutionException {
        return new float[] {completeBatch()};
    }

    public static class Ours extends Pools {
        private final QueueTask<Integer> task = queue -> ONE;
        private QueuePool pool;

        @Override
        protected void prepare() {
            pool = own(QueuePool.builder().devices(List.of(Machine.device("pocl"))).queuesPerDevice(QUEUES)
                    .finishAction(FinishAction.DO_NOTHING).build());
        }

        @Override
        Future<Integer> submit() {
            return pool.submit(task);
        }

        @Benchmark
        @Override
        public void run() throws InterruptedException, ExecutionException {
            completeBatch();
        }
    }

    public static class JogAmp extends Pools implements ChainsSignals {
        private final CLTask<CLSimpleQueueContext, Integer> task = context -> ONE;
        private CLCommandQueuePool<CLSimpleQueueContext> pool;

        @Override
        protected void prepare() {
            CLDevice device = Arrays.stream(CLPlatform.listCLPlatforms())
                    .filter(platform -> platform.getName().contains(Machine.POCL)).findFirst()
                    .orElseThrow(() -> new IllegalStateException("PoCL is not installed")).listCLDevices()[0];
            CLDevice inContext = CLContext.create(device).getDevices()[0];
            List<CLCommandQueue> queues = Stream.generate(inContext::createCommandQueue).limit(QUEUES).toList();
            pool = CLCommandQueuePool.create(CLQueueContextFactory.createSimple("kernel void unused() {}"), queues);
            pool.setFinishAction(CLCommandQueuePool.FinishAction.DO_NOTHING);
            own(pool::release);
        }

        @Override
        Future<Integer> submit() {
            return pool.submit(task);
        }

        @Benchmark
        @Override
        public void run() throws InterruptedException, ExecutionException {
            completeBatch();
        }
    }
}
