package dev.gangway;

import dev.gangway.Shared.RangeWords;
import java.util.Arrays;

/** The indices that a kernel runs over: one to three dimensions, perhaps cut into work-groups. It is immutable. */
public final class Range {
    /** The number of dimensions and three sizes, and then the same for the group. */
    private final long[] words;

    private Range(long... words) {
        NativeLibrary.ensureLoaded();
        Native.checkRange(words);
        this.words = words;
    }

    /**
     * {@return a range of one dimension}
     *
     * @param x its size, which may be 0
     */
    public static Range of(long x) {
        return new Range(1, x, 1, 1, RangeWords.NO_GROUP, 1, 1, 1);
    }

    /**
     * {@return a range of two dimensions}
     *
     * @param x the size of the dimension that varies fastest: the width
     * @param y the height
     */
    public static Range of(long x, long y) {
        return new Range(2, x, y, 1, RangeWords.NO_GROUP, 1, 1, 1);
    }

    /**
     * {@return a range of three dimensions}
     *
     * @param x the size of the dimension that varies fastest: the width
     * @param y the height
     * @param z the depth
     */
    public static Range of(long x, long y, long z) {
        return new Range(3, x, y, z, RangeWords.NO_GROUP, 1, 1, 1);
    }

    /**
     * {@return this range in work-groups of the given size} A kernel that uses barriers needs one.
     *
     * @param size one number for each dimension, which must divide the range's
     */
    public Range group(int... size) {
        if (size.length > RangeWords.MAX_DIMENSIONS) {
            throw new IllegalArgumentException("a group has 1 to 3 dimensions, not " + size.length);
        }
        long[] grouped = words.clone();
        grouped[RangeWords.GROUP] = size.length;
        for (int axis = 0; axis < size.length; axis++) {
            grouped[RangeWords.GROUP + 1 + axis] = size[axis];
        }
        return new Range(grouped);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Range range && Arrays.equals(words, range.words);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(words);
    }

    @Override
    public String toString() {
        boolean grouped = words[RangeWords.GROUP] != RangeWords.NO_GROUP;
        return "Range" + sizes(RangeWords.SIZES) + (grouped ? " in groups of " + sizes(RangeWords.GROUP) : "");
    }

    void writeTo(long[] call) {
        System.arraycopy(words, 0, call, 0, RangeWords.COUNT);
    }

    private String sizes(int at) {
        return Arrays.toString(Arrays.copyOfRange(words, at + 1, at + 1 + (int) words[at]));
    }
}
