import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** A Spark job that searches with Gangway in each partition. The driver checks every result against plain Java. */
public final class Job {
    private static final int PARTITIONS = 400;

    private record Result(int partition, long[] counts, String executor, String pool) implements Serializable {
    }

    private Job() {
    }

    public static void main(String[] args) {
        float[] weights = Scoring.numbers(-1, Scoring.FEATURES * Scoring.CLASSES);
        List<Integer> partitions = IntStream.range(0, PARTITIONS).boxed().toList();
        Progress progress = new Progress();
        List<Result> results;
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("gangway-scoring"))) {
            spark.sc().addSparkListener(progress);
            Broadcast<float[]> shared = spark.broadcast(weights);
            results = spark.parallelize(partitions, PARTITIONS)
                    .map(partition -> new Result(partition, Scoring.withGangway(rowsOf(partition), shared.value()),
                            SparkEnv.get().executorId(), Scoring.Executor.POOL_ID))
                    .collect();
        }

        Map<String, Set<String>> pools = results.stream().collect(Collectors.groupingBy(Result::executor, TreeMap::new,
                Collectors.mapping(Result::pool, Collectors.toSet())));
        pools.forEach((executor, ids) -> System.out.printf("executor %s: %d partitions on %d pool%n", executor,
                results.stream().filter(result -> result.executor().equals(executor)).count(), ids.size()));
        long right = results.stream().filter(result -> Arrays.equals(result.counts(),
                Scoring.withPlainJava(rowsOf(result.partition()), weights))).map(Result::partition).distinct().count();
        System.out.println("tasks run again: " + progress.lost);
        System.out.println(right + " of " + PARTITIONS + " partitions agree with plain Java");
        if (right != PARTITIONS || pools.values().stream().anyMatch(ids -> ids.size() != 1)) {
            System.exit(1);
        }
    }

    private static float[] rowsOf(int partition) {
        return Scoring.numbers(partition, Scoring.ROWS * Scoring.FEATURES);
    }

    private static final class Progress extends SparkListener {
        private final AtomicInteger done = new AtomicInteger();
        private final AtomicInteger lost = new AtomicInteger();

        @Override
        public void onTaskEnd(SparkListenerTaskEnd end) {
            if (!end.taskInfo().successful()) {
                lost.incrementAndGet();
            } else if (done.incrementAndGet() % (PARTITIONS / 4) == 0) {
                System.out.println(100 * done.get() / PARTITIONS + "% done");
            }
        }
    }
}
