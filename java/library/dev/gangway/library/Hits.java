package dev.gangway.library;

import java.util.Arrays;
import java.util.Objects;

/** The nearest rows of each query, best first. */
public final class Hits {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    final int[] allIndices;
    final float[] allScores;
    private final int queries;
    private final int each;

    Hits(int queries, int each) {
        if ((long) queries * each > LONGEST_ARRAY) {
            throw new IllegalArgumentException(each + " results for each of " + queries
                    + " queries do not fit an array; ask for fewer at a time");
        }
        this.queries = queries;
        this.each = each;
        allIndices = new int[queries * each];
        allScores = new float[queries * each];
    }

    /**
     * {@return the numbers of the rows}
     *
     * @param query the number of a row of the queries
     */
    public int[] indices(int query) {
        return Arrays.copyOfRange(allIndices, Objects.checkIndex(query, queries) * each, (query + 1) * each);
    }

    /**
     * {@return their dot products, cosines or distances}
     *
     * @param query the number of a row of the queries
     */
    public float[] scores(int query) {
        return Arrays.copyOfRange(allScores, Objects.checkIndex(query, queries) * each, (query + 1) * each);
    }
}
