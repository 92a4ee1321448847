// target[y][x] = the sum of weights[j + radius][i + radius] * source[y + j][x + i].

// Only a variant knows the bounds of these loops, and some compilers crash if told to unroll others.
#if defined(GANGWAY_FIXED_radius) && GANGWAY_FIXED_radius <= 4
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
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

// Adds up the window whose top left is at `corner`, as a float or as a vector of neighbouring pixels.
#define ADD_WINDOW(sum, corner, LOAD) \
    UNROLLED for (int j = 0; j <= 2 * radius; j++) { \
        UNROLLED for (int i = 0; i <= 2 * radius; i++) { \
            sum += weights[j * (2L * radius + 1) + i] * LOAD((corner) + j * width + i); \
        } \
    }
#define LOAD_1(address) *(address)
#define LOAD_16(address) vload16(0, address)

__kernel void convolve(int radius, Edge edge, __global const float* restrict weights,
                       __global const float* restrict source, __global float* restrict target, long width,
                       long height) {
    const long left = get_global_id(0) * SHARE_X, right = min(left + SHARE_X, width);
    const long top = get_global_id(1) * SHARE_Y, bottom = min(top + SHARE_Y, height);
    for (long y = top; y < bottom; y++) {
        // The pixels from `radius` up to this one have their whole window inside the image.
        const long inner_end = y >= radius && y + radius < height ? min(right, width - radius) : 0;
        for (long x = left; x < right; x++) {
#if ON_CPU
            if (x >= radius && x + 16 <= inner_end) {
                // The last vector overlaps the one before it.
                for (const long last = inner_end - 16; x < inner_end; x += 16) {
                    x = min(x, last);
                    float16 sums = 0;
                    ADD_WINDOW(sums, source + (y - radius) * width + x - radius, LOAD_16)
                    vstore16(sums, 0, target + y * width + x);
                }
                x--;
                continue;
            }
#endif
            float sum = 0;
            if (x >= radius && x < inner_end) {
                ADD_WINDOW(sum, source + (y - radius) * width + x - radius, LOAD_1)
            } else {
                sum = pixel_near_edge(radius, edge, weights, source, x, y, width, height);
            }
            target[y * width + x] = sum;
        }
    }
}
