package dev.gangway.bench;

import java.util.List;

/** The six kernels for Aparapi. Where a fused product would change a result, it has a statement of its own. */
final class AparapiKernels extends com.aparapi.Kernel {
    private final int which;
    private final int n;
    private final int[] ints;
    private final float[] a;
    private final float[] b;
    private final float[] out;

    AparapiKernels(String name, int n, int[] ints, float[] a, float[] b, float[] out) {
        this.which = List.of("mandelbrot", "nbody", "options", "sobel", "kmeans", "sparse").indexOf(name);
        this.n = n;
        this.ints = ints;
        this.a = a;
        this.b = b;
        this.out = out;
    }

    @Override
    public void run() {
        int i = getGlobalId();
        if (which == 0) {
            out[i] = mandelbrot(i);
        } else if (which == 1) {
            out[i] = nbody(4 * i);
        } else if (which == 2) {
            out[i] = option(a[i] + 0.5f, b[i] + 0.5f);
        } else if (which == 3) {
            out[i] = sobel(i % n, i / n);
        } else if (which == 4) {
            out[i] = kmeans(i * n);
        } else {
            out[i] = sparse(i);
        }
    }

    float mandelbrot(int i) {
        float cx = (i % 1024) * (3f / 1024) - 2;
        float cy = (i / 1024) * (3f / 1024) - 1.5f;
        float x = 0;
        float y = 0;
        float xx = 0;
        float yy = 0;
        int count = 0;
        while (count < n && xx + yy <= 4) {
            float twice = 2 * x * y;
            x = xx - yy + cx;
            y = twice + cy;
            xx = x * x;
            yy = y * y;
            count++;
        }
        return count;
    }

    float nbody(int i) {
        float ax = 0;
        float ay = 0;
        float az = 0;
        for (int j = 0; j < 4 * n; j += 4) {
            float dx = a[j] - a[i];
            float dy = a[j + 1] - a[i + 1];
            float dz = a[j + 2] - a[i + 2];
            float square = dx * dx + dy * dy + dz * dz + 0.01f;
            float force = a[j + 3] / (square * sqrt(square));
            ax += dx * force;
            ay += dy * force;
            az += dz * force;
        }
        return abs(ax) + abs(ay) + abs(az);
    }

    float normal(float d) {
        float k = 1 / (1 + 0.2316419f * abs(d));
        float series = k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
        float tail = 0.3989423f * exp(-0.5f * d * d) * series;
        return d > 0 ? 1 - tail : tail;
    }

    float option(float price, float years) {
        float spread = 0.3f * sqrt(years);
        float d = (log(price) + 0.065f * years) / spread;
        return price * normal(d) - exp(-0.02f * years) * normal(d - spread);
    }

    float sobel(int x, int y) {
        int left = max(x - 1, 0);
        int right = min(x + 1, n - 1);
        int up = max(y - 1, 0) * n;
        int down = min(y + 1, n - 1) * n;
        float gx = a[up + right] + 2 * a[y * n + right] + a[down + right]
                - (a[up + left] + 2 * a[y * n + left] + a[down + left]);
        float gy = a[down + left] + 2 * a[down + x] + a[down + right] - (a[up + left] + 2 * a[up + x] + a[up + right]);
        return sqrt(gx * gx + gy * gy);
    }

    float kmeans(int point) {
        int best = 0;
        float least = 1e30f;
        for (int centre = 0; centre < ints[0]; centre++) {
            float sum = 0;
            for (int d = 0; d < n; d++) {
                float gap = a[point + d] - b[centre * n + d];
                float square = gap * gap;
                sum += square;
            }
            if (sum < least) {
                least = sum;
                best = centre;
            }
        }
        return best;
    }

    float sparse(int row) {
        float sum = 0;
        for (int j = ints[row]; j < ints[row + 1]; j++) {
            sum += a[j] * b[ints[n + j]];
        }
        return sum;
    }
}
