// y = a * x + y. Neighbouring work-items touch neighbouring elements in each step.
__kernel void saxpy(float a, __global const float* restrict x, __global float* restrict y, ulong n) {
    const size_t first = get_group_id(0) * (GROUP_X * SHARE_X);
    const size_t end = min((ulong)first + GROUP_X * SHARE_X, n);
    for (size_t i = first + get_local_id(0); i < end; i += GROUP_X) {
        y[i] = a * x[i] + y[i];
    }
}
