#define I get_global_id(0)

#define ADD_TWICE(T) \
    __kernel void add_twice_##T(__global const T* source, __global T* target) { \
        target[I] += 2 * source[I]; \
    }
ADD_TWICE(char)
ADD_TWICE(short)
ADD_TWICE(int)
ADD_TWICE(long)
ADD_TWICE(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ADD_TWICE(double)
#define WIDEST double
#else
#define WIDEST float
#endif

__kernel void scalars(char i8, uchar u8, short i16, ushort u16, int i32, uint u32, long i64, ulong u64, float f32,
                      WIDEST f64, __global long* integers, __global WIDEST* reals) {
    long values[8] = {i8, u8, i16, u16, i32, u32, i64, as_long(u64)};
    for (int i = 0; i < 8; i++) {
        integers[i] = values[i];
    }
    reals[0] = f32;
    reals[1] = f64;
}

__kernel void translate(float4 offset, __global float4* points) {
    points[I] += offset;
}
