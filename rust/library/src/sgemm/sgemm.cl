// c = alpha * a * b + beta * c, for row-major a (m by k), b (k by n) and c (m by n). With beta = 0, c is not read.
//
// TILE cpu group=1x1 share=16x192
// TILE gpu group=16x16 share=8x8 local=18432 halves
// TILE gpu group=8x8 share=8x8 local=9216 halves
// TILE gpu group=4x4 share=8x8 local=4608 halves
// TILE gpu group=2x2 share=8x8 local=2304 halves
// TILE gpu group=1x1 share=4x4

#if ON_CPU
// A work-item computes a strip of 16 columns. It packs DEPTH rows of b, so that they stay in the first-level cache,
// and runs down the strip with six rows of sums in vector registers.
#define DEPTH 256

void store_row(__global float* c, size_t columns, float16 sums, float alpha, float beta) {
    if (columns == 16) {
        vstore16(beta == 0 ? alpha * sums : alpha * sums + beta * vload16(0, c), 0, c);
        return;
    }
    float values[16];
    vstore16(alpha * sums, 0, values);
    for (size_t i = 0; i < columns; i++) {
        c[i] = beta == 0 ? values[i] : values[i] + beta * c[i];
    }
}

void multiply_strip(size_t k, float alpha, __global const float* a, __global const float* b, float beta,
                    __global float* c, size_t n, size_t m) {
    const size_t left = get_group_id(0) * 16, columns = min((size_t)16, n - left);
    const size_t top = get_group_id(1) * SHARE_Y, bottom = min(top + SHARE_Y, m);
    float16 packed[DEPTH];
    size_t done = 0;
    do {
        const size_t depth = min((size_t)DEPTH, k - done);
        for (size_t p = 0; p < depth; p++) {
            __global const float* row = b + (done + p) * n + left;
            if (columns == 16) {
                packed[p] = vload16(0, row);
            } else {
                float values[16];
                for (size_t i = 0; i < 16; i++) {
                    values[i] = i < columns ? row[i] : 0;
                }
                packed[p] = vload16(0, values);
            }
        }
        for (size_t y = top; y < bottom; y += 6) {
            // Rows past the end repeat the last one, and are not stored.
#define START(r) __global const float* a##r = a + min(y + r, m - 1) * k + done; float16 sums##r = 0;
#define STEP(r) sums##r += a##r[p] * packed[p];
#define STORE(r) if (y + r < bottom) store_row(c + (y + r) * n + left, columns, sums##r, alpha, beta);
#define EACH_ROW(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5)
            EACH_ROW(START)
            for (size_t p = 0; p < depth; p++) {
                EACH_ROW(STEP)
            }
            EACH_ROW(STORE)
        }
        beta = 1;
        done += depth;
    } while (done < k);
}
#else
// A group computes a square of c. It takes DEPTH steps of k at a time from tiles in local memory, and meanwhile fetches
// the next tiles into registers. All of that moves in quads: vectors of four floats.
#define DEPTH (SHARE_X)
#define ITEMS (GROUP_X * GROUP_Y)
#define MOST_QUADS (SHARE_X / 4)
#define MOST_FETCHES ((DEPTH * MOST_QUADS + GROUP_X - 1) / GROUP_X)
// The quads in a row of a tile. That of a is stored transposed, and one more quad spreads a column over the banks.
#define PITCH_B (GROUP_X * MOST_QUADS)
#define PITCH_A (PITCH_B + 1)
// Neighbouring work-items form blocks of this width, which read fewer quads than a whole row would.
#define BLOCK_X (GROUP_X < 8 ? GROUP_X : 8)
#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)
#define INLINE __attribute__((always_inline))

// The first `count` floats of a quad at any address, and zeros for the rest.
INLINE float4 load_some(__global const float* from, int count) {
    return (float4)(count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0);
}

INLINE void store_some(__global float* to, int count, float4 quad) {
    const float values[4] = {quad.x, quad.y, quad.z, quad.w};
    EACH(i, 4) if ((int)i < count) to[i] = values[i];
}

// A work-item keeps `quads` by `quads` squares of 4 by 4 sums in registers, so that must be a constant.
INLINE void multiply_square(const uint quads, __local float4* tiles_a, __local float4* tiles_b, int k, float alpha,
                            __global const float* a, __global const float* b, float beta, __global float* c, ulong n,
                            ulong m) {
    const uint item = get_local_id(1) * GROUP_X + get_local_id(0), side = 4 * GROUP_X * quads;
    const uint x = item % BLOCK_X + item / (BLOCK_X * GROUP_Y) * BLOCK_X, y = item / BLOCK_X % GROUP_Y;
    const ulong left = (ulong)get_group_id(0) * side, top = (ulong)get_group_id(1) * side;
    const int columns = min(n - left, (ulong)side), rows = min(m - top, (ulong)side);
    const bool aligned = ((size_t)a | (size_t)b | (size_t)c) % 16 == 0 && (k | n) % 4 == 0;
    const bool whole = aligned && columns == side && rows == side;

    // Its first quad of each tile, and the rows from one to the next.
    const uint row_a = item / (DEPTH / 4), column_a = item % (DEPTH / 4) * 4, step_a = ITEMS / (DEPTH / 4);
    const uint row_b = item / (side / 4), column_b = item % (side / 4) * 4, step_b = ITEMS / (side / 4);
    a += (top + row_a) * k + column_a;
    b += row_b * n + left + column_b;
    float4 next_a[MOST_FETCHES], next_b[MOST_FETCHES], sums[SHARE_Y][MOST_QUADS];
#define EACH_OF_A EACH(s, MOST_FETCHES) if (s * step_a < side && (step_a <= side || row_a < side))
#define EACH_OF_B EACH(s, MOST_FETCHES) if (s * step_b < DEPTH && (step_b <= DEPTH || row_b < DEPTH))
#define FETCH \
    if (whole && rest >= DEPTH) { \
        EACH_OF_A next_a[s] = *(__global const float4*)(a + (size_t)s * step_a * k); \
        EACH_OF_B next_b[s] = *(__global const float4*)(b + s * step_b * n); \
    } else { \
        EACH_OF_A next_a[s] = load_some(a + (size_t)s * step_a * k, \
                                        (int)(row_a + s * step_a) < rows ? rest - (int)column_a : 0); \
        EACH_OF_B next_b[s] = load_some(b + s * step_b * n, \
                                        (int)(row_b + s * step_b) < rest ? columns - (int)column_b : 0); \
    } \
    a += DEPTH, b += DEPTH * n;

    EACH(j, SHARE_Y) EACH(i, MOST_QUADS) sums[j][i] = 0;
    int rest = k;
    FETCH
    // Two sets of tiles take turns, so that one barrier is enough for each.
    for (uint turn = 0; rest > 0; turn ^= 1) {
        __local float4* tile_a = tiles_a + turn * DEPTH * PITCH_A;
        __local float4* tile_b = tiles_b + turn * DEPTH * PITCH_B;
        EACH_OF_A {
            __local float* to = (__local float*)(tile_a + column_a * PITCH_A) + row_a + s * step_a;
            to[0] = next_a[s].x, to[4 * PITCH_A] = next_a[s].y;
            to[8 * PITCH_A] = next_a[s].z, to[12 * PITCH_A] = next_a[s].w;
        }
        EACH_OF_B tile_b[(row_b + s * step_b) * PITCH_B + column_b / 4] = next_b[s];
        barrier(CLK_LOCAL_MEM_FENCE);
        rest -= DEPTH;
        FETCH
        EACH(p, DEPTH) EACH(j, MOST_QUADS) EACH(i, MOST_QUADS) if (j < quads && i < quads) {
            const float4 from_a = tile_a[p * PITCH_A + j * GROUP_Y + y], from_b = tile_b[p * PITCH_B + i * GROUP_X + x];
            sums[4 * j][i] += from_a.x * from_b, sums[4 * j + 1][i] += from_a.y * from_b;
            sums[4 * j + 2][i] += from_a.z * from_b, sums[4 * j + 3][i] += from_a.w * from_b;
        }
    }

    EACH(j, SHARE_Y) EACH(i, MOST_QUADS) if (j < 4 * quads && i < quads) {
        const int row = 4 * (j / 4 * GROUP_Y + y) + j % 4, column = 4 * (i * GROUP_X + x);
        const int count = row < rows ? columns - column : 0;
        __global float* to = c + (top + row) * n + left + column;
        const float4 product = alpha * sums[j][i];
        if (whole) {
            *(__global float4*)to = beta == 0 ? product : product + beta * *(__global float4*)to;
        } else {
            store_some(to, count, beta == 0 ? product : product + beta * load_some(to, count));
        }
    }
}
#endif

__kernel void sgemm(int k, float alpha, __global const float* restrict a, __global const float* restrict b, float beta,
                    __global float* restrict c, ulong n, ulong m) {
#if ON_CPU
    multiply_strip(k, alpha, a, b, beta, c, n, m);
#else
    __local float4 tiles_a[2 * DEPTH * PITCH_A], tiles_b[2 * DEPTH * PITCH_B];
#if MOST_QUADS == 2
    // A small product is launched with work-items for half the share, so that it fills more of the device.
    if (get_global_size(0) * 4 >= n && get_global_size(1) * 4 >= m) {
        multiply_square(1, tiles_a, tiles_b, k, alpha, a, b, beta, c, n, m);
        return;
    }
#endif
    multiply_square(MOST_QUADS, tiles_a, tiles_b, k, alpha, a, b, beta, c, n, m);
#endif
}
