package dev.gangway.drivers;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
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
        });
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
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {17, 25})
    void exitComesDuringABuild(int version) {
        endsWith(STATUS, version, () -> {
            Device device = pocl();
            CountDownLatch started = new CountDownLatch(1);
            new Thread(() -> {
                for (int edition = 0; true; edition++) {
                    Kernel kernel = Kernel.openCl(SOURCE, "wave").buildOptions("-DEDITION=" + edition);
                    started.countDown();
                    kernel.prepare(device);
                }
            }).start();
            started.await();
            Thread.sleep(100);
            System.exit(STATUS);
        });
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
        return Drivers.pocl(folder).jdk(Drivers.jdk(version)).run(() -> {
            // Otherwise a driver that is still at work would seldom have the time to crash.
            MockDriver.lingerAtExit();
            body.run();
        }).exitsWith(status).neverSays("fatal error");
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
        System.out.println("cos(0) = " + x[0]);
        launch(queue, 2);
        queue.flush();
    }
}
