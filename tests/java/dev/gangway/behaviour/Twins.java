package dev.gangway.behaviour;

import dev.gangway.CommandQueue;
import dev.gangway.DeviceBuffer;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Var;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** The suite's kernels. Each has a Rust body from tests/fixtures/behaviour and an OpenCL C body from a resource. */
final class Twins {
    /** {@code factor, amount, values}: values = values * factor + amount. */
    static final Kernel AFFINE = twin("data", "affine");
    /** {@code source, target}: target += source. */
    static final Kernel ACCUMULATE = twin("data", "accumulate");
    /** {@code source, target}: target = source, backwards. */
    static final Kernel REVERSE = twin("data", "reverse");
    /** {@code left, right, target}: target = left + right. */
    static final Kernel PAIR_SUM = twin("data", "pair_sum");
    /** {@code ones, tens}: ones += 1, tens += 10. */
    static final Kernel BUMP_BOTH = twin("data", "bump_both");
    /** {@code values, counts}: counts[value]++. */
    static final Kernel HISTOGRAM = twin("data", "histogram");
    /** {@code places}: seven numbers for each index: its visits, its x, y and z, and the range's size. */
    static final Kernel LOCATE = twin("data", "locate");
    /** {@code values, result}: reduces. */
    static final Kernel FOLD = twin("groups", "fold");
    /** {@code length, values, scratch, sums}: group g adds (g + 1) * values to scratch, and stores its sum. */
    static final Kernel PRIVATE_SUM = twin("groups", "private_sum");
    /** {@code own, target}: group g adds g + 1 to own[0], and stores that. */
    static final Kernel BUMP_FIRST = twin("groups", "bump_first");
    /** {@code length, table, target}: target[i] = table[i % length]. */
    static final Kernel LOOK_UP = twin("groups", "look_up");
    /** {@code source, scratch, target}: reverses each group, through a barrier. */
    static final Kernel MIRROR = twin("groups", "mirror");
    /** {@code source, cached, own, zeroed, total, target}, with a barrier and a {@code __local} variable. */
    static final Kernel EVERY_CLAUSE = twin("groups", "every_clause");
    /** Stores its eight integers and two reals. */
    static final Kernel SCALARS = twin("types", "scalars");
    /** The same for a device without doubles, where both reals are floats. OpenCL only. */
    static final Kernel NARROW_SCALARS = openCl("types", "scalars");
    /** {@code offset, points}: points += offset, on vectors of four floats. */
    static final Kernel TRANSLATE = twin("types", "translate");
    /** {@code fuse, source, target}: copies, and panics at the index fuse. Rust only. */
    static final Kernel EXPLODE = rust("explode");

    /** What {@link #divide} stores. */
    enum Outcome { QUOTIENT, REMAINDER, ROUNDED_DOWN }

    private Twins() {
    }

    /** A new kernel {@code outcome, divisor, amount, values}. Rust has variants for the divisors 2, 3, 5 and 7. */
    static Kernel divide() {
        return rust("divide").or(openCl("constants", "divide").enums(Outcome.class));
    }

    static Kernel twin(String source, String name) {
        return rust(name).or(openCl(source, name));
    }

    static Kernel rust(String name) {
        Path folder = Path.of(System.getProperty("gangway.test.fixtures"));
        return Kernel.rust(folder.resolve(System.mapLibraryName("behaviour_fixture")), name);
    }

    static Kernel openCl(String source, String name) {
        try (InputStream stream = Twins.class.getResourceAsStream(source + ".cl")) {
            return Kernel.openCl(new String(stream.readAllBytes(), StandardCharsets.UTF_8), name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Launches an addition to the first {@code length} values. */
    static void add(CommandQueue queue, int amount, long length, Object values) {
        queue.launch(AFFINE, Range.of(length), 1, amount, values);
    }

    /** Launches a multiplication of the first {@code length} values. */
    static void multiply(CommandQueue queue, int factor, long length, Object values) {
        queue.launch(AFFINE, Range.of(length), factor, 0, values);
    }

    /** The device's values of a present array, which stays as it is. */
    static int[] onDevice(CommandQueue queue, int[] present) {
        try (DeviceBuffer view = queue.buffer(Var.of(present).useDevice())) {
            return onDevice(queue, view);
        }
    }

    static int[] onDevice(CommandQueue queue, DeviceBuffer buffer) {
        int[] values = Ints.filled((int) buffer.length(), -1);
        queue.read(buffer, 0, Var.of(values));
        return values;
    }
}
