package dev.gangway.bench;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.library.Bulk;
import dev.gangway.library.Order;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** Sorts and scans of random numbers. */
public abstract class Bulks extends Workload {
    @Param("16777216")
    public int n;
    @Param("false")
    public boolean floats;
    int[] ints;
    float[] reals;

    @Override
    protected void prepare() {
        Random random = new Random(1);
        ints = random.ints(floats ? 0 : n).toArray();
        reals = new float[floats ? n : 0];
        IntStream.range(0, reals.length).forEach(i -> reals[i] = (float) random.nextGaussian());
    }

    @Override
    protected float[] result() {
        float[] values = new float[n];
        IntStream.range(0, n).forEach(i -> values[i] = floats ? Math.abs(reals[i]) : ints[i] & 0xffff);
        return values;
    }

    public abstract static class Resident extends Bulks {
        final CommandQueue queue = own(Device.host().newQueue());
        DeviceBuffer data;

        final DeviceBuffer upload() {
            DeviceBuffer buffer = own(queue.device().allocate(floats ? float.class : int.class, n));
            queue.write(buffer, 0, floats ? Var.of(reals) : Var.of(ints));
            return buffer;
        }

        @Override
        protected void prepare() {
            super.prepare();
            data = upload();
        }

        @Override
        protected float[] result() {
            queue.read(data, 0, floats ? Var.of(reals) : Var.of(ints));
            return super.result();
        }
    }

    public static class Sort extends Resident {
        private DeviceBuffer unsorted;

        @Override
        protected void prepare() {
            super.prepare();
            unsorted = upload();
        }

        @Benchmark
        @Override
        public void run() {
            queue.copy(unsorted, 0, data, 0, n);
            Bulk.sort(queue, Order.ASCENDING, Var.of(data));
            queue.finish();
        }
    }

    public static class ParallelSort extends Bulks {
        private Object unsorted;

        @Override
        protected void prepare() {
            super.prepare();
            unsorted = floats ? reals.clone() : ints.clone();
        }

        @Benchmark
        @Override
        public void run() {
            System.arraycopy(unsorted, 0, floats ? reals : ints, 0, n);
            Arrays.parallelSort(ints);
            Arrays.parallelSort(reals);
        }
    }

    public static class Scan extends Resident {
        @Benchmark
        @Override
        public void run() {
            Bulk.scan(queue, Reduction.SUM, Var.of(data));
            queue.finish();
        }
    }

    public static class Loop extends Bulks {
        @Benchmark
        @Override
        public void run() {
            int[] values = ints;
            int sum = 0;
            for (int i = 0; i < values.length; i++) {
                sum += values[i];
                values[i] = sum;
            }
        }
    }

    public static class ParallelPrefix extends Bulks {
        @Benchmark
        @Override
        public void run() {
            Arrays.parallelPrefix(ints, Integer::sum);
        }
    }
}
