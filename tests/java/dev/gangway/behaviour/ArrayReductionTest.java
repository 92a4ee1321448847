package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnHost;
import dev.gangway.support.TestDevices;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** Reductions into arrays. */
@SuppressWarnings("try")
class ArrayReductionTest {
    private static final int LENGTH = TestDevices.size(20_480, 263);
    private static final int BINS = 7;
    private static final Kernel BINS_AND_TOTAL = Twins.twin("bins", "bins_and_total")
            .buildOptions("-DTYPE=int -DCOMBINE=a");

    /** The bins start one element into their mapping, and nothing goes to the last. */
    private static void check(CommandQueue queue, Element element, Reduction operator, String combine) {
        String doubles = element == Element.DOUBLE ? " -DDOUBLES" : "";
        Kernel kernel = Twins.rust("bins_" + element.inOpenCl).or(Twins.openCl("bins", "bins"))
                .buildOptions("-DTYPE=" + element.inOpenCl + " -DCOMBINE=" + combine + doubles);
        Random random = new Random(operator.ordinal());
        int[] places = random.ints(LENGTH, 0, BINS - 1).toArray();
        long[] values = random.longs(LENGTH, -100, 100).toArray();
        long[] expected = new long[BINS + 1];
        Arrays.fill(expected, 5);
        for (int i = 0; i < LENGTH; i++) {
            expected[1 + places[i]] = ReductionTest.apply(operator, expected[1 + places[i]], values[i]);
        }
        expected[BINS] = operator == Reduction.AND ? 1 : 5;
        for (boolean staysOnDevice : new boolean[] {false, true}) {
            Object bins = element.array(BINS + 1, i -> 5);
            Var result = element.var(bins).section(1, BINS).reduce(operator);
            try (DataRegion region = queue.data(element.var(bins))) {
                Runnable launch = () -> queue.launch(kernel, Range.of(LENGTH), places,
                        element.array(LENGTH, i -> values[i]), staysOnDevice ? result.present() : result);
                Device device = queue.device();
                if (element.bytes == 8 && !device.isHost() && !device.hasExtension("cl_khr_int64_base_atomics")) {
                    refused(IllegalArgumentException.class, launch::run, "64-bit atomics");
                    return;
                }
                launch.run();
            }
            element.assertSameValues(element.array(BINS + 1, i -> expected[i]), bins, operator.toString());
        }
    }

    @OnEveryDevice
    void everyTypeAddsUp(CommandQueue queue) {
        Element.on(queue).forEach(element -> check(queue, element, Reduction.SUM, "a+b"));
    }

    @OnEveryDevice
    void otherOperatorsStartAtTheirIdentities(CommandQueue queue) {
        check(queue, Element.FLOAT, Reduction.MIN, "min(a,b)");
        check(queue, Element.SHORT, Reduction.BIT_XOR, "a^b");
        check(queue, Element.INT, Reduction.AND, "a&&b");
    }

    @OnEveryDevice
    void anArrayGoesBesideASingleReductionAndMayHaveOneElement(CommandQueue queue) {
        for (int bins : ints(1, 256)) {
            int[] places = new Random(bins).ints(LENGTH, 0, bins).toArray();
            int[] expected = new int[bins];
            IntStream.of(places).forEach(place -> expected[place]++);
            int[] counts = new int[bins];
            int[] total = {0};
            queue.launch(BINS_AND_TOTAL, Range.of(LENGTH), places, Var.of(counts).reduce(Reduction.SUM),
                    Var.of(total).reduce(Reduction.SUM));
            assertArrayEquals(expected, counts);
            assertInts(total, IntStream.of(places).sum());
        }
    }

    @OnEveryDevice
    void groupMemoryLimitsOnlyOpenClC(CommandQueue queue) {
        int[] counts = new int[(int) (queue.device().localMemoryBytes() / Integer.BYTES) + 1];
        Runnable launch = () -> queue.launch(BINS_AND_TOTAL, Range.of(1), ints(counts.length - 1),
                Var.of(counts).reduce(Reduction.SUM), Var.of(ints(0)).reduce(Reduction.SUM));
        if (queue.device().isHost()) {
            launch.run();
        } else {
            refused(IllegalArgumentException.class, launch::run, "local memory");
        }
        assertEquals(queue.device().isHost() ? 1 : 0, counts[counts.length - 1]);
    }

    @OnEveryDevice
    void anArrayThatIsMappedInPartIsRefused(CommandQueue queue) {
        int[] counts = new int[4];
        try (DataRegion region = queue.data(Var.of(counts).section(0, 2))) {
            refused(DataException.class, () -> queue.launch(BINS_AND_TOTAL, Range.of(1), ints(0),
                    Var.of(counts).reduce(Reduction.SUM), Var.of(ints(0)).reduce(Reduction.SUM)), "partly");
        }
        assertInts(counts, 0, 0, 0, 0);
    }

    @OnHost
    void anIndexPastTheEndFailsTheLaunch(CommandQueue queue) {
        int[] counts = new int[2];
        refused(KernelException.class, () -> queue.launch(BINS_AND_TOTAL, Range.of(2), ints(1, 2),
                Var.of(counts).reduce(Reduction.SUM), Var.of(ints(0)).reduce(Reduction.SUM)), "reductions.rs");
        assertInts(counts, 0, 0);
    }
}
