package dev.gangway.drivers;

import static dev.gangway.support.Checks.eventually;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JVM ends with work in flight. PoCL's cache is cold, so it compiles each new size of group as it goes. */
class ExitTest {
    private static final String SOURCE = """
            kernel void wave(global float* x) { x[get_global_id(0)] = cos(x[get_global_id(0)]); }
            kernel void endless(global volatile int* x) { while (*x == 0) {} }
            """;
    private static final int STATUS = 7;
    /** What the last exit handler finds, once the compiler's own have run. */
    private static final String IDLE = "the driver is idle";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void mainReturnsWhileTheDriverCompiles(int version) {
        endsWith(0, version, () -> {
            CommandQueue queue = pocl().newQueue();
            for (int group = 1; group <= 2; group++) {
                launch(queue, group);
            }
            queue.flush();
        }).says(IDLE);
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void exitComesWhilePoolWorkersGoOnLaunching(int version) {
        endsWith(STATUS, version, () -> {
            QueuePool pool = QueuePool.builder().devices(List.of(pocl())).finishAction(FinishAction.FLUSH).build();
            CountDownLatch started = new CountDownLatch(2);
            for (int worker = 0; worker < 2; worker++) {
                pool.run(queue -> {
                    for (int group = 1; true; group = group % 1000 + 1) {
                        launch(queue, group);
                        started.countDown();
                        queue.finish();
                    }
                });
            }
            started.await();
            System.exit(STATUS);
        }).says(IDLE);
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void exitComesDuringABuild(int version) {
        endsWith(STATUS, version, ExitTest::exitDuringABuild).says(IDLE);
    }

    /** No hook runs, so the newest exit handlers are those that the compiler has added on its way. */
    @ParameterizedTest
    @ValueSource(ints = {150, 300, 600})
    void haltComesDuringTheFirstBuild(int millis) {
        endsWith(STATUS, 17, () -> {
            buildFor(millis);
            Runtime.getRuntime().halt(STATUS);
        }).says(IDLE);
    }

    /** This also shows that the tests above can fail. */
    @Test
    void withTheGuardOffNothingWaitsForTheBuild() {
        lingering(Drivers.pocl(folder).options("-Dgangway.driverGuard=OFF"), ExitTest::exitDuringABuild)
                .neverSays(IDLE);
    }

    @Test
    void aDriverThatLeavesTheSignalsAloneIsNotWaitedFor() {
        lingering(Drivers.runningMock(folder, "name=A|name=Card"), () -> {
            Device.select(DeviceType.GPU).newQueue();
            System.exit(STATUS);
        }).exitsWith(STATUS).says("At exit: 0 clFinish");
    }

    /** The hook is the first to use Gangway at all, and leaves work behind. */
    @Test
    void aShutdownHookStartsGangway() {
        endsWith(STATUS, 17, () -> {
            Runtime.getRuntime().addShutdownHook(new Thread(ExitTest::computeAndLeaveWork));
            System.exit(STATUS);
        }).says("cos(0) = 1.0");
    }

    /** It runs beside Gangway's own hook, and outlasts it. */
    @Test
    void aShutdownHookGoesOnUsingGangway() {
        endsWith(0, 25, () -> {
            Runtime.getRuntime().addShutdownHook(new Thread(ExitTest::computeAndLeaveWork));
            launch(pocl().newQueue(), 3);
        }).says("cos(0) = 1.0");
    }

    @Test
    void aKernelThatNeverEndsDoesNotKeepTheJvmAlive() {
        endsWith(STATUS, 17, () -> {
            CommandQueue queue = pocl().newQueue();
            queue.launch(Kernel.openCl(SOURCE, "endless"), Range.of(1), Var.of(new int[1]).copyIn());
            queue.flush();
            System.exit(STATUS);
        });
    }

    private ChildJvm.Result endsWith(int status, int version, ChildJvm.Body body) {
        return lingering(Drivers.pocl(folder).jdk(Jdks.home(version)), body).exitsWith(status).neverSays("fatal error");
    }

    private static ChildJvm.Result lingering(ChildJvm jvm, ChildJvm.Body body) {
        return jvm.run(() -> {
            // Otherwise a driver that is still at work would seldom have the time to crash.
            MockDriver.lingerAtExit();
            body.run();
        });
    }

    private static void exitDuringABuild() throws InterruptedException {
        buildFor(100);
        System.exit(STATUS);
    }

    /** Starts builds that never stop, and lets them run for a while. */
    private static void buildFor(int millis) throws InterruptedException {
        Device device = pocl();
        // Long enough for the compiler to be at it when the process has begun to exit.
        String statements = "x[get_global_id(0)] += cos(x[1]);".repeat(300);
        device.newQueue().close();
        new Thread(() -> {
            for (int edition = 0; true; edition++) {
                Kernel.openCl("kernel void sum" + edition + "(global float* x) {" + statements + "}", "sum" + edition)
                        .prepare(device);
            }
        }).start();
        Thread.sleep(millis);
    }

    private static Device pocl() {
        return Device.list(DeviceType.CPU).get(1);
    }

    private static void launch(CommandQueue queue, int group) {
        queue.launch(Kernel.openCl(SOURCE, "wave"), Range.of(group).group(group), Var.of(new float[group]).copyIn());
    }

    private static void computeAndLeaveWork() {
        CommandQueue queue = pocl().newQueue();
        float[] x = {0};
        queue.launch(Kernel.openCl(SOURCE, "wave"), Range.of(1), x);
        // Without that thread, the exit crashes now and then: the compiler's handlers come before Gangway's.
        eventually("the exit is watched", () -> Stream.of(new File("/proc/self/task").listFiles())
                .anyMatch(task -> nameOf(task).equals("gangway-exit")));
        System.out.println("cos(0) = " + x[0]);
        launch(queue, 2);
        queue.flush();
    }

    private static String nameOf(File task) {
        try {
            return Files.readString(task.toPath().resolve("comm")).strip();
        } catch (IOException ended) {
            return "";
        }
    }
}
