#define I get_global_id(0)

__kernel void affine(uint factor, uint amount, __global uint* values) {
    values[I] = values[I] * factor + amount;
}

__kernel void accumulate(__global const uint* source, __global uint* target) {
    target[I] += source[I];
}

__kernel void reverse(__global const int* source, __global int* target) {
    target[I] = source[get_global_size(0) - 1 - I];
}

__kernel void pair_sum(__global const int* left, __constant int* right, __global int* target) {
    target[I] = left[I] + right[I];
}

__kernel void bump_both(__global int* ones, __global int* tens) {
    ones[I] += 1;
    tens[I] += 10;
}

__kernel void histogram(__global const int* values, __global int* counts) {
    atomic_inc(counts + values[I]);
}

__kernel void locate(__global int* places) {
    size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    __global int* place = places + 7 * (row * get_global_size(0) + I);
    place[0] += 1;
    for (int axis = 0; axis < 3; axis++) {
        place[1 + axis] = get_global_id(axis);
        place[4 + axis] = get_global_size(axis);
    }
}
