#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The options define TYPE, and COMBINE for the operator.
__kernel void bins(__global const int* places, __global const TYPE* values, __local TYPE* bins) {
    const TYPE a = bins[places[get_global_id(0)]], b = values[get_global_id(0)];
    bins[places[get_global_id(0)]] = COMBINE;
}

__kernel void bins_and_total(__global const int* places, __local int* bins, __local int* total) {
    bins[places[get_global_id(0)]]++;
    *total += places[get_global_id(0)];
}
