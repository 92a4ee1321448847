package mandelbrot;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.FinishAction;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.Range;
import dev.gangway.Var;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.imageio.ImageIO;

/** Draws the Mandelbrot set in slices, on every device at once. A faster queue comes back for more slices. */
public final class Mandelbrot {
    private static final int WIDTH = 1536;
    private static final int HEIGHT = 1024;
    private static final int SLICE_ROWS = 16;
    private static final int LIMIT = 256;
    private static final float LEFT = -2.1f;
    private static final float BOTTOM = -1f;
    private static final float PITCH = 2f / HEIGHT;

    /** One queue's part of the work. A queue runs one task at a time, so this needs no lock. */
    private static final class Share {
        private final Device device;
        private int slices;
        private long nanos;

        Share(Device device) {
            this.device = device;
        }
    }

    private Mandelbrot() {
    }

    /** Takes the picture's file. */
    public static void main(String[] args) throws IOException {
        // QueuePool.create would use the CPU through one device only. This example wants to show them all.
        List<Device> devices = Device.selector().supporting(Fractal.ESCAPE).list();
        int[] steps = new int[WIDTH * HEIGHT];
        List<Share> shares = new CopyOnWriteArrayList<>();

        try (QueuePool pool = QueuePool.builder().devices(devices).finishAction(FinishAction.FINISH).build()) {
            // A device's first launch includes its build, which is no part of its speed.
            for (Device device : devices) {
                pool.run(device, queue -> drawSlice(queue, 0, steps)).join();
            }
            QueueLocal<Share> local = pool.local(queue -> {
                Share share = new Share(queue.device());
                shares.add(share);
                return share;
            });
            List<CompletableFuture<Void>> slices = new ArrayList<>();
            for (int row = 0; row < HEIGHT; row += SLICE_ROWS) {
                int top = row;
                slices.add(pool.run(queue -> {
                    long start = System.nanoTime();
                    drawSlice(queue, top, steps);
                    Share share = local.get(queue);
                    share.slices++;
                    share.nanos += System.nanoTime() - start;
                }));
            }
            slices.forEach(CompletableFuture::join);
        }

        shares.sort(Comparator.comparing(share -> devices.indexOf(share.device)));
        print(shares);
        check(steps);
        write(steps, Path.of(args[0]));
    }

    private static void drawSlice(CommandQueue queue, int top, int[] steps) {
        Fractal.escape(queue, Range.of(WIDTH, SLICE_ROWS), LEFT, BOTTOM, PITCH, top, LIMIT,
                Var.of(steps).section((long) top * WIDTH, SLICE_ROWS * WIDTH).copyOut());
    }

    private static void print(List<Share> shares) {
        System.out.println("queue  slices  share      time  device");
        for (int i = 0; i < shares.size(); i++) {
            Share share = shares.get(i);
            System.out.printf("%5d  %6d  %4.0f%%  %5.0f ms  %s%n", i, share.slices,
                    100.0 * share.slices * SLICE_ROWS / HEIGHT, share.nanos / 1e6, share.device.name());
        }
    }

    /** Compares pixels from every row with plain Java. */
    private static void check(int[] steps) {
        for (int pixel = 0; pixel < steps.length; pixel += 101) {
            float cx = LEFT + pixel % WIDTH * PITCH;
            float cy = BOTTOM + pixel / WIDTH * PITCH;
            int count = 0;
            for (float x = 0, y = 0; count < LIMIT && x * x + y * y <= 4; count++) {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            if (steps[pixel] != count) {
                throw new IllegalStateException("pixel " + pixel + " has " + steps[pixel] + " steps, not " + count);
            }
        }
    }

    private static void write(int[] steps, Path file) throws IOException {
        BufferedImage picture = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        for (int pixel = 0; pixel < steps.length; pixel++) {
            float depth = (float) Math.sqrt((double) steps[pixel] / LIMIT);
            int colour = steps[pixel] == LIMIT ? 0 : Color.HSBtoRGB(0.66f - 0.6f * depth, 0.8f, Math.min(1, 2 * depth));
            picture.setRGB(pixel % WIDTH, pixel / WIDTH, colour);
        }
        Files.createDirectories(file.toAbsolutePath().getParent());
        ImageIO.write(picture, "png", file.toFile());
        System.out.println("Wrote " + file);
    }
}
