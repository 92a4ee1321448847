package app;

import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernels;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import java.util.Arrays;

public final class Main {
    private Main() {
    }

    public static void main(String[] args) {
        float[] x = {1, 2, 3};
        float[] y = {10, 20, 30};
        try (QueuePool pool = QueuePool.create(DeviceType.DEFAULT, FinishAction.FINISH)) {
            pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(3), 2f, Var.of(x).copyIn(), y)).join();
        }
        System.out.println(Arrays.toString(y));
    }
}
