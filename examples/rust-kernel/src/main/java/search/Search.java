package search;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Range;
import dev.gangway.Var;
import java.util.Arrays;
import java.util.Random;

/** Finds the row of a matrix that is most like a query, with a Rust kernel from this application's own jar. */
public final class Search {
    private static final int ROWS = 50_000;
    private static final int WIDTH = 100;

    private Search() {
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        float[] rows = new float[ROWS * WIDTH];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = random.nextFloat() - 0.5f;
        }
        float[] query = Arrays.copyOfRange(rows, 31_415 * WIDTH, 31_416 * WIDTH);
        for (int i = 0; i < WIDTH; i++) {
            query[i] += (random.nextFloat() - 0.5f) / 10;
        }

        Device device = Device.selector().supporting(Scoring.SCORE).select();
        try (CommandQueue queue = device.newQueue()) {
            queue.enter(Var.of(rows).copyIn());
            for (Metric metric : Metric.values()) {
                float[] scores = new float[ROWS];
                Scoring.score(queue, Range.of(ROWS), metric, query, rows, scores);
                compareWithJava(metric, query, rows, scores);
                System.out.printf("%s: row %d (%s)%n", metric, best(scores), Scoring.SCORE.specialization(device));
            }
            queue.exit(Var.of(rows).delete());
        }
    }

    private static int best(float[] scores) {
        int best = 0;
        for (int row = 1; row < scores.length; row++) {
            if (scores[row] > scores[best]) {
                best = row;
            }
        }
        return best;
    }

    private static void compareWithJava(Metric metric, float[] query, float[] rows, float[] scores) {
        for (int row = 0; row < ROWS; row++) {
            double sum = 0;
            for (int i = 0; i < WIDTH; i++) {
                double q = query[i];
                double r = rows[row * WIDTH + i];
                sum += switch (metric) {
                    case EUCLIDEAN -> (q - r) * (q - r);
                    case MANHATTAN -> -Math.abs(q - r);
                    case DOT -> q * r;
                };
            }
            double expected = metric == Metric.EUCLIDEAN ? -Math.sqrt(sum) : sum;
            if (!(Math.abs(scores[row] - expected) < 1e-4)) {
                throw new AssertionError(metric + " of row " + row + " is " + expected + ", not " + scores[row]);
            }
        }
    }
}
