// c = alpha * a * b + beta * c, for row-major a (m by k), b (k by n) and c (m by n). With beta = 0, c is not read.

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
// A group computes a square of SIDE by SIDE from tiles in local memory, and a work-item 4 by 4 of it in registers.
// Those are GROUP_X apart, so that neighbouring work-items touch neighbouring addresses.
#define DEPTH 16
#define SIDE (4 * GROUP_X)
#endif

__kernel void sgemm(int k, float alpha, __global const float* a, __global const float* b, float beta,
                    __global float* c, ulong n, ulong m) {
#if ON_CPU
    multiply_strip(k, alpha, a, b, beta, c, n, m);
#else
    // The odd width spreads a column over the banks.
    __local float tile_a[DEPTH][SIDE + 1];
    __local float tile_b[DEPTH][SIDE];
    const uint x = get_local_id(0), y = get_local_id(1);
    const size_t left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
    float sums[4][4] = {{0}};
    for (size_t done = 0; done < (size_t)k; done += DEPTH) {
        for (uint i = y * GROUP_X + x; i < DEPTH * SIDE; i += GROUP_X * GROUP_Y) {
            const size_t row_a = top + i / DEPTH, column_a = done + i % DEPTH;
            tile_a[i % DEPTH][i / DEPTH] = row_a < m && column_a < (size_t)k ? a[row_a * k + column_a] : 0;
            const size_t row_b = done + i / SIDE, column_b = left + i % SIDE;
            tile_b[i / SIDE][i % SIDE] = row_b < (size_t)k && column_b < n ? b[row_b * n + column_b] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (top + y < m && left + x < n) {
            for (uint p = 0; p < DEPTH; p++) {
                float from_b[4];
                for (uint i = 0; i < 4; i++) {
                    from_b[i] = tile_b[p][x + i * GROUP_X];
                }
                for (uint j = 0; j < 4; j++) {
                    const float from_a = tile_a[p][y + j * GROUP_Y];
                    for (uint i = 0; i < 4; i++) {
                        sums[j][i] += from_a * from_b[i];
                    }
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (uint j = 0; j < 4; j++) {
        for (uint i = 0; i < 4; i++) {
            const size_t row = top + y + j * GROUP_Y, column = left + x + i * GROUP_X;
            if (row < m && column < n) {
                __global float* target = c + row * n + column;
                *target = beta == 0 ? alpha * sums[j][i] : alpha * sums[j][i] + beta * *target;
            }
        }
    }
#endif
}
