#define I get_global_id(0)

// With one value for each work-item, storing it suits every operator.
__kernel void fold(__global const int* values, __local int* result) {
    *result = values[get_global_id(1) * get_global_size(0) + I];
}

__kernel void private_sum(int length, __global const int* values, __local int* scratch, __global int* sums) {
    int sum = 0;
    for (int i = 0; i < length; i++) {
        scratch[i] += (I + 1) * values[i];
        sum += scratch[i];
    }
    sums[I] = sum;
}

__kernel void bump_first(__local int* own, __global int* target) {
    own[0] += I + 1;
    target[I] = own[0];
}

__kernel void look_up(int length, __local const int* table, __global int* target) {
    target[I] = table[I % length];
}

__kernel void mirror(__global const int* source, __local int* scratch, __global int* target) {
    size_t lane = get_local_id(0);
    scratch[lane] = source[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    target[I] = scratch[get_local_size(0) - 1 - lane];
}

// For groups of eight.
__kernel void every_clause(__global const int* source, __local const int* cached, __local int* own,
                           __local int* zeroed, __local int* total, __global int* target) {
    __local int declared[8];
    size_t lane = get_local_id(0);
    declared[lane] = source[I];
    own[lane] += source[I];
    zeroed[lane] += source[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    target[I] = declared[7 - lane] + own[7 - lane] + zeroed[7 - lane] + cached[lane];
    *total += target[I];
}
