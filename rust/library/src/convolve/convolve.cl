// target[y][x] = the sum of weights[j + radius][i + radius] * source[y + j][x + i].
//
// TILE cpu group=1x1 share=4096x24 late
// TILE gpu group=64x4 share=1x8
// TILE gpu group=64x1 share=1x8
// TILE gpu group=8x1 share=1x8
// TILE gpu group=1x1 share=1x8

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

#if ON_CPU
// A CPU driver compiles at the first launch, and takes seconds for what it may unroll or inline. PoCL also generates all
// that is inlined into a kernel three times.
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#define APART __attribute__((noinline))
#if defined(GANGWAY_FIXED_radius) && GANGWAY_FIXED_radius <= 2
#define EACH_COLUMN UNROLLED for (long i = 0; i < SIDE; i++)
#else
#define EACH_COLUMN ROLLED for (long i = 0; i < SIDE; i++)
#endif

APART float pixel(int radius, Edge edge, __global const float* weights, __global const float* source, long x, long y,
                  long width, long height) {
    float sum = 0;
    ROLLED for (long j = -radius; j <= radius; j++) {
        const long row = inside(y + j, height, edge);
        ROLLED for (long i = -radius; i <= radius; i++) {
            const long column = inside(x + i, width, edge);
            sum += *weights++ * ((row | column) < 0 ? 0 : source[row * width + column]);
        }
    }
    return sum;
}

// 16 by ROWS pixels from the index `at` on, whose windows lie inside the image.
__attribute__((always_inline)) void block(int radius, __global const float* weights, __global const float* source,
                                          __global float* target, long at, long width) {
    __global const float* corner = source + at - radius * width - radius;
    float16 sums[ROWS] = {0};
    EACH_COLUMN {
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

// The even blocks and then the odd ones: a CPU holds up a load that follows a store with the same low address bits, and
// the two images often have those in common. The last block overlaps the one before it.
APART void blocks(int radius, __global const float* restrict weights, __global const float* restrict source,
                  __global float* restrict target, long first, long end, long width) {
    ROLLED for (long start = first; start < first + 32; start += 16) {
        ROLLED for (long at = start; at < end; at += 32) {
            block(radius, weights, source, target, min(at, end - 16), width);
        }
    }
}
#else
#define EACH_ROW _Pragma("unroll") for (int row = 0; row < SHARE_Y; row++)
#define ROLLED _Pragma("unroll 1")
// A window of SHARE_Y values slides down each column of the source, so that one load serves that many pixels.
#define SLIDE(value) EACH_ROW window[row] = row + 1 < SHARE_Y ? window[(row + 1) % SHARE_Y] : (value);
#define ADD(weight) EACH_ROW sums[row] += (weight) * window[row];
// The same for a column that needs no test of its rows. `value` reads `from`.
#define ADD_COLUMN(value) \
    EACH_ROW if (row > 0) { window[row] = (value), from += width; } \
    UNROLLED for (long j = 0; j < SIDE; j++, from += width) { SLIDE(value) ADD(weights[j * SIDE + i]) }

// The SHARE_Y pixels from `top` down.
__attribute__((always_inline)) void strip(int radius, Edge edge, __global const float* weights,
                                          __global const float* source, __global float* target, long x, long top,
                                          long width, long height) {
    float sums[SHARE_Y] = {0}, window[SHARE_Y] = {0};
    const bool inner_rows = top >= radius && top + SHARE_Y + radius <= height;
    if (inner_rows && x >= radius && x + radius < width) {
        UNROLLED for (long i = 0; i < SIDE; i++) {
            __global const float* from = source + (top - radius) * width + x - radius + i;
            ADD_COLUMN(*from)
        }
    } else {
        ROLLED for (long i = 0; i < SIDE; i++) {
            const long column = inside(x + i - radius, width, edge);
            if (inner_rows) {
                __global const float* from = source + (top - radius) * width + column;
                ADD_COLUMN(column < 0 ? 0 : *from)
                continue;
            }
            ROLLED for (long j = 1 - SHARE_Y; j < SIDE; j++) {
                const long y = inside(top + j + SHARE_Y - 1 - radius, height, edge);
                SLIDE((y | column) < 0 ? 0 : source[y * width + column])
                if (j >= 0) {
                    ADD(weights[j * SIDE + i])
                }
            }
        }
    }
    EACH_ROW if (top + row < height) target[(top + row) * width + x] = sums[row];
}
#endif

__kernel void convolve(int radius, Edge edge, __global const float* restrict weights,
                       __global const float* restrict source, __global float* restrict target, long width,
                       long height) {
    const long left = get_global_id(0) * SHARE_X, right = min(left + SHARE_X, width);
    const long top = get_global_id(1) * SHARE_Y, bottom = min(top + SHARE_Y, height);
#if ON_CPU
    const long first = max(left, (long)radius), end = min(right, width - radius);
    ROLLED for (long y = top; y < bottom;) {
        const bool inner = first + 16 <= end && y >= radius && y + ROWS <= min(bottom, height - radius);
        if (inner) {
            blocks(radius, weights, source, target, y * width + first, y * width + end, width);
        }
        ROLLED for (const long next = y + (inner ? ROWS : 1); y < next; y++) {
            ROLLED for (long x = left; x < right; x++) {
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
        strip(radius, edge, weights, source, target, left, top, width, height);
    }
#endif
}
