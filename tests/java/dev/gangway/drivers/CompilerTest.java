package dev.gangway.drivers;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceException;
import dev.gangway.DeviceType;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.Range;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compilers that behave otherwise than PoCL's, and the files that builds read and write. */
class CompilerTest {
    private static final String STORE = "int get() { return VALUE; } kernel void store(global int* x) { *x = get(); }";

    @TempDir
    Path folder;

    private static Kernel storing(int value) {
        return Kernel.openCl(STORE, "store").buildOptions("-D VALUE=" + value);
    }

    private static int run(Device device, Kernel kernel) {
        int[] x = {0};
        try (CommandQueue queue = device.newQueue()) {
            queue.launch(kernel, Range.of(1), x);
        }
        return x[0];
    }

    @Test
    void applesWishForPrototypesDoesNotBreakWerror() {
        Drivers.runningMock(folder, "name=Apple|name=M1,prototypes=1").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            assertEquals(1, run(gpu, storing(1).buildOptions("-Werror")));
            Kernel careless = Kernel.openCl("#warning careless\nkernel void k() {}", "k").buildOptions("-Werror");
            refused(KernelException.class, () -> careless.prepare(gpu), "careless");
        });
    }

    /** Devices of one name share their cached binaries. */
    @Test
    void aCachedBinaryThatFailsLaterIsEvicted() {
        Drivers.runningMock(folder, "name=Apple|name=M1|name=M1,stale=1|name=M1,stale=2").passes(() -> {
            List<Device> gpus = Device.list(DeviceType.GPU);
            storing(1).prepare(gpus.get(0));
            assertEquals(1, run(gpus.get(1), storing(1)));

            storing(2).prepare(gpus.get(0));
            refused(DeviceException.class, () -> run(gpus.get(2), storing(2)), "CL_INVALID_PROGRAM_EXECUTABLE");
            assertEquals(2, run(gpus.get(2), storing(2)));
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void aKernelKeepsItsHeadersWhenOthersCrowdItOut() {
        String headers = folder.toString();
        Drivers.runningMock(folder, "name=A|name=Card").options("-Xmn256m").passes(() -> {
            Device gpu = Device.select(DeviceType.GPU);
            Path header = Files.writeString(Path.of(headers, "value.h"), "#define VALUE 1");
            Kernel old = Kernel.openCl("#include <value.h>\n" + STORE, "store").buildOptions("-I " + headers);
            assertEquals(1, run(gpu, old));
            Files.writeString(header, "#define VALUE 2");
            for (int i = 0; i < 15_000; i++) {
                Kernels.SAXPY.variantLimit(i);
            }
            assertEquals(List.of(1, 2), List.of(run(gpu, old), run(gpu, old.variantLimit(1))));
        });
    }
}
