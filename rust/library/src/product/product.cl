// c = activate(alpha * a * b + beta * c + bias), for a of m by k and b of k by n. With beta = 0, c is not read.
// float.cl or double.cl comes before this text, and a kernel whose body is MULTIPLY after it.

#define INLINE __attribute__((always_inline))

typedef struct {
    long m, n, k;
    Real alpha, beta;
    __global const Real *a, *b;
    __global Real* c;
    // One for each column, or null.
    __global const Real* bias;
    // From row to row, and from column to column.
    long2 a_steps, b_steps, c_steps;
    int activation;
} Product;

INLINE bool is_plain(Product p) {
    return !p.bias && p.activation == NONE;
}

INLINE void store(Product p, long row, long column, Real value, Real beta, bool is_last) {
    __global Real* to = p.c + row * p.c_steps.x + column * p.c_steps.y;
    value = beta == 0 ? value : value + beta * *to;
    value = is_last && p.bias ? value + p.bias[column] : value;
    *to = is_last && p.activation != NONE ? activate(p.activation, value) : value;
}

#if ON_CPU
// A work-item computes a strip of 16 columns. It packs DEPTH rows of b, so that they stay in the first-level cache,
// and runs down the strip with six rows of sums in vector registers.
#define DEPTH 256

INLINE void store_row(Product p, long row, long left, long columns, Real16 sums, Real beta, bool is_last) {
    if (columns == 16 && p.c_steps.y == 1 && (is_plain(p) || !is_last)) {
        __global Real* c = p.c + row * p.c_steps.x + left;
        vstore16(beta == 0 ? p.alpha * sums : p.alpha * sums + beta * vload16(0, c), 0, c);
        return;
    }
    Real values[16];
    vstore16(p.alpha * sums, 0, values);
    _Pragma("clang loop unroll(disable) vectorize(disable)") for (long i = 0; i < columns; i++) {
        store(p, row, left + i, values[i], beta, is_last);
    }
}

__attribute__((noinline)) void multiply_strip(Product p, long left, long top) {
    const long columns = min(16L, p.n - left), bottom = min(top + SHARE_Y, p.m);
    Real16 packed[DEPTH];
    Real beta = p.beta;
    long done = 0;
    do {
        const long depth = min((long)DEPTH, p.k - done);
        for (long step = 0; step < depth; step++) {
            __global const Real* row = p.b + (done + step) * p.b_steps.x + left * p.b_steps.y;
            if (columns == 16 && p.b_steps.y == 1) {
                packed[step] = vload16(0, row);
            } else {
                Real values[16];
                for (long i = 0; i < 16; i++) {
                    values[i] = i < columns ? row[i * p.b_steps.y] : 0;
                }
                packed[step] = vload16(0, values);
            }
        }
        for (long y = top; y < bottom; y += 6) {
            // Rows past the end repeat the last one, and are not stored.
#define START(r) \
    __global const Real* a##r = p.a + min(y + r, p.m - 1) * p.a_steps.x + done * p.a_steps.y; \
    Real16 sums##r = 0;
#define STEP(r) sums##r += a##r[step * p.a_steps.y] * packed[step];
#define STORE(r) if (y + r < bottom) store_row(p, y + r, left, columns, sums##r, beta, done + depth == p.k);
#define EACH_ROW(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5)
            EACH_ROW(START)
            for (long step = 0; step < depth; step++) {
                EACH_ROW(STEP)
            }
            EACH_ROW(STORE)
        }
        beta = 1;
        done += depth;
    } while (done < p.k);
}

#define MULTIPLY(m, n, k, alpha, beta, a, b, c, bias, a_steps, b_steps, c_steps, activation) \
    const Product p = {m, n, k, alpha, beta, a, b, c, bias, a_steps, b_steps, c_steps, activation}; \
    multiply_strip(p, get_group_id(0) * 16, get_group_id(1) * SHARE_Y);
#else
// A group computes a square of c. It takes DEPTH steps of k at a time from tiles in local memory, and meanwhile fetches
// the next tiles into registers. All of that moves in quads: vectors of four numbers.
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

// The first `count` numbers of a quad at any address, and zeros for the rest.
INLINE Real4 load_some(__global const Real* from, long step, int count) {
    return (Real4)(count > 0 ? from[0] : 0, count > 1 ? from[step] : 0, count > 2 ? from[2 * step] : 0,
                   count > 3 ? from[3 * step] : 0);
}

// Whether each row is whole, aligned quads.
INLINE bool has_quads(__global const Real* matrix, long2 steps) {
    return (size_t)matrix % sizeof(Real4) == 0 && steps.x % 4 == 0 && steps.y == 1;
}

// A work-item keeps `quads` by `quads` squares of 4 by 4 sums in registers, so that must be a constant.
INLINE void multiply_square(const uint quads, __local Real4* tiles_a, __local Real4* tiles_b, Product p) {
    const uint item = get_local_id(1) * GROUP_X + get_local_id(0), side = 4 * GROUP_X * quads;
    const uint x = item % BLOCK_X + item / (BLOCK_X * GROUP_Y) * BLOCK_X, y = item / BLOCK_X % GROUP_Y;
    const long left = (long)get_group_id(0) * side, top = (long)get_group_id(1) * side;
    const int columns = min(p.n - left, (long)side), rows = min(p.m - top, (long)side);
    const bool whole_a = rows == side && has_quads(p.a, p.a_steps);
    const bool whole_b = columns == side && has_quads(p.b, p.b_steps);
    const bool whole_c = rows == side && columns == side && has_quads(p.c, p.c_steps) && is_plain(p);

    // Its first quad of each tile, and the rows from one to the next.
    const uint row_a = item / (DEPTH / 4), column_a = item % (DEPTH / 4) * 4, step_a = ITEMS / (DEPTH / 4);
    const uint row_b = item / (side / 4), column_b = item % (side / 4) * 4, step_b = ITEMS / (side / 4);
    __global const Real* a = p.a + (top + row_a) * p.a_steps.x + column_a * p.a_steps.y;
    __global const Real* b = p.b + row_b * p.b_steps.x + (left + column_b) * p.b_steps.y;
    Real4 next_a[MOST_FETCHES], next_b[MOST_FETCHES], sums[SHARE_Y][MOST_QUADS];
#define EACH_OF_A EACH(s, MOST_FETCHES) if (s * step_a < side && (step_a <= side || row_a < side))
#define EACH_OF_B EACH(s, MOST_FETCHES) if (s * step_b < DEPTH && (step_b <= DEPTH || row_b < DEPTH))
#define FETCH \
    if (whole_a && rest >= DEPTH) { \
        EACH_OF_A next_a[s] = *(__global const Real4*)(a + s * step_a * p.a_steps.x); \
    } else { \
        EACH_OF_A next_a[s] = load_some(a + s * step_a * p.a_steps.x, p.a_steps.y, \
                                        (int)(row_a + s * step_a) < rows ? rest - (int)column_a : 0); \
    } \
    if (whole_b && rest >= DEPTH) { \
        EACH_OF_B next_b[s] = *(__global const Real4*)(b + s * step_b * p.b_steps.x); \
    } else { \
        EACH_OF_B next_b[s] = load_some(b + s * step_b * p.b_steps.x, p.b_steps.y, \
                                        (int)(row_b + s * step_b) < rest ? columns - (int)column_b : 0); \
    } \
    a += DEPTH * p.a_steps.y, b += DEPTH * p.b_steps.x;

    EACH(j, SHARE_Y) EACH(i, MOST_QUADS) sums[j][i] = 0;
    int rest = p.k;
    FETCH
    // Two sets of tiles take turns, so that one barrier is enough for each.
    for (uint turn = 0; rest > 0; turn ^= 1) {
        __local Real4* tile_a = tiles_a + turn * DEPTH * PITCH_A;
        __local Real4* tile_b = tiles_b + turn * DEPTH * PITCH_B;
        EACH_OF_A {
            __local Real* to = (__local Real*)(tile_a + column_a * PITCH_A) + row_a + s * step_a;
            to[0] = next_a[s].x, to[4 * PITCH_A] = next_a[s].y;
            to[8 * PITCH_A] = next_a[s].z, to[12 * PITCH_A] = next_a[s].w;
        }
        EACH_OF_B tile_b[(row_b + s * step_b) * PITCH_B + column_b / 4] = next_b[s];
        barrier(CLK_LOCAL_MEM_FENCE);
        rest -= DEPTH;
        FETCH
        EACH(d, DEPTH) EACH(j, MOST_QUADS) EACH(i, MOST_QUADS) if (j < quads && i < quads) {
            const Real4 from_a = tile_a[d * PITCH_A + j * GROUP_Y + y], from_b = tile_b[d * PITCH_B + i * GROUP_X + x];
            sums[4 * j][i] += from_a.x * from_b, sums[4 * j + 1][i] += from_a.y * from_b;
            sums[4 * j + 2][i] += from_a.z * from_b, sums[4 * j + 3][i] += from_a.w * from_b;
        }
    }

    EACH(j, SHARE_Y) EACH(i, MOST_QUADS) if (j < 4 * quads && i < quads) {
        const int row = 4 * (j / 4 * GROUP_Y + y) + j % 4, column = 4 * (i * GROUP_X + x);
        const Real4 product = p.alpha * sums[j][i];
        if (whole_c) {
            __global Real4* to = (__global Real4*)(p.c + (top + row) * p.c_steps.x + left + column);
            *to = p.beta == 0 ? product : product + p.beta * *to;
        } else if (row < rows) {
            const Real values[4] = {product.x, product.y, product.z, product.w};
            EACH(e, 4) if (column + (int)e < columns) store(p, top + row, left + column + e, values[e], p.beta, true);
        }
    }
}

// A small product is launched with work-items for half the share, so that it fills more of the device.
#define MULTIPLY(m, n, k, alpha, beta, a, b, c, bias, a_steps, b_steps, c_steps, activation) \
    __local Real4 tiles_a[2 * DEPTH * PITCH_A], tiles_b[2 * DEPTH * PITCH_B]; \
    const Product p = {m, n, k, alpha, beta, a, b, c, bias, a_steps, b_steps, c_steps, activation}; \
    if (MOST_QUADS == 2 && get_global_size(0) * 4 >= n && get_global_size(1) * 4 >= m) { \
        multiply_square(1, tiles_a, tiles_b, p); \
    } else { \
        multiply_square(MOST_QUADS, tiles_a, tiles_b, p); \
    }
#endif
