/* What this machine can do at best, on all threads. Compiled for this very CPU. */
#include <jni.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef float vector __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(float), CHAINS = 12, STREAMS = 4, HUGE_PAGE = 2 << 20 };

/* Read at run time and written at the end, so that the compiler can drop none of the work. */
static volatile float half = 0.5f, sink;

/* Operations a second, from enough independent multiply-adds in registers to hide their latency. */
JNIEXPORT jdouble JNICALL Java_dev_gangway_bench_Peak_flops(JNIEnv *env, jclass type) {
    const long steps = 4000000;
    double start = omp_get_wtime();
#pragma omp parallel
    {
        vector factor = (vector){0} + half, chains[CHAINS];
        for (int c = 0; c < CHAINS; c++) {
            chains[c] = factor * (float)c;
        }
        for (long step = 0; step < steps; step++) {
#pragma GCC unroll 12
            for (int c = 0; c < CHAINS; c++) {
                chains[c] = chains[c] * factor + factor;
            }
        }
        for (int c = 1; c < CHAINS; c++) {
            chains[0] += chains[c];
        }
        float total = 0;
        for (int lane = 0; lane < LANES; lane++) {
            total += chains[0][lane];
        }
        sink = total;
    }
    return 2.0 * steps * CHAINS * LANES * omp_get_max_threads() / (omp_get_wtime() - start);
}

/* One pass over the memory, as several streams for each thread, since one stream does not saturate a core. */
static void pass(vector *memory, long length, int streams, int writes) {
    long stride = length / streams;
#pragma omp parallel
    {
        vector sums[STREAMS] = {{0}}, step = (vector){0} + half;
#pragma omp for schedule(static)
        for (long i = 0; i < stride; i++) {
#pragma GCC unroll 4
            for (int s = 0; s < STREAMS; s++) {
                if (s < streams && writes && s % 2 == 1) {
                    memory[s * stride + i] += step;
                } else if (s < streams) {
                    sums[s] += memory[s * stride + i];
                }
            }
        }
        vector total = sums[0] + sums[1] + sums[2] + sums[3];
        for (int lane = 0; lane < LANES; lane++) {
            sink = total[lane];
        }
    }
}

/* Bytes read and written a second, in the best of some passes that read all and, if `writes`, write half. */
JNIEXPORT jdouble JNICALL Java_dev_gangway_bench_Peak_bandwidth(JNIEnv *env, jclass type, jlong bytes,
                                                                jboolean writes) {
    vector *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (memory == NULL) {
        return 0;
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    long length = bytes / sizeof(vector);
#pragma omp parallel for schedule(static)
    for (long i = 0; i < length; i++) {
        memory[i] = (vector){0} + 1;
    }
    double best = 0;
    for (int round = 0; round < 40; round++) {
        double start = omp_get_wtime();
        pass(memory, length, round % 2 ? 2 : STREAMS, writes);
        double rate = (writes ? 1.5 : 1.0) * bytes / (omp_get_wtime() - start);
        best = rate > best ? rate : best;
    }
    free(memory);
    return best;
}
