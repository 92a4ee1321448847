// The six kernels of src/lib.rs by hand, with no checks. Nothing is fused, so that the results agree.
#pragma OPENCL FP_CONTRACT OFF
#define ARGUMENTS int n, global const int* ints, global const float* a, global const float* b, global float* out

kernel void mandelbrot(ARGUMENTS) {
    float cx = (int)get_global_id(0) * (3.0f / 1024) - 2, cy = (int)get_global_id(1) * (3.0f / 1024) - 1.5f, x = 0, y = 0;
    int count = 0;
    for (; count < n && x * x + y * y <= 4; count++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = count;
}

kernel void nbody(ARGUMENTS) {
    size_t i = get_global_id(0);
    float x = a[4 * i], y = a[4 * i + 1], z = a[4 * i + 2], ax = 0, ay = 0, az = 0;
    for (int j = 0; j < 4 * n; j += 4) {
        float dx = a[j] - x, dy = a[j + 1] - y, dz = a[j + 2] - z, square = dx * dx + dy * dy + dz * dz + 0.01f;
        float force = a[j + 3] / (square * sqrt(square));
        ax += dx * force;
        ay += dy * force;
        az += dz * force;
    }
    out[i] = fabs(ax) + fabs(ay) + fabs(az);
}

float normal(float d) {
    float k = 1 / (1 + 0.2316419f * fabs(d));
    float series = k * (0.3193815f + k * (-0.3565638f + k * (1.781478f + k * (-1.821256f + k * 1.330274f))));
    float tail = 0.3989423f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

kernel void options(ARGUMENTS) {
    size_t i = get_global_id(0);
    float price = a[i] + 0.5f, years = b[i] + 0.5f, spread = 0.3f * sqrt(years), d = (log(price) + 0.065f * years) / spread;
    out[i] = price * normal(d) - exp(-0.02f * years) * normal(d - spread);
}

kernel void sobel(ARGUMENTS) {
    int x = get_global_id(0), y = get_global_id(1), left = max(x - 1, 0), right = min(x + 1, n - 1);
    global const float *up = a + max(y - 1, 0) * n, *row = a + y * n, *down = a + min(y + 1, n - 1) * n;
    float gx = up[right] + 2 * row[right] + down[right] - (up[left] + 2 * row[left] + down[left]);
    float gy = down[left] + 2 * down[x] + down[right] - (up[left] + 2 * up[x] + up[right]);
    out[y * n + x] = sqrt(gx * gx + gy * gy);
}

kernel void kmeans(ARGUMENTS) {
    global const float* point = a + get_global_id(0) * n;
    int best = 0;
    float least = INFINITY;
    for (int centre = 0; centre < ints[0]; centre++) {
        float sum = 0;
        for (int d = 0; d < n; d++) sum += (point[d] - b[centre * n + d]) * (point[d] - b[centre * n + d]);
        if (sum < least) {
            least = sum;
            best = centre;
        }
    }
    out[get_global_id(0)] = best;
}

kernel void sparse(ARGUMENTS) {
    size_t i = get_global_id(0);
    float sum = 0;
    for (int j = ints[i]; j < ints[i + 1]; j++) sum += a[j] * b[ints[n + j]];
    out[i] = sum;
}
