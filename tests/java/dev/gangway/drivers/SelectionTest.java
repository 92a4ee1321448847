package dev.gangway.drivers;

import static dev.gangway.DeviceType.ACCELERATOR;
import static dev.gangway.DeviceType.ALL;
import static dev.gangway.DeviceType.CPU;
import static dev.gangway.DeviceType.DEFAULT;
import static dev.gangway.DeviceType.GPU;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Device;
import dev.gangway.DeviceSelector;
import dev.gangway.Gangway;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.support.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Choosing among devices that the mock driver pretends to have. */
class SelectionTest {
    private static final long GIB = 1L << 30;
    /** It beats the discrete GPU in every figure. */
    private static final String INTEGRATED =
            "name=Onboard,vendor=Blue,unified=1,units=96,local=65536,memory=17179869184,extensions=cl_khr_fp16";
    private static final String DISCRETE = "name=Card,vendor=Green,units=20,local=32768";
    private static final String[] WORKSTATION = {
        "name=Cpus|name=Cores,vendor=Blue,type=2,units=64", "name=Blue|" + INTEGRATED,
        "name=Fpgas|name=Fabric,vendor=Red,type=8,units=500", "name=Green|" + DISCRETE,
    };

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {
        "name=A|" + INTEGRATED + ";name=B|" + DISCRETE, "name=B|" + DISCRETE + ";name=A|" + INTEGRATED,
        "name=A|" + INTEGRATED + "|" + DISCRETE, "name=A|" + DISCRETE + "|" + INTEGRATED,
    })
    void theDiscreteGpuWinsInEitherOrder(String platforms) {
        Drivers.mock(folder, platforms).passes(() -> {
            assertEquals("Card", Device.select(GPU).name());
            assertEquals(Device.select(GPU), Device.select(DEFAULT));
            assertEquals("Card Onboard", names(Device.list(GPU)));
        });
    }

    @Test
    void eachTypeFindsItsDevicesBestFirst() {
        workstation().passes(() -> {
            assertEquals("Card Onboard Fabric host Cores", names(Device.list(ALL)));
            assertEquals(List.of(GPU, GPU, ACCELERATOR, CPU, CPU),
                    Device.list(ALL).stream().map(Device::type).toList());
            assertEquals("Fabric", names(Device.list(ACCELERATOR)));
            assertEquals("host Cores", names(Device.list(CPU)));
            assertEquals("Card", names(Device.list(DEFAULT)));
            assertEquals(0, MockDriver.objects().get("contexts"), "Selection alone must not start a device");
            MockDriver.assertNoViolations();
        });
    }

    @Test
    void withinAClassSpeedCountsAndThenMemory() {
        String gpus = "name=A|name=Slow,units=30,clock=500,memory=9000000000|name=Small,units=10,clock=2000"
                + "|name=Roomy,units=20,clock=1000,memory=8000000000|name=Fast,units=7,clock=3000,memory=1000000000";
        Drivers.mock(folder, gpus).passes(() -> assertEquals("Fast Roomy Small Slow", names(Device.list(GPU))));
    }

    @Test
    void eachVendorsComputeUnitsHaveTheirOwnWeight() {
        String nvidia = ",vendor=NVIDIA Corporation,extensions=cl_nv_device_attribute_query";
        String amd = ",vendor=Advanced Micro Devices";
        String gpus = "name=A|name=A770,vendor=Intel(R) Corporation,units=512,clock=2400"
                + "|name=V100,units=80,clock=1530,major=7" + nvidia + "|name=gfx906,units=60,clock=1800" + amd
                + "|name=gfx1100,units=48,clock=2500" + amd
                + "|name=4090,units=128,clock=2520,major=8,minor=9" + nvidia;
        Drivers.mock(folder, gpus).passes(() -> assertEquals("4090 gfx1100 A770 V100 gfx906", names(Device.list(GPU))));
    }

    @Test
    void aGpuIsFoundByItsPlatformAndItsBoard() {
        String rocm = "name=AMD Accelerated Parallel Processing|name=gfx1100,vendor=Advanced Micro Devices,"
                + "board=Radeon RX 7900 XTX,extensions=cl_amd_device_attribute_query";
        Drivers.mock(folder, rocm, "name=Green|" + DISCRETE + ",memory=8000000000").variable("GANGWAY_DEVICE", "amd")
                .passes(() -> {
                    assertEquals("gfx1100", Device.select(DEFAULT).name());
                    assertEquals("gfx1100", names(Device.selector().prefer(GPU).named("radeon").list()));
                    assertTrue(Device.selector().explain().contains("gfx1100 (Radeon RX 7900 XTX)"));
                });
    }

    @Test
    void anEmulatedFpgaComesLast() {
        String devices = "name=A|name=Intel(R) FPGA Emulation Device,type=8,units=64|name=Cores,type=2,units=2";
        Drivers.mock(folder, devices).passes(() -> {
            assertEquals("host Cores Intel(R) FPGA Emulation Device", names(Device.list(ALL)));
            assertEquals(List.of(), Device.list(ACCELERATOR));
        });
    }

    @Test
    void aDeviceOfSeveralTypesHasTheFirstOfThem() {
        Drivers.mock(folder, "name=A|name=Everything,type=15|name=NoGpu,type=10|name=DefaultCpu,type=3").passes(() -> {
            assertEquals("Everything", names(Device.list(GPU)));
            assertEquals("NoGpu", names(Device.list(ACCELERATOR)));
            assertEquals("host DefaultCpu", names(Device.list(CPU)));
        });
    }

    @Test
    void limitsAndExtensionsComeFromTheDriver() {
        String device = "name=  Padded name ,vendor=Acme,units=37,memory=85899345920,allocation=21474836480,"
                + "local=12345,extensions= cl_khr_fp16  cl_acme_magic ";
        Drivers.mock(folder, "name=A|" + device).passes(() -> {
            Device gpu = Device.select(GPU);
            assertEquals(List.of("Padded name", "Acme", 37), List.of(gpu.name(), gpu.vendor(), gpu.computeUnits()));
            assertEquals(List.of(80 * GIB, 20 * GIB, 12345L),
                    List.of(gpu.memoryBytes(), gpu.maxAllocationBytes(), gpu.localMemoryBytes()));
            assertTrue(gpu.hasExtension("cl_khr_fp16") && gpu.hasExtension("cl_acme_magic"));
            assertFalse(gpu.hasExtension("cl_khr_fp") || gpu.hasExtension("") || gpu.supportsDoubles() || gpu.isHost());
        });
    }

    @Test
    void filtersNarrowTheChoice() {
        workstation().passes(() -> {
            DeviceSelector all = Device.selector();
            DeviceSelector gpus = all.prefer(GPU);
            assertEquals("Fabric host Cores Card Onboard", names(all.prefer(ACCELERATOR, CPU, GPU).list()));
            assertEquals("Card Fabric host Cores", names(all.requireDoubles().list()));
            assertEquals("Card Onboard", names(gpus.minMemory(4 * GIB).list()));
            assertEquals("Onboard", names(gpus.minMemory(4 * GIB + 1).list()));
            assertEquals("Onboard Cores", names(all.named("bLUE").list()));
            assertEquals("Fabric", all.named("ABRI").select().name());
            assertEquals("Onboard", all.prefer(DEFAULT).named("blue").select().name());
            assertEquals("Card Onboard Fabric host Cores", names(all.supporting(Kernels.SGEMM).list()));
            assertEquals("Card Onboard Fabric Cores", names(all.supporting(storing("float")).list()));
            assertEquals("Card Fabric Cores", names(all.supporting(storing("double")).list()));
        });
    }

    @Test
    void explainGivesEveryDeviceItsRankOrItsReason() {
        workstation().passes(() -> {
            DeviceSelector picky = Device.selector().prefer(GPU, ACCELERATOR).requireDoubles();
            List<String> lines = List.of("1\\. Card .*discrete GPU.*", "2\\. Fabric .*accelerator.*",
                    "out: Onboard .*no doubles", "out: .*host CPU.*CPU, not GPU.*", "out: Cores .*CPU, not GPU.*");
            assertLinesMatch(lines, picky.explain().lines().toList());

            DeviceSelector none = picky.minMemory(5 * GIB);
            assertEquals(List.of(), none.list());
            refused(NoSuchDeviceException.class, none::select, none.explain(), 4 * GIB, 5 * GIB);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "accelerator, , Fabric", "ONBO, , Onboard", "Host, , host", ", cpu, host", ", OpenCL, Card", ", cores, Cores",
        "red, onboard, Fabric",
    })
    void thePropertyOrElseTheVariableSaysWhatDefaultMeans(String property, String variable, String expected) {
        ChildJvm child = workstation();
        if (property != null) {
            child.options("-Dgangway.device=" + property);
        }
        if (variable != null) {
            child.variable("GANGWAY_DEVICE", variable);
        }
        child.passes(() -> {
            assertEquals(expected, names(List.of(Device.select(DEFAULT))));
            assertEquals(expected, names(Device.list(DEFAULT)));
            assertEquals("Card", Device.select(ALL).name());
        });
    }

    @Test
    void anOverrideThatMatchesNothingIsAnError() {
        ChildJvm.Body body = () -> {
            refused(NoSuchDeviceException.class, () -> Device.select(DEFAULT), "voodoo", "gangway.device", "Card");
            refused(NoSuchDeviceException.class, () -> Device.list(DEFAULT), "voodoo", "GANGWAY_DEVICE");
            assertEquals("Card", Device.select(GPU).name());
        };
        workstation().options("-Dgangway.device=voodoo").passes(body);
        workstation().variable("GANGWAY_DEVICE", "voodoo").passes(body);
    }

    @Test
    void brokenDriversDoNotHideAWorkingOne() {
        String[] platforms = {
            "name=Broken,error=-6|name=Hidden", "name=Empty", "name=Mixed|name=Sick,error=-5|" + DISCRETE,
            "name=AlsoBroken,error=-9999",
        };
        Drivers.mock(folder, platforms).passes(() -> {
            List<String> warnings = new CopyOnWriteArrayList<>();
            Gangway.setLogLevel(LogLevel.LOG_WARNING);
            Gangway.setLogSink((level, message) -> warnings.add(message));
            Device card = Device.select(GPU);
            assertEquals(List.of(card), Device.list(GPU));
            List<String> problems = List.of(".*\"Broken\".*CL_OUT_OF_HOST_MEMORY.*", ".*\"Empty\" has no device.*",
                    ".*\"Mixed\".*CL_OUT_OF_RESOURCES.*", ".*\"AlsoBroken\".*-9999.*");
            assertLinesMatch(problems, Device.selector().explain().lines().skip(2).toList());
            assertLinesMatch(problems, warnings, "Each is logged once, however often it is met");
        });
    }

    @Test
    void devicesThatCannotServeAreLeftOutWithTheReason() {
        String devices = "name=A|name=Old,version=OpenCL 1.1 Mesa|name=Busy,available=0|name=Mute,compiler=0"
                + "|name=Mirrored,littleEndian=0|name=Tiny,profile=EMBEDDED_PROFILE";
        Drivers.mock(folder, devices).passes(() -> {
            assertTrue(Device.select(DEFAULT).isHost());
            refused(NoSuchDeviceException.class, () -> Device.select(GPU), "\"Old\"", "needs 1.2", "\"Busy\"",
                    "not available", "\"Mute\"", "compiler", "\"Mirrored\"", "byte order", "\"Tiny\"");
        });
    }

    private ChildJvm workstation() {
        return Drivers.mock(folder, WORKSTATION);
    }

    private static Kernel storing(String type) {
        return Kernel.openCl("kernel void store(global " + type + "* x) { *x = 1; }", "store");
    }

    private static String names(List<Device> devices) {
        return String.join(" ", devices.stream().map(device -> device.isHost() ? "host" : device.name()).toList());
    }
}
