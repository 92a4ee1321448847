package dev.gangway.bench;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** The kit's benchmarks. It prints Markdown as it goes, so that a crash keeps the rows before it. */
final class DeviceBench {
    private final String only;
    private boolean failed;

    private DeviceBench(String only) {
        this.only = only;
    }

    public static void main(String[] arguments) throws IOException {
        Device device = Device.select(DeviceType.DEFAULT);
        if (device.isHost()) {
            System.out.println("The benchmarks need an OpenCL device, not the host.");
            System.exit(1);
        }
        DeviceBench bench = new DeviceBench(arguments[0]);
        Rig rig = new Rig(device);
        new KernelRows(rig, bench).measure();
        new TranslationRows(rig, bench).measure();
        new OperationRows(rig, bench).measure();
        new CallRows(rig, bench).measure();
        System.exit(bench.failed ? 1 : 0);
    }

    void heading(String... columns) {
        System.out.println("\n| " + String.join(" | ", columns) + " |\n|" + " --- |".repeat(columns.length));
    }

    void row(String name, Supplier<List<String>> cells) {
        if (!name.contains(only)) {
            return;
        }
        try {
            System.out.println("| " + name + " | " + String.join(" | ", cells.get()) + " |");
        } catch (RuntimeException | LinkageError failure) {
            failed = true;
            System.out.println("| " + name + " | FAILED: " + failure.toString().replace('\n', ' ') + " |");
        }
    }
}
