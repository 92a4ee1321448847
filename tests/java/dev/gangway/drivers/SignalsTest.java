package dev.gangway.drivers;

import static dev.gangway.support.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.Range;
import dev.gangway.support.Jdks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PoCL and its LLVM take over signals that the JVM lives by, and Gangway takes them back. */
class SignalsTest {
    private static final int KILLED_BY_SIGTERM = 143;
    private static final int DIVIDERS = 3;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void theJvmKeepsItsSignalsAfterBuildsAndLaunches(int version) {
        Drivers.pocl(folder).jdk(Jdks.home(version)).options(Faults.JVM_OPTIONS).run(() -> {
            Kernel kernel = division(0);
            assertEquals(21, divide(kernel, 42, 2));
            // The first is the one that LLVM would swallow.
            quitPrintsThreads(1);
            Faults.throwInColdAndHotCode();

            // These results are unspecified.
            divide(kernel, 7, 0);
            divide(kernel, Integer.MIN_VALUE, -1);
            Faults.throwOnce();
            assertEquals(21, divide(kernel, 42, 2));
            quitPrintsThreads(2);

            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("The hook ran.")));
            signalThisProcess("TERM");
            Thread.currentThread().join();
        }).exitsWith(KILLED_BY_SIGTERM).says("The hook ran.");
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void faultsAndBuildsOnAnotherThreadDoNotDisturbEachOther(int version) {
        Drivers.pocl(folder).jdk(Jdks.home(version)).options(Faults.JVM_OPTIONS).passes(() -> {
            pocl().newQueue().close();
            CompletableFuture<Void> builds = CompletableFuture.runAsync(() -> {
                for (int offset = 0; offset < 3; offset++) {
                    Kernel kernel = division(offset);
                    assertEquals(21 + offset, divide(kernel, 42, 2));
                    divide(kernel, 7, 0);
                }
            });
            while (!builds.isDone()) {
                Faults.throwOnce();
            }
            builds.join();
        });
    }

    @RepeatedTest(3)
    void everyDivisionByZeroThrowsWhileTheDriverStarts() {
        Drivers.pocl(folder).passes(() -> {
            AtomicBoolean started = new AtomicBoolean();
            CountDownLatch dividing = new CountDownLatch(DIVIDERS);
            List<CompletableFuture<Void>> dividers = Stream.generate(() -> CompletableFuture.runAsync(() -> {
                dividing.countDown();
                while (!started.get()) {
                    Faults.throwShallow();
                }
            }, work -> new Thread(work).start())).limit(DIVIDERS).toList();
            dividing.await();
            try {
                pocl().newQueue().close();
            } finally {
                started.set(true);
            }
            dividers.forEach(CompletableFuture::join);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"on", "off"})
    void theGuardCanBeTurnedOff(String setting) {
        Drivers.pocl(folder).options("-Xcheck:jni", "-Dgangway.driverGuard=" + setting).passes(() -> {
            pocl();
            // The check runs every few milliseconds, and names the library that a changed handler is in.
            String holder = setting.equals("on") ? "libgangway" : "libpocl";
            eventually("the JVM reports " + holder, () -> ownOutput().matches("(?s).*SIGFPE:[^\n]*" + holder + ".*"));
            Runtime.getRuntime().halt(0);
        });
    }

    private static Device pocl() {
        return Device.list(DeviceType.CPU).get(1);
    }

    private static Kernel division(int offset) {
        return Kernel.openCl("kernel void divide(global int* x) { x[0] = x[0] / x[1] + " + offset + "; }", "divide");
    }

    private static int divide(Kernel kernel, int dividend, int divisor) {
        int[] x = {dividend, divisor};
        try (CommandQueue queue = pocl().newQueue()) {
            queue.launch(kernel, Range.of(1), x);
        }
        return x[0];
    }

    private static void quitPrintsThreads(int dumps) throws IOException, InterruptedException {
        signalThisProcess("QUIT");
        eventually("the threads are printed", () -> ownOutput().split("Full thread dump", -1).length == dumps + 1);
    }

    private static void signalThisProcess(String signal) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + signal + " " + ProcessHandle.current().pid()).start().waitFor();
    }

    private static String ownOutput() {
        try {
            return Files.readString(Path.of("/proc/self/fd/1"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
