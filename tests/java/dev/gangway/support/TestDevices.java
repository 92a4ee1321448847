package dev.gangway.support;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import java.util.List;

/** Which devices this run of the tests covers, and how much work they can take. */
public final class TestDevices {
    private TestDevices() {
    }

    /** The OpenCL devices, best first. */
    public static List<Device> openCl() {
        return Device.list(DeviceType.ALL).stream().filter(device -> !device.isHost()).toList();
    }

    /** The best OpenCL device. Without one, skips the test, or fails it in CI. */
    public static Device requireOpenCl() {
        List<Device> devices = openCl();
        if (!devices.isEmpty()) {
            return devices.get(0);
        }
        String reason = "No OpenCL driver; install one, such as pocl-opencl-icd.\n" + Device.selector().explain();
        return "true".equals(System.getenv("CI")) ? fail(reason) : abort(reason);
    }

    /** Whether the device is a simulator, thousands of times slower than hardware. */
    public static boolean small() {
        return Boolean.getBoolean("gangway.test.small");
    }

    /** The first size, or the second on a simulator. */
    public static int size(int usual, int small) {
        return small() ? small : usual;
    }

    static boolean includes(String backEnd) {
        String only = System.getProperty("gangway.test.only", backEnd);
        if (!only.equals("host") && !only.equals("opencl")) {
            throw new IllegalArgumentException("gangway.test.only is host or opencl, not " + only);
        }
        return only.equals(backEnd);
    }
}
