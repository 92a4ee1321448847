package dev.gangway.bench.enums;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One native call that carries an enum, beside one that carries an {@code int}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class EnumBenchmark {
    // The middle variant, as jnix tries them in turn.
    private Day day = Day.Thursday;
    private int ordinal = 3;
    private EnumSet<Day> days = EnumSet.of(Day.Monday, Day.Thursday, Day.Sunday);

    @Setup
    public void checkResults() {
        expect(ordinal, intIn(), ordinalIn(), constantIn(), constantInChecked(), nameIn(), jnixIn());
        expect(day.ordinal(), bareFieldIn());
        expect(1, setIn(), setInReordered(), setInChecked());
        expect(day, constantOut(), constantOutLocal(), jnixOut());
    }

    private static void expect(Object expected, Object... results) {
        if (!Arrays.stream(results).allMatch(expected::equals)) {
            throw new AssertionError("expected " + expected + ", but got " + Arrays.toString(results));
        }
    }

    @Benchmark
    public int intIn() {
        return Natives.intIn(ordinal);
    }

    @Benchmark
    public int bareFieldIn() {
        return Natives.bareFieldIn(day);
    }

    @Benchmark
    public int ordinalIn() {
        return Natives.ordinalIn(day.ordinal());
    }

    @Benchmark
    public int constantIn() {
        return Natives.constantIn(day);
    }

    @Benchmark
    public int constantInChecked() {
        return Natives.constantInChecked(day);
    }

    @Benchmark
    public int nameIn() {
        return Natives.nameIn(day);
    }

    @Benchmark
    public int jnixIn() {
        return Natives.jnixIn(day);
    }

    @Benchmark
    public int setIn() {
        return Natives.setIn(days);
    }

    @Benchmark
    public int setInReordered() {
        return Natives.setInReordered(days);
    }

    @Benchmark
    public int setInChecked() {
        return Natives.setInChecked(days);
    }

    @Benchmark
    public Object constantOut() {
        return Natives.constantOut(ordinal);
    }

    @Benchmark
    public Object constantOutLocal() {
        return Natives.constantOutLocal(ordinal);
    }

    @Benchmark
    public Object jnixOut() {
        return Natives.jnixOut(ordinal);
    }
}
