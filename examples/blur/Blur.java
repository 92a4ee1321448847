import dev.gangway.Device;
import dev.gangway.Gangway;
import dev.gangway.GangwayException;
import dev.gangway.Kernels;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/** Blurs pictures with {@link Kernels#CONVOLVE}, and compares its time and result with plain Java's. */
public final class Blur {
    private static final int TIMED_RUNS = 5;
    private static final long TIMING_BUDGET_NANOS = 2_000_000_000L;

    private final Options options;
    private final QueuePool pool;
    private final float[] weights;
    /** The source of each file written so far. */
    private final Map<Path, Path> written = new HashMap<>();

    private Blur(Options options, QueuePool pool) {
        this.options = options;
        this.pool = pool;
        this.weights = gaussian(options.radius);
    }

    public static void main(String[] args) {
        Options options;
        try {
            options = new Options(args);
        } catch (IllegalArgumentException e) {
            System.err.println("blur: " + e.getMessage());
            System.exit(2);
            return;
        }
        if (options.help) {
            System.out.print(Options.USAGE);
        } else if (!run(options)) {
            System.exit(1);
        }
    }

    private static boolean run(Options options) {
        if (options.log != null) {
            Gangway.setLogLevel(options.log);
        }
        try (QueuePool pool = QueuePool.create(options.device, options.finish, Kernels.CONVOLVE)) {
            Blur blur = new Blur(options, pool);
            if (options.images.isEmpty()) {
                blur.process("a drawn picture", Sample.draw(), options.out.resolve("sample.png"));
            }
            boolean allDone = true;
            for (Path image : options.images) {
                allDone &= blur.processFile(image);
            }
            return allDone;
        } catch (GangwayException | IllegalArgumentException | IOException e) {
            System.err.println("blur: " + e.getMessage());
            return false;
        }
    }

    /** One task for each colour plane: the pool spreads them over its queues. Returns the devices that it used. */
    private Set<Device> blur(Picture source, Picture target) {
        Set<Device> devices = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Void>> tasks = new ArrayList<>();
        for (int plane = 0; plane < source.planes().length; plane++) {
            float[] sharp = source.planes()[plane];
            float[] blurred = target.planes()[plane];
            tasks.add(pool.run(queue -> {
                queue.launch(Kernels.CONVOLVE, Range.of(source.width(), source.height()), options.radius,
                        options.edge, Var.of(weights).copyIn(), Var.of(sharp).copyIn(), Var.of(blurred).copyOut());
                devices.add(queue.device());
            }));
        }
        tasks.forEach(CompletableFuture::join);
        return devices;
    }

    private boolean processFile(Path image) {
        String problem;
        try {
            Picture picture = PictureFile.read(image);
            Path output = outputFor(image);
            process(image.toString(), picture, output);
            written.put(output, image);
            return true;
        } catch (IOException e) {
            problem = e.getMessage();
        } catch (CompletionException e) {
            problem = e.getCause().getMessage();
        } catch (OutOfMemoryError e) {
            problem = "too large for the Java heap; raise it with JDK_JAVA_OPTIONS=-Xmx...";
        }
        System.err.println("blur: " + image + ": " + problem);
        return false;
    }

    private Path outputFor(Path image) throws IOException {
        Path output = options.out.resolve(image.getFileName().toString().replaceFirst("(?<=.)\\.[^.]*$", "") + ".png");
        if (written.containsKey(output)) {
            throw new IOException(output + " already holds the result of " + written.get(output) + "; rename one");
        }
        for (Path input : options.images) {
            if (Files.exists(output) && Files.exists(input) && Files.isSameFile(output, input)) {
                throw new IOException("its result would overwrite the input " + input + "; choose another --out");
            }
        }
        return output;
    }

    private void process(String name, Picture source, Path output) throws IOException {
        Picture result = source.blank();
        Picture reference = source.blank();
        Set<Device> devices = ConcurrentHashMap.newKeySet();
        double millis = bestMillis(() -> devices.addAll(blur(source, result)));
        double plainMillis = bestMillis(() -> PlainBlur.blur(source, reference, options.radius, options.edge, weights));
        PictureFile.write(result, output);

        System.out.printf("%s (%d x %d) -> %s%n", name, source.width(), source.height(), output);
        for (Device device : devices) {
            System.out.printf("  device:             %s (%s)%n", device.name(), device.type());
            System.out.printf("  specialization:     %s%n", Kernels.CONVOLVE.specialization(device));
        }
        System.out.printf(Locale.ROOT, "  time:               %.2f ms; plain Java on %d threads: %.2f ms (%.1fx)%n",
                millis, Runtime.getRuntime().availableProcessors(), plainMillis, plainMillis / millis);
        System.out.printf(Locale.ROOT, "  largest difference: %.1e (white is 1)%n", result.distanceTo(reference));
    }

    /** The first run pays for compilation, by the JIT compiler or by an OpenCL driver, so take the best of a few. */
    private static double bestMillis(Runnable work) {
        long best = Long.MAX_VALUE;
        long total = 0;
        for (int run = 0; run < TIMED_RUNS && (run < 2 || total < TIMING_BUDGET_NANOS); run++) {
            long start = System.nanoTime();
            work.run();
            long nanos = System.nanoTime() - start;
            best = Math.min(best, nanos);
            total += nanos;
        }
        return best / 1e6;
    }

    private static float[] gaussian(int radius) {
        int side = 2 * radius + 1;
        double sigma = Math.max(radius, 1) / 2.0;
        float[] weights = new float[side * side];
        double sum = 0;
        for (int i = 0; i < weights.length; i++) {
            double distance = Math.hypot(i % side - radius, i / side - radius) / sigma;
            weights[i] = (float) Math.exp(-distance * distance / 2);
            sum += weights[i];
        }
        for (int i = 0; i < weights.length; i++) {
            weights[i] = (float) (weights[i] / sum);
        }
        return weights;
    }
}
