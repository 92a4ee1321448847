package sample;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Gangway;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A user's program, for the packaging tests. It touches all that the native library looks up by name: enums in both
 * directions, a pool, the log and an exception.
 */
public final class Application implements Callable<String> {
    public static final String ANSWER = "[12.0, 24.0, 36.0] GPU CPU refused";

    private enum Processor { GPU, CPU }

    public static void main(String[] args) {
        System.out.println(new Application().call());
    }

    @Override
    public String call() {
        float[] x = {1, 2, 3};
        float[] y = {10, 20, 30};
        Gangway.setLogSink((level, message) -> { });
        Gangway.setLogLevel(LogLevel.LOG_DEBUG);
        try (QueuePool pool = QueuePool.builder().devices(List.of(Device.host())).build()) {
            pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(3), 2f, Var.of(x).copyIn(), y)).join();
            String tooLong = pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(4), 2f, x, y))
                    .handle((result, error) -> error == null ? "accepted" : "refused").join();
            return Arrays.toString(y) + " " + DeviceType.from(Processor.GPU) + " "
                    + Device.host().type().to(Processor.class) + " " + tooLong;
        } finally {
            Gangway.setLogLevel(LogLevel.LOG_ERROR);
            Gangway.setLogSink(null);
        }
    }
}
