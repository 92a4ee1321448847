// target[y][x] = the sum of weights[j + radius][i + radius] * source[y + j][x + i].

// Only a variant knows the bounds of these loops, and some compilers crash if told to unroll others. With known bounds,
// one load from the source can also serve several ROWS of the target at no cost in branches.
#if defined(GANGWAY_FIXED_radius) && GANGWAY_FIXED_radius <= 4
#define UNROLLED _Pragma("unroll")
#define ROWS 4
#define SIDE (2L * GANGWAY_FIXED_radius + 1)
#else
#define UNROLLED
#define ROWS 1
#define SIDE (2L * radius + 1)
#endif

// The index that stands for `at`, or -1 for a zero.
long inside(long at, long size, Edge edge) {
    if (at >= 0 && at < size) {
        return at;
    }
    if (edge == Edge_CLAMP) {
        return at < 0 ? 0 : size - 1;
    }
    return edge == Edge_WRAP ? (at % size + size) % size : -1;
}

float pixel_near_edge(int radius, Edge edge, __global const float* weights, __global const float* source, long x,
                      long y, long width, long height) {
    float sum = 0;
    for (long j = -radius; j <= radius; j++) {
        const long row = inside(y + j, height, edge);
        for (long i = -radius; i <= radius; i++) {
            const long column = inside(x + i, width, edge);
            sum += *weights++ * ((row | column) < 0 ? 0 : source[row * width + column]);
        }
    }
    return sum;
}

float pixel(int radius, Edge edge, __global const float* weights, __global const float* source, long x, long y,
            long width, long height) {
    if (x < radius || x + radius >= width || y < radius || y + radius >= height) {
        return pixel_near_edge(radius, edge, weights, source, x, y, width, height);
    }
    __global const float* corner = source + (y - radius) * width + x - radius;
    float sum = 0;
    UNROLLED for (long j = 0; j < SIDE; j++) {
        UNROLLED for (long i = 0; i < SIDE; i++) {
            sum += *weights++ * corner[j * width + i];
        }
    }
    return sum;
}

#if ON_CPU
// 16 by ROWS pixels from the index `at` on, whose windows lie inside the image.
__attribute__((always_inline)) void block(int radius, __global const float* weights, __global const float* source,
                                          __global float* target, long at, long width) {
    __global const float* corner = source + at - radius * width - radius;
    float16 sums[ROWS] = {0};
    UNROLLED for (long i = 0; i < SIDE; i++) {
        UNROLLED for (long j = 0; j < SIDE + ROWS - 1; j++) {
            const float16 values = vload16(0, corner + j * width + i);
            UNROLLED for (int row = 0; row < ROWS; row++) {
                if (j >= row && j - row < SIDE) {
                    sums[row] += weights[(j - row) * SIDE + i] * values;
                }
            }
        }
    }
    UNROLLED for (int row = 0; row < ROWS; row++) {
        vstore16(sums[row], 0, target + at + row * width);
    }
}
#endif

__kernel void convolve(int radius, Edge edge, __global const float* restrict weights,
                       __global const float* restrict source, __global float* restrict target, long width,
                       long height) {
    const long left = get_global_id(0) * SHARE_X, right = min(left + SHARE_X, width);
    const long top = get_global_id(1) * SHARE_Y, bottom = min(top + SHARE_Y, height);
#if ON_CPU
    const long first = max(left, (long)radius), end = min(right, width - radius);
    for (long y = top; y < bottom;) {
        const bool inner = first + 16 <= end && y >= radius && y + ROWS <= min(bottom, height - radius);
        // The even blocks and then the odd ones: a CPU holds up a load that follows a store with the same low address
        // bits, and the two images often have those in common. The last block overlaps the one before it.
        for (long start = first; inner && start < first + 32; start += 16) {
            for (long x = start; x < end; x += 32) {
                block(radius, weights, source, target, y * width + min(x, end - 16), width);
            }
        }
        for (const long next = y + (inner ? ROWS : 1); y < next; y++) {
            for (long x = left; x < right; x++) {
                if (inner && x == first) {
                    x = end - 1;
                } else {
                    target[y * width + x] = pixel(radius, edge, weights, source, x, y, width, height);
                }
            }
        }
    }
#else
    if (left < right && top < bottom) {
        target[top * width + left] = pixel(radius, edge, weights, source, left, top, width, height);
    }
#endif
}
