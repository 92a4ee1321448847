import dev.gangway.Kernels;
import java.util.stream.IntStream;

/** The same convolution in plain Java, on all cores. Only pixels near the border pay for the edge rule. */
final class PlainBlur {
    private PlainBlur() {
    }

    static void blur(Picture source, Picture target, int radius, Kernels.Edge edge, float[] weights) {
        int width = source.width();
        int height = source.height();
        for (int band = 0; band < source.planes().length; band++) {
            float[] in = source.planes()[band];
            float[] out = target.planes()[band];
            IntStream.range(0, height).parallel().forEach(y -> {
                for (int x = 0; x < width; x++) {
                    boolean inner = x >= radius && x < width - radius && y >= radius && y < height - radius;
                    out[y * width + x] = inner
                            ? innerPixel(in, width, x, y, radius, weights)
                            : borderPixel(in, width, height, x, y, radius, edge, weights);
                }
            });
        }
    }

    private static float innerPixel(float[] in, int width, int x, int y, int radius, float[] weights) {
        float sum = 0;
        int weight = 0;
        for (int row = y - radius; row <= y + radius; row++) {
            for (int column = x - radius; column <= x + radius; column++) {
                sum += weights[weight++] * in[row * width + column];
            }
        }
        return sum;
    }

    private static float borderPixel(float[] in, int width, int height, int x, int y, int radius, Kernels.Edge edge,
            float[] weights) {
        float sum = 0;
        int weight = 0;
        for (int j = -radius; j <= radius; j++) {
            int row = inside(y + j, height, edge);
            for (int i = -radius; i <= radius; i++, weight++) {
                int column = inside(x + i, width, edge);
                if (row >= 0 && column >= 0) {
                    sum += weights[weight] * in[row * width + column];
                }
            }
        }
        return sum;
    }

    /** The index that stands in for {@code index}; negative where the value is zero. */
    private static int inside(int index, int size, Kernels.Edge edge) {
        return switch (edge) {
            case CLAMP -> Math.max(0, Math.min(size - 1, index));
            case WRAP -> Math.floorMod(index, size);
            case ZERO -> index < size ? index : -1;
        };
    }
}
