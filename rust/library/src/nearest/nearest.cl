// As mod.rs and best.rs. A group works on one chunk, with a row for each work-item, and several queries at a time.

#define QUERIES 8
#define EACH_QUERY _Pragma("unroll") for (int q = 0; q < QUERIES; q++) if (q < some)
#define PASTE(a, b) a##b
#define CONVERT(type) PASTE(convert_, type)

// Eight elements from `at` on, and zeros past the end.
SUMS load(__global const Element* row, long step, long at, long length) {
    if (step == 1 && at + 8 <= length) {
        return CONVERT(SUMS)(vload8(0, row + at));
    }
    Element some[8];
    for (int i = 0; i < 8; i++) {
        some[i] = at + i < length ? row[(at + i) * step] : 0;
    }
    return CONVERT(SUMS)(vload8(0, some));
}

float total(SUMS s) {
    return ((WIDE)s.s0 + s.s1) + ((WIDE)s.s2 + s.s3) + (((WIDE)s.s4 + s.s5) + ((WIDE)s.s6 + s.s7));
}

float inverse_length(__global const Element* row, long step, long length) {
    SUMS sums = 0;
    for (long at = 0; at < length; at += 8) {
        const SUMS values = load(row, step, at, length);
        sums += values * values;
    }
    return total(sums) == 0 ? 0 : 1 / sqrt(total(sums));
}

ulong entry_of(float rank, long row) {
    const uint bits = rank == 0 ? 0 : as_uint(rank), key = isnan(rank) ? ~0u : bits >> 31 ? ~bits : bits | 1u << 31;
    return (ulong)key << 32 | row;
}

void insert(__global ulong* heap, long k, ulong entry) {
    long hole = 0;
    for (long child = 1; child < k; child = 2 * hole + 1) {
        child += child + 1 < k && heap[child + 1] > heap[child];
        if (heap[child] <= entry) {
            break;
        }
        heap[hole] = heap[child], hole = child;
    }
    heap[hole] = entry;
}

// Leaves a row's entry for each of `some` queries in `entries`.
void score(__local ulong* entries, __local const float* scales, Metric metric, long number, __global const Element* row,
           long step, long length, __global const Element* queries, long4 query_steps, int some) {
    SUMS sums[QUERIES];
    EACH_QUERY sums[q] = 0;
    for (long at = 0; at < length; at += 8) {
        const SUMS values = load(row, step, at, length);
        EACH_QUERY {
            const SUMS query = load(queries + q * query_steps.x, query_steps.y, at, length);
            sums[q] += metric == Metric_Euclidean ? (values - query) * (values - query) : values * query;
        }
    }
    const float scale = metric == Metric_Cosine ? inverse_length(row, step, length) : 1;
    EACH_QUERY {
        const float rank = metric == Metric_Euclidean ? sqrt(total(sums[q])) : -total(sums[q]) * scale * scales[q];
        entries[ITEM * QUERIES + q] = entry_of(rank, number);
    }
}

#define SEARCH \
    __local ulong entries[GROUP_X * QUERIES]; \
    __local float scales[QUERIES]; \
    const long first = INDEX * chunk, end = min(height, first + chunk), k = share / count; \
    heaps += INDEX * share; \
    TOGETHER(i, 0, share) heaps[i] = ULONG_MAX; \
    for (long done = 0; done < count; done += QUERIES, queries += QUERIES * query_steps.x, heaps += QUERIES * k) { \
        const int some = min(count - done, (long)QUERIES); \
        TOGETHER(q, 0, some) { \
            __global const Element* query = queries + q * query_steps.x; \
            scales[q] = metric == Metric_Cosine ? inverse_length(query, query_steps.y, length) : 1; \
        } \
        for (long start = first; start < end; start += GROUP_X) { \
            const long row = start + ITEM; \
            MEET; \
            if (row < end) { \
                score(entries, scales, metric, row, rows + row * steps.x, steps.y, length, queries, query_steps, \
                      some); \
            } \
            MEET; \
            TOGETHER(q, 0, some) { \
                ulong worst = heaps[q * k]; \
                for (long item = 0; item < min(end - start, (long)GROUP_X); item++) { \
                    if (entries[item * QUERIES + q] < worst) { \
                        insert(heaps + q * k, k, entries[item * QUERIES + q]); \
                        worst = heaps[q * k]; \
                    } \
                } \
            } \
        } \
    }
