package dev.gangway.plugins;

import static dev.gangway.plugins.Plugins.assertFails;
import static dev.gangway.plugins.Plugins.launch;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One plug-in's source, built against the released header, today's, and one of a later Gangway. */
class VersionsTest {
    private static final Path RELEASED = Path.of("tests/fixtures/abi-1");
    private static final String HEADER = "gangway_kernel.h";

    @TempDir
    Path folder;

    enum Sign { NEGATIVE, OTHER }

    @Test
    void aReleasedPlugInRuns() throws Exception {
        assertRuns(RELEASED);
    }

    @Test
    void itsSourceStillCompiles() throws Exception {
        assertRuns(Plugins.HEADERS);
    }

    @Test
    void aPlugInWithLongerStructsRuns() throws Exception {
        Files.writeString(folder.resolve(HEADER), laterHeader());
        assertRuns(folder);
    }

    @Test
    void aLaterPlugInSeesWhichFieldsItsCallHas() throws Exception {
        Files.writeString(folder.resolve(HEADER), laterHeader());
        String source = """
                #include "gangway_kernel.h"
                static int32_t run(const gangway_call *call) {
                    int32_t *has = call->arguments[0].data;
                    has[0] = GANGWAY_CALL_HAS(call, message_capacity);
                    has[1] = GANGWAY_CALL_HAS(call, later);
                    return 0;
                }
                static const gangway_parameter has = {.name = "has", .kind = GANGWAY_SCATTER, .type = GANGWAY_I32};
                static const gangway_kernel all[] = {
                    {.name = "k", .run = run, .parameters = &has, .parameter_count = 1}};
                GANGWAY_EXPORT(all)
                """;
        int[] has = {-1, -1};
        launch(Kernel.rust(Plugins.compile(source, folder, folder.resolve("libhas.so")), "k"), 1, has);
        assertArrayEquals(new int[] {1, 0}, has);
    }

    /** Today's header, with a further field in each struct that may grow. */
    private static String laterHeader() throws Exception {
        String header = Files.readString(Plugins.HEADERS.resolve(HEADER));
        for (String struct : new String[] {"plugin", "kernel", "parameter", "call"}) {
            String end = "} gangway_" + struct + ";";
            assertNotEquals(-1, header.indexOf(end), end);
            header = header.replace(end, "uint64_t later; " + end);
        }
        return "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n" + header;
    }

    private void assertRuns(Path headers) throws Exception {
        String source = Files.readString(RELEASED.resolve("every_kind.c"));
        Path library = Plugins.compile(source, headers, folder.resolve("libevery_kind.so"));

        Kernel spread = Kernel.rust(library, "spread").specializeOn("columns");
        assertSpreads(spread, Sign.NEGATIVE, 2, -13, -14, -23, -24, -53, -54);
        assertEquals(SpecializationKind.SPECIALIZED, spread.specialization(Device.host()));
        assertSpreads(spread, Sign.OTHER, 1, 13, 23, 53);
        assertEquals(SpecializationKind.GENERIC, spread.specialization(Device.host()));
        assertFails(IllegalArgumentException.class, () -> assertSpreads(spread, Sign.OTHER, 1, 13, 23, 53, 0),
                "an input for each index");

        long[] places = new long[4];
        try (CommandQueue queue = Device.host().newQueue()) {
            queue.launch(Kernel.rust(library, "locate"), Range.of(2, 2).group(2, 1), places);
        }
        assertArrayEquals(new long[] {2200, 2201, 2210, 2211}, places);
    }

    private static void assertSpreads(Kernel spread, Sign sign, int columns, int... expected) {
        int[] output = new int[expected.length];
        int[] odd = {0};
        long[] total = {0};
        launch(spread, expected.length / columns, sign, columns, new int[] {10, 3},
                new int[] {1, 2, 5}, output, odd, Var.local(int.class, 1), Var.of(total).reduce(Reduction.SUM));
        assertArrayEquals(expected, output);
        assertEquals(2, odd[0]);
        assertEquals(Arrays.stream(expected).sum(), total[0]);
    }
}
