package dev.gangway.drivers;

import static dev.gangway.SpecializationKind.GENERIC;
import static dev.gangway.SpecializationKind.POLYMORPHIC;
import static dev.gangway.SpecializationKind.SPECIALIZED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.Range;
import dev.gangway.SpecializationKind;
import dev.gangway.pool.Pools;
import dev.gangway.support.ChildJvm;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kernels have no {@code close}. Their native memory stays bounded in a JVM whose collector never runs. */
class KernelMemoryTest {
    private static final String ADD = "kernel void add(global int* x, int amount) { *x += amount; }\n";

    @TempDir
    Path folder;

    private ChildJvm withoutCollector() {
        return Drivers.runningMock(folder, "name=A|name=Card").options("-XX:-UseSerialGC", "-Dgangway.cache=off",
                "-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch");
    }

    private static String padded(String source, int bytes) {
        return source + "//" + "x".repeat(bytes);
    }

    private static long residentMib() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) >> 10).sum();
    }

    private static int add(CommandQueue queue, Kernel kernel, int amount) {
        int[] x = {1};
        queue.launch(kernel, Range.of(1), x, amount);
        return x[0];
    }

    /** Makes so many kernels that all earlier ones lose their native side. */
    private static void crowdOut() {
        for (int i = 0; i < 15_000; i++) {
            Kernels.SAXPY.variantLimit(i);
        }
    }

    @Test
    void sourcesAndDerivedKernelsAndBuildsStayBounded() {
        withoutCollector().passes(() -> {
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                Kernel kept = Kernel.openCl(ADD, "add");
                for (int i = 0; i < 1000; i++) {
                    assertEquals(1 + i, add(queue, i % 2 == 0 ? Kernel.openCl(ADD, "add") : kept.variantLimit(1), i));
                }
                assertTrue(MockDriver.objects().get("kernels") < 300, MockDriver.objects()::toString);

                String large = padded(ADD, 1 << 20);
                long before = residentMib();
                for (int i = 0; i < 200; i++) {
                    Kernel.openCl(large, "add");
                }
                String including = "#include \"unread.h\"\n" + large;
                for (int i = 0; i < 200; i++) {
                    Kernel.openCl(including, "add");
                }
                long growth = residentMib() - before;
                assertTrue(growth < 96, growth + " MiB");

                for (int i = 0; i < 30; i++) {
                    Kernel.openCl(large, "add").buildOptions("-D N=" + i).prepare(queue.device());
                }
                assertTrue(MockDriver.objects().get("programs") <= 20, MockDriver.objects()::toString);
            }
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void aKernelThatWasCrowdedOutGoesOnAsItWas() throws IOException {
        String plugIn = Files.copy(Pools.FIXTURE, folder.resolve("libgone.so")).toString();
        withoutCollector().passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            String source = "kernel void add(global int* x, int amount) { *x += SCALE * amount + Edge_WRAP; }";
            int[] amounts = {1, 1, 2, 1, 3};
            List<SpecializationKind> states = List.of(SPECIALIZED, SPECIALIZED, POLYMORPHIC, POLYMORPHIC, GENERIC);
            // Each is crowded out after another of those launches.
            List<Kernel> kernels = states.stream().map(state -> Kernel.openCl(source, "add").buildOptions("-D SCALE=10")
                    .enums(Kernels.Edge.class).specializeOn("amount").variantLimit(2)).toList();
            Kernel rust = Kernel.rust(Path.of(plugIn), "arrivals");
            Files.delete(Path.of(plugIn));
            try (CommandQueue queue = gpu.newQueue(); CommandQueue host = Device.host().newQueue()) {
                for (int i = 0; i < amounts.length; i++) {
                    for (Kernel kernel : kernels.subList(i, amounts.length)) {
                        assertEquals(2 + 10 * amounts[i], add(queue, kernel, amounts[i]));
                    }
                }
                crowdOut();
                assertEquals(0, MockDriver.objects().get("kernels"));
                for (int i = 0; i < amounts.length; i++) {
                    assertEquals(states.get(i), kernels.get(i).specialization(gpu));
                    for (int next = i + 1; next < amounts.length; next++) {
                        assertEquals(2 + 10 * amounts[next], add(queue, kernels.get(i), amounts[next]));
                        assertEquals(states.get(next), kernels.get(i).specialization(gpu));
                    }
                }
                int[] arrived = {-1};
                host.launch(rust, Range.of(1), 1, arrived);
                assertArrayEquals(new int[] {0}, arrived);
            }
        });
    }

    @Test
    void aKernelIsMadeAgainOnlyOnce() {
        withoutCollector().passes(() -> {
            Kernel kernel = Kernel.openCl(ADD, "add");
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                for (boolean isMade : new boolean[] {true, true, false}) {
                    MockDriver.takeCalls();
                    assertEquals(3, add(queue, kernel, 2));
                    assertEquals(isMade, MockDriver.takeCalls().get("clCreateKernel") > 0);
                    crowdOut();
                }
            }
        });
    }

    @Test
    @Tag("slow")
    void pastTheAllowanceAKernelIsCrowdedOutAgainAndGoesOnAsItWas() {
        withoutCollector().options("-Xmx1g").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            List<Kernel> others = IntStream.range(0, 5000).mapToObj(i -> Kernel.openCl(ADD, "add")).toList();
            Kernel kernel = Kernel.openCl(ADD, "add").specializeOn("amount").variantLimit(2);
            crowdOut();
            others.forEach(other -> other.specialization(gpu));
            try (CommandQueue queue = gpu.newQueue()) {
                List<SpecializationKind> states = List.of(SPECIALIZED, POLYMORPHIC, GENERIC);
                for (int amount = 0; amount < states.size(); amount++) {
                    assertEquals(1 + amount, add(queue, kernel, amount));
                    crowdOut();
                    assertEquals(0, MockDriver.objects().get("kernels"));
                    assertEquals(states.get(amount), kernel.specialization(gpu));
                }
            }
            Reference.reachabilityFence(others);
        });
    }

    @Test
    void moreLiveKernelsThanTheBudgetHoldsAreNotMadeAgainAndAgain() {
        withoutCollector().passes(() -> {
            List<Kernel> kernels = IntStream.range(0, 600).mapToObj(i -> Kernel.openCl(ADD, "add")).toList();
            try (CommandQueue queue = Device.select(DeviceType.GPU).newQueue()) {
                for (int pass = 0; pass < 3; pass++) {
                    MockDriver.takeCalls();
                    kernels.parallelStream().forEach(kernel -> assertEquals(3, add(queue, kernel, 2)));
                }
                assertEquals(0, MockDriver.takeCalls().get("clCreateKernel"));
            }
        });
    }
}
