package sample;

import dev.gangway.Device;
import dev.gangway.DeviceType;
import dev.gangway.Gangway;
import dev.gangway.Kernels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Does something unusual, then runs {@link Application} and lists the copies of the library that are mapped. */
public final class Scenario {
    private static Object keptMapped;

    private Scenario() {
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "plain" -> { }
            case "loadLibrary" -> System.loadLibrary("gangway");
            case "threads" -> IntStream.range(0, 8).mapToObj(i -> new Thread(Gangway::load)).forEach(Thread::start);
            case "arch" -> System.setProperty("os.arch", args[1]);
            case "map" -> {
                try (FileChannel file = FileChannel.open(Path.of(args[1]))) {
                    keptMapped = file.map(FileChannel.MapMode.READ_ONLY, 0, 1);
                }
            }
            case "retry" -> {
                failEverywhere();
                failEverywhere();
                System.setProperty("gangway.library", args[1]);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        Application.main(args);
        Files.readAllLines(Path.of("/proc/self/maps")).stream().filter(line -> line.contains("libgangway"))
                .map(line -> "mapped " + line.substring(line.indexOf('/'))).distinct().forEach(System.out::println);
    }

    /** Any other outcome, such as a class that stays broken after its first failure, ends the program. */
    private static void failEverywhere() {
        List<Runnable> firstUses = List.of(Gangway::load, Device::host, () -> Device.list(DeviceType.ALL),
                () -> DeviceType.from(DeviceType.GPU).to(Thread.State.class),
                () -> Kernels.SAXPY.specialization(Device.host()));
        for (Runnable use : firstUses) {
            try {
                use.run();
                throw new AssertionError("It worked without a library");
            } catch (UnsatisfiedLinkError expected) {
                if (!expected.getMessage().contains("Tried:")) {
                    throw expected;
                }
            }
        }
    }
}
