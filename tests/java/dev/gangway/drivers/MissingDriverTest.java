package dev.gangway.drivers;

import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.Kernels;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenCL that is absent, broken or not needed. */
class MissingDriverTest {
    private static final String SOURCE = "kernel void nothing() {}";

    @TempDir
    Path folder;

    @Test
    void withoutAnOpenClLibrary() throws IOException {
        // The system's own cannot be removed, but the dynamic linker gives up at an empty file that comes first.
        Files.createFile(folder.resolve("libOpenCL.so.1"));
        Drivers.pocl(folder).variable("LD_LIBRARY_PATH", folder)
                .passes(() -> onlyTheHostWorks("no OpenCL library", "libOpenCL.so.1", "install"));
    }

    @Test
    void withAVariableThatNamesAnotherLibrary() {
        for (String value : List.of("", "libm.so.6")) {
            Drivers.pocl(folder).variable("OPENCL_DYLIB_PATH", value)
                    .passes(() -> onlyTheHostWorks("OPENCL_DYLIB_PATH is \"" + value + '"'));
        }
    }

    @Test
    void withALibraryButNoDriver() {
        Drivers.poclLibrary();
        Drivers.only(folder, List.of()).passes(() -> onlyTheHostWorks("no OpenCL driver", "install"));
    }

    @Test
    void withADriverThatHasNoPlatform() {
        Drivers.mock(folder).passes(() -> onlyTheHostWorks("no OpenCL driver", "install"));
    }

    @Test
    void withADriverThatCannotBeLoaded() throws IOException {
        Drivers.poclLibrary();
        String library = Files.createFile(folder.resolve("libempty.so")).toString();
        Drivers.only(folder, List.of(library)).passes(() -> {
            onlyTheHostWorks(library, "cannot be loaded", "file too short");
            assertFalse(Device.selector().explain().contains("no OpenCL driver"));
        });
    }

    @Test
    void withNvidiasLibraryButNoIcdFile() throws IOException {
        Drivers.poclLibrary();
        String library = Files.createFile(folder.resolve("libnvidia-opencl.so.1")).toString();
        Drivers.only(folder, List.of()).variable("LD_LIBRARY_PATH", folder)
                .passes(() -> onlyTheHostWorks(library, "/etc/OpenCL/vendors/nvidia.icd"));
    }

    @Test
    void withAPoclThatCannotWriteItsCache() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        Drivers.pocl(folder).variable("POCL_CACHE_DIR", file.resolve("cache"))
                .passes(() -> onlyTheHostWorks("POCL_CACHE_DIR"));
    }

    @Test
    void aDriverWhoseLibraryIsGoneDoesNotHideAnother() {
        Drivers.only(folder, List.of(folder.resolve("libgone.so").toString(), Drivers.poclLibrary())).passes(() -> {
            assertEquals(2, Device.list(DeviceType.CPU).size());
            assertTrue(Device.selector().explain().contains("libgone.so cannot be loaded"));
        });
    }

    @Test
    void openClIsOpenedOnlyWhenAnAnswerDependsOnIt() {
        Drivers.mock(folder, "name=A|name=Card").variable("GANGWAY_DEVICE", "host").passes(() -> {
            assertTrue(Device.select(DeviceType.CPU).isHost());
            assertEquals(List.of(Device.host()), Device.list(DeviceType.DEFAULT));
            Kernel.openCl(SOURCE, "nothing").buildOptions("-DUNUSED");
            computeOnTheDefaultDevice();
            assertFalse(isOpenClLoaded());

            assertEquals("Card", Device.select(DeviceType.GPU).name());
            assertTrue(isOpenClLoaded());
        });
    }

    private static void onlyTheHostWorks(Object... missing) {
        assertEquals(List.of(Device.host()), Device.list(DeviceType.ALL));
        assertEquals(List.of(), Device.list(DeviceType.GPU));
        refused(NoSuchDeviceException.class, () -> Device.select(DeviceType.GPU), missing);
        refused(NoSuchDeviceException.class, () -> QueuePool.create(DeviceType.GPU, FinishAction.FINISH), missing);

        Kernel kernel = Kernel.openCl(SOURCE, "nothing");
        refused(NoSuchDeviceException.class, () -> Device.selector().supporting(kernel).select(), missing);
        try (CommandQueue queue = Device.host().newQueue()) {
            refused(KernelException.class, () -> queue.launch(kernel, Range.of(1)), "supporting");
        }
        computeOnTheDefaultDevice();
    }

    private static void computeOnTheDefaultDevice() {
        float[] y = {10, 20};
        try (QueuePool pool = QueuePool.create(DeviceType.DEFAULT, FinishAction.FINISH)) {
            pool.run(queue -> queue.launch(Kernels.SAXPY, Range.of(2), 3f, new float[] {1, 2}, y)).join();
        }
        assertArrayEquals(new float[] {13, 26}, y);
    }

    private static boolean isOpenClLoaded() throws IOException {
        return Files.readString(Path.of("/proc/self/maps")).contains("libOpenCL");
    }
}
