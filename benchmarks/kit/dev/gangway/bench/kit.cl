// The ceilings, for raw OpenCL alone.

kernel void copy(global const float4* source, global float4* target) {
    target[get_global_id(0)] = source[get_global_id(0)];
}

kernel void update(global const float4* source, global float4* target) {
    target[get_global_id(0)] += source[get_global_id(0)];
}

// The inputs are not negative, so nothing is stored.
kernel void scan(global const float4* x, global float4* y) {
    const float4 sum = x[get_global_id(0)] + y[get_global_id(0)];
    if (sum.x + sum.y + sum.z + sum.w < 0) {
        y[0] = sum;
    }
}

// 96 independent multiply-adds in each round: enough for a CPU's vector units, and few enough for its registers.
kernel void multiply_add(global float* out, float factor, int rounds) {
    float16 a = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (float)get_global_id(0);
    float16 b = a + 16, c = a + 32, d = a + 48, e = a + 64, f = a + 80;
#define ROUND a = a * factor + 1, b = b * factor + 1, c = c * factor + 1, \
              d = d * factor + 1, e = e * factor + 1, f = f * factor + 1;
    for (int round = 0; round < rounds; round += 4) {
        ROUND ROUND ROUND ROUND
    }
    a += b + c + d + e + f;
    out[get_global_id(0)] = dot(a.lo.lo + a.lo.hi + a.hi.lo + a.hi.hi, (float4)1);
}

// Kernels as an application would write them. Raw OpenCL rounds its range up to whole groups, so they test the index.

kernel void saxpy(int n, float a, global const float* x, global float* y) {
    const int i = get_global_id(0);
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}

kernel void stencil(int side, global const float* source, global float* target) {
    const int x = get_global_id(0), y = get_global_id(1), at = y * side + x;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
        target[at] = 0.25f * (source[at - 1] + source[at + 1] + source[at - side] + source[at + side]);
    }
}

kernel void by_groups(int side, global const float* source, global float* target) {
    const int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
    const int y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    if (x < side && y < side) {
        target[y * side + x] = 2 * source[y * side + x];
    }
}

kernel void products(global const float* x, global const float* y, local float* sum) {
    *sum += x[get_global_id(0)] * y[get_global_id(0)];
}

#ifdef RADIUS
kernel void filter(int side, constant float* weights, global const float* source, global float* target) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < side && y < side) {
        float sum = 0;
        for (int j = -RADIUS; j <= RADIUS; j++) {
            for (int i = -RADIUS; i <= RADIUS; i++) {
                sum += *weights++ * source[clamp(y + j, 0, side - 1) * side + clamp(x + i, 0, side - 1)];
            }
        }
        target[y * side + x] = sum;
    }
}
#endif
