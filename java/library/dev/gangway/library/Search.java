package dev.gangway.library;

import static dev.gangway.internal.Operations.NATIVE;
import static java.util.Objects.requireNonNull;

import dev.gangway.CommandQueue;
import dev.gangway.internal.Operations.Name;

/** Exact vector search, of {@code float} or {@code byte}. */
public final class Search {
    private Search() {
    }

    /**
     * {@return the best rows for each query} The lower index wins a tie, and a score that is NaN comes last.
     *
     * @param queue where it runs
     * @param metric what is best
     * @param rows a vector in each row; keep it present, or it is copied for each call
     * @param queries a vector of the same type and length in each row
     * @param k how many rows to find for each query, if there are that many
     */
    public static Hits nearest(CommandQueue queue, Metric metric, Matrix rows, Matrix queries, int k) {
        Hits hits = new Hits(queries.rows(), Math.max(0, Math.min(k, rows.rows())));
        NATIVE.call(Name.NEAREST, queue, requireNonNull(metric, "metric"), rows.data, rows.layout, queries.data,
                queries.layout, k, hits.allIndices, hits.allScores);
        return hits;
    }
}
