package dev.gangway.behaviour;

import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataRegion;
import dev.gangway.Kernel;
import dev.gangway.LogLevel;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.LogCapture;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.OnOpenCl;
import java.util.List;

/** Launches that follow the rules, and are seldom what their author meant. */
@SuppressWarnings("try")
class PitfallsTest {
    /** Runs it twice, and expects one warning with all these parts, or none if there are none. */
    private static void warns(Runnable launch, String... parts) {
        try (LogCapture log = LogCapture.at(LogLevel.LOG_WARNING)) {
            launch.run();
            launch.run();
            List<String> warnings = log.messages(LogLevel.LOG_WARNING).stream()
                    .filter(text -> text.startsWith("argument")).toList();
            assertEquals(Math.min(parts.length, 1), warnings.size(), warnings::toString);
            for (String part : parts) {
                assertTrue(warnings.get(0).contains(part), warnings::toString);
            }
        }
    }

    @OnEveryDevice
    void copyOutForAnInputFeedsItZeros(CommandQueue queue) {
        Kernel accumulate = Twins.twin("data", "accumulate");
        int[] source = {5};
        int[] target = {1};
        Runnable launch = () -> queue.launch(accumulate, Range.of(1), Var.of(source).copyOut(), target);
        try (DataRegion region = queue.data(Var.of(source).copyIn())) {
            warns(launch);
        }
        warns(launch, "source", "zeros", "copyIn()");
        assertInts(target, 11);
    }

    @OnEveryDevice
    void copyInForEveryOutputLosesTheResult(CommandQueue queue) {
        Kernel bump = Twins.twin("data", "bump_both");
        int[] ones = {0};
        int[] tens = {0};
        warns(() -> queue.launch(bump, Range.of(1), Var.of(ones).copyIn(), tens));
        try (DataRegion region = queue.data(Var.of(tens))) {
            warns(() -> queue.launch(bump, Range.of(1), Var.of(ones).copyIn(), Var.of(tens).copyIn()));
        }
        warns(() -> queue.launch(bump, Range.of(1), Var.of(ones).copyIn(), Var.of(tens).create()), "ones", "lost");
        assertInts(ints(ones[0], tens[0]), 0, 40);
    }

    @OnEveryDevice
    void anArrayOfNoWholeNumberOfElementsGetsAWarning(CommandQueue queue) {
        Kernel translate = Twins.twin("types", "translate");
        warns(() -> queue.launch(translate, Range.of(2), new float[4], new float[8]));
        warns(() -> queue.launch(translate, Range.of(2), new float[4], new float[9]), "points", "16-byte");
    }

    @OnOpenCl
    void packedVectorsOfThreeAreRefused(CommandQueue queue) {
        Kernel firsts = Kernel.openCl("""
                kernel void firsts(global const float3* points, global float* x) {
                    x[get_global_id(0)] = points[get_global_id(0) % 3].x;
                }""", "firsts");
        float[] x = new float[4];
        refused(IllegalArgumentException.class,
                () -> queue.launch(firsts, Range.of(3), new float[] {10, 11, 12, 20, 21, 22, 30, 31, 32}, x),
                "points", "room of four", "vload3");
        float[] padded = {10, 11, 12, 0, 20, 21, 22, 0, 30, 31, 32, 0};
        warns(() -> queue.launch(firsts, Range.of(3), padded, x));
        // Twelve numbers may be three padded vectors as well as four packed ones.
        warns(() -> queue.launch(firsts, Range.of(4), padded, x), "room of four");
        assertArrayEquals(new float[] {10, 20, 30, 10}, x);
    }
}
