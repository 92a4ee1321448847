// sum += x . y. Each work-item adds up its share, and the reduction does the rest.
//
// TILE cpu group=1x1 share=16384x1
// TILE gpu group=256x1 share=32x1 local=2048
// TILE gpu group=64x1 share=32x1 local=512
// TILE gpu group=8x1 share=32x1 local=64
// TILE gpu group=1x1 share=32x1
__kernel void sdot(__global const float* x, __global const float* y, __local float* sum, ulong n) {
    size_t i = get_group_id(0) * (GROUP_X * SHARE_X);
    const size_t end = min((ulong)i + GROUP_X * SHARE_X, n);
    float total = 0;
#if ON_CPU
    float16 even = 0, odd = 0;
    for (; i + 32 <= end; i += 32) {
        even += vload16(0, x + i) * vload16(0, y + i);
        odd += vload16(1, x + i) * vload16(1, y + i);
    }
    const float8 eight = even.lo + even.hi + odd.lo + odd.hi;
    const float4 four = eight.lo + eight.hi;
    total = four.x + four.y + four.z + four.w;
#endif
    for (i += get_local_id(0); i < end; i += GROUP_X) {
        total += x[i] * y[i];
    }
    *sum += total;
}
