package dev.gangway.bench;

import java.util.EnumSet;
import org.openjdk.jmh.annotations.Benchmark;

/** One native call into a library that uses gangway-enums alone, or a peer. */
public abstract class EnumCrossing extends Workload {
    // The middle day: jnix tries the variants in turn, and it has the same ordinal on both sides.
    Day day = Day.Thursday;
    int ordinal = day.ordinal();
    EnumSet<Day> days = EnumSet.of(Day.Thursday, Day.Saturday, Day.Sunday);

    private static native void bind();

    private static native int intIn(int ordinal);

    private static native int bareFieldIn(Day day);

    private static native int constantIn(Day day);

    private static native int constantInChecked(Object day);

    private static native int nameIn(Day day);

    private static native int jnixIn(Day day);

    private static native int setIn(EnumSet<Day> days);

    private static native Day constantOut(int ordinal);

    private static native Day jnixOut(int ordinal);

    abstract int cross();

    @Override
    protected void prepare() {
        System.loadLibrary("enums_bench");
        bind();
    }

    @Benchmark
    @Override
    public void run() {
        consume(cross());
    }

    @Override
    protected float[] result() {
        return new float[] {cross()};
    }

    public static class Int extends EnumCrossing {
        @Override
        int cross() {
            return intIn(ordinal);
        }
    }

    public static class BareField extends EnumCrossing {
        @Override
        int cross() {
            return bareFieldIn(day);
        }
    }

    public static class Constant extends EnumCrossing {
        @Override
        int cross() {
            return constantIn(day);
        }
    }

    public static class Checked extends EnumCrossing {
        @Override
        int cross() {
            return constantInChecked(day);
        }
    }

    public static class Name extends EnumCrossing {
        @Override
        int cross() {
            return nameIn(day);
        }
    }

    public static class Jnix extends EnumCrossing {
        @Override
        int cross() {
            return jnixIn(day);
        }
    }

    public static class Set extends EnumCrossing {
        @Override
        int cross() {
            return setIn(days);
        }
    }

    public static class Out extends EnumCrossing {
        @Override
        int cross() {
            return constantOut(ordinal).ordinal();
        }
    }

    public static class JnixOut extends EnumCrossing {
        @Override
        int cross() {
            return jnixOut(ordinal).ordinal();
        }
    }
}
