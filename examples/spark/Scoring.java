import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernels;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import java.util.SplittableRandom;
import java.util.UUID;

/** The work on one partition: multiplies its rows by a matrix of weights, and counts each row's best column. */
final class Scoring {
    static final int ROWS = 512;
    static final int FEATURES = 128;
    static final int CLASSES = 64;

    private Scoring() {
    }

    /** A pool cannot be serialized. A static one is made on first use in each executor, whose tasks then share it. */
    static final class Executor {
        static final QueuePool POOL = QueuePool.create(DeviceType.DEFAULT, FinishAction.FINISH, Kernels.SGEMM);
        static final String POOL_ID = UUID.randomUUID().toString();

        private Executor() {
        }
    }

    static long[] withGangway(float[] rows, float[] weights) {
        float[] scores = new float[ROWS * CLASSES];
        Executor.POOL.run(queue -> queue.launch(Kernels.SGEMM, Range.of(CLASSES, ROWS), FEATURES, 1f,
                Var.of(rows).copyIn(), Var.of(weights).copyIn(), 0f, Var.of(scores).copyOut())).join();
        return winners(scores);
    }

    static long[] withPlainJava(float[] rows, float[] weights) {
        float[] scores = new float[ROWS * CLASSES];
        for (int row = 0; row < ROWS; row++) {
            for (int feature = 0; feature < FEATURES; feature++) {
                for (int column = 0; column < CLASSES; column++) {
                    scores[row * CLASSES + column] +=
                            rows[row * FEATURES + feature] * weights[feature * CLASSES + column];
                }
            }
        }
        return winners(scores);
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

    private static long[] winners(float[] scores) {
        long[] counts = new long[CLASSES];
        for (int start = 0; start < scores.length; start += CLASSES) {
            int best = 0;
            for (int column = 1; column < CLASSES; column++) {
                if (scores[start + column] > scores[start + best]) {
                    best = column;
                }
            }
            counts[best]++;
        }
        return counts;
    }
}
