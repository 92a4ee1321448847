// y = a * x + y. Neighbouring work-items touch neighbouring elements in each step.
//
// TILE cpu group=1x1 share=16384x1
// TILE gpu group=256x1 share=4x1
// TILE gpu group=64x1 share=4x1
// TILE gpu group=8x1 share=4x1
// TILE gpu group=1x1 share=4x1
__kernel void saxpy(float a, __global const float* restrict x, __global float* restrict y, ulong n) {
    const size_t first = get_group_id(0) * (GROUP_X * SHARE_X);
    const size_t end = min((ulong)first + GROUP_X * SHARE_X, n);
    for (size_t i = first + get_local_id(0); i < end; i += GROUP_X) {
        y[i] = a * x[i] + y[i];
    }
}
