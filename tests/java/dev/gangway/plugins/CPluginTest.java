package dev.gangway.plugins;

import static dev.gangway.plugins.Plugins.assertFails;
import static dev.gangway.plugins.Plugins.launch;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Reduction;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kernel that knows only the header. */
class CPluginTest {
    private static Kernel shift;

    enum Direction { RIGHT, LEFT }

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        String source = Files.readString(Path.of("tests/fixtures/kernels/c/shift.c"));
        shift = Kernel.rust(Plugins.compile(source, folder.resolve("libshift.so")), "shift");
    }

    private static void assertShifts(Kernel kernel, Direction direction, int distance) {
        int[] values = IntStream.range(0, 100_003).toArray();
        int[] expected = Arrays.stream(values).map(v -> direction == Direction.LEFT ? v << distance : v >> distance)
                .toArray();
        long[] total = {7};
        launch(kernel, values.length, direction, distance, values, Var.of(total).reduce(Reduction.SUM));
        assertArrayEquals(expected, values);
        assertEquals(7 + Arrays.stream(expected).asLongStream().sum(), total[0]);
    }

    @Test
    void itRunsWithItsVariantAndItsGeneralBody() {
        Kernel kernel = shift.specializeOn("distance");
        assertShifts(kernel, Direction.LEFT, 1);
        assertEquals(SpecializationKind.SPECIALIZED, kernel.specialization(Device.host()));
        assertShifts(kernel, Direction.RIGHT, 3);
        assertEquals(SpecializationKind.GENERIC, kernel.specialization(Device.host()));
    }

    @Test
    void itsMessagesArriveAndNothingChanges() {
        int[] values = {1, 2, -1};
        Var total = Var.of(new long[1]).reduce(Reduction.SUM);
        assertFails(IllegalArgumentException.class, () -> launch(shift, 3, Direction.LEFT, 32, values, total),
                "shift", "a distance below 32");
        assertFails(KernelException.class, () -> launch(shift, 3, Direction.LEFT, 2, values, total),
                "shift", "element 2 is reserved");
        assertArrayEquals(new int[] {1, 2, -1}, values);
    }
}
