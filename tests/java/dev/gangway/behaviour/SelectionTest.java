package dev.gangway.behaviour;

import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceSelector;
import dev.gangway.DeviceType;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.Jdks;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import java.util.regex.Pattern;
import javax.management.JMException;
import org.junit.jupiter.api.Test;

/** Choosing a device, on whatever this machine has. Ranking on made-up machines is tested with the mock driver. */
class SelectionTest {
    @OnEveryDevice
    void aDeviceDescribesItself(Device device) {
        assertTrue(Set.of(DeviceType.CPU, DeviceType.GPU, DeviceType.ACCELERATOR).contains(device.type()));
        assertFalse(device.name().isBlank() || device.vendor().isBlank());
        assertTrue(device.toString().contains(device.name()));
        assertTrue(device.computeUnits() >= 1);
        assertTrue(device.localMemoryBytes() >= 16 << 10);
        assertTrue(device.maxAllocationBytes() >= 1 << 20 && device.maxAllocationBytes() <= device.memoryBytes());
        assertEquals(device.isHost() || device.hasExtension("cl_khr_fp64"), device.supportsDoubles());
        assertFalse(device.hasExtension("cl_khr") || device.hasExtension(""), "only a whole name is an extension");
    }

    @OnEveryDevice
    void aDeviceEqualsItselfHoweverItWasFound(Device device, CommandQueue queue) {
        assertEquals(device, queue.device());
        assertEquals(1, Collections.frequency(Device.list(DeviceType.ALL), device));
        assertTrue(new HashSet<>(Device.list(device.type())).contains(device));
        assertEquals(device.isHost(), device.equals(Device.host()));
    }

    @OnEveryDevice
    void eachFilterKeepsExactlyWhatMatches(Device device) {
        DeviceSelector all = Device.selector();
        assertTrue(all.named(device.name().substring(1).toUpperCase(Locale.ROOT)).list().contains(device));
        assertTrue(all.named(device.vendor().toLowerCase(Locale.ROOT)).list().contains(device));
        assertFalse(all.named(device.name() + "?").list().contains(device));
        assertTrue(all.minMemory(device.memoryBytes()).list().contains(device));
        assertFalse(all.minMemory(device.memoryBytes() + 1).list().contains(device));
        assertEquals(device.supportsDoubles(), all.requireDoubles().list().contains(device));
        assertFalse(all.minMemory(Long.MAX_VALUE).named(device.name()).list().contains(device), "filters add up");
        assertEquals(Device.list(DeviceType.ALL), all.list(), "a selector is immutable");
        assertTrue(all.explain().contains(device.name()));
        assertTrue(all.minMemory(Long.MAX_VALUE).explain().contains(device.name()));
    }

    @Test
    void theTypesDivideTheDevicesInRankOrder() {
        List<Device> byType = Stream.of(DeviceType.GPU, DeviceType.ACCELERATOR, DeviceType.CPU)
                .flatMap(type -> Device.list(type).stream()).toList();
        assertEquals(byType, Device.list(DeviceType.ALL));
        assertEquals(byType.subList(0, 1), Device.list(DeviceType.DEFAULT));
        assertEquals(byType.get(0), Device.select(DeviceType.ALL));
        assertEquals(Device.host(), Device.select(DeviceType.CPU));
        assertEquals(Device.host(), Device.selector().prefer(DeviceType.CPU, DeviceType.GPU).select());
        assertEquals(byType.size(), Device.selector().prefer(DeviceType.CPU, DeviceType.ALL).list().size());
    }

    @Test
    void whenNothingMatchesTheMessageExplains() {
        DeviceSelector selector = Device.selector().named("no such thing");
        assertEquals(List.of(), selector.list());
        refused(NoSuchDeviceException.class, selector::select, selector.explain().strip());
        refused(IllegalArgumentException.class, () -> selector.minMemory(-1), -1);
    }

    @Test
    void thePropertyChangesDefaultOnlyAndBeatsTheVariable() {
        TestDevices.requireOpenCl();
        new ChildJvm().options("-Dgangway.device=OpenCL").variable("GANGWAY_DEVICE", "host").passes(() -> {
            assertEquals(TestDevices.openCl().subList(0, 1), Device.list(DeviceType.DEFAULT));
            assertEquals(Device.host(), Device.select(DeviceType.CPU));
        });
    }

    @Test
    void theVariableMayBePartOfAName() {
        String part = TestDevices.requireOpenCl().name().substring(1).toUpperCase(Locale.ROOT);
        new ChildJvm().variable("GANGWAY_DEVICE", part)
                .passes(() -> assertEquals(Device.selector().named(part).select(), Device.select(DeviceType.DEFAULT)));
    }

    @Test
    void anOverrideThatMatchesNothingIsAnError() {
        new ChildJvm().variable("GANGWAY_DEVICE", "abacus").passes(() -> {
            refused(NoSuchDeviceException.class, () -> Device.select(DeviceType.DEFAULT), "abacus");
            assertEquals(Device.host(), Device.select(DeviceType.CPU));
        });
    }

    @Test
    void openClIsOpenedOnlyWhenAnAnswerDependsOnIt() {
        TestDevices.requireOpenCl();
        new ChildJvm().options("-Dgangway.device=HOST").passes(() -> {
            assertEquals(Device.select(DeviceType.CPU), Device.select(DeviceType.DEFAULT));
            try (CommandQueue queue = Device.host().newQueue()) {
                add(queue, 1, 1, new int[1]);
            }
            assertFalse(hasOpenedOpenCl());
            Device.list(DeviceType.GPU);
            assertTrue(hasOpenedOpenCl());
        });
    }

    private static boolean hasOpenedOpenCl() throws JMException {
        return Pattern.compile("(?i)opencl\\.(so|dll|framework)").matcher(Jdks.diagnose("vmDynlibs")).find();
    }
}
