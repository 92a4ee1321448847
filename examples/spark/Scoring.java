import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.QueuePool;
import dev.gangway.library.Hits;
import dev.gangway.library.Matrix;
import dev.gangway.library.Metric;
import dev.gangway.library.Search;
import java.util.SplittableRandom;
import java.util.UUID;

/** The work on one partition: finds the class whose vector is nearest to each row, and counts the rows of each. */
final class Scoring {
    static final int ROWS = 512;
    static final int FEATURES = 128;
    static final int CLASSES = 64;

    private Scoring() {
    }

    /** A pool cannot be serialized. A static one is made on first use in each executor, whose tasks then share it. */
    static final class Executor {
        static final QueuePool POOL = QueuePool.create(DeviceType.DEFAULT, FinishAction.FINISH);
        static final String POOL_ID = UUID.randomUUID().toString();

        private Executor() {
        }
    }

    static long[] withGangway(float[] rows, float[] classes) {
        Hits hits = Executor.POOL.submit(queue -> Search.nearest(queue, Metric.DOT,
                Matrix.of(classes, CLASSES, FEATURES), Matrix.of(rows, ROWS, FEATURES), 1)).join();
        long[] counts = new long[CLASSES];
        for (int row = 0; row < ROWS; row++) {
            counts[hits.indices(row)[0]]++;
        }
        return counts;
    }

    static long[] withPlainJava(float[] rows, float[] classes) {
        long[] counts = new long[CLASSES];
        for (int row = 0; row < ROWS; row++) {
            float[] scores = new float[CLASSES];
            int best = 0;
            for (int other = 0; other < CLASSES; other++) {
                for (int feature = 0; feature < FEATURES; feature++) {
                    scores[other] += rows[row * FEATURES + feature] * classes[other * FEATURES + feature];
                }
                best = scores[other] > scores[best] ? other : best;
            }
            counts[best]++;
        }
        return counts;
    }

    /** Stands in for real data. Small whole numbers make every sum exact, so results can be compared for equality. */
    static float[] numbers(long seed, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        float[] numbers = new float[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = random.nextInt(-8, 9);
        }
        return numbers;
    }
}
