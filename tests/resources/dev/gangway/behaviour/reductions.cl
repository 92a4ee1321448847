#define ARITHMETIC_PARAMETERS(T) \
    __global const T* values, __local T* sum, __local T* product, __local T* least, __local T* most, \
    __local T* every, __local T* some
#define ARITHMETIC(T) \
    T value = values[get_global_id(0)]; \
    *sum += value; \
    *product *= value; \
    *least = value < *least ? value : *least; \
    *most = value > *most ? value : *most; \
    *every = *every != 0 && value != 0; \
    *some = *some != 0 || value != 0;

#define REALS(T) \
    __kernel void reduce_##T(ARITHMETIC_PARAMETERS(T)) { \
        ARITHMETIC(T) \
    }
#define INTEGERS(T) \
    __kernel void reduce_##T(ARITHMETIC_PARAMETERS(T), __local T* bit_and, __local T* bit_or, __local T* bit_xor) { \
        ARITHMETIC(T) \
        *bit_and &= value; \
        *bit_or |= value; \
        *bit_xor ^= value; \
    }
INTEGERS(char)
INTEGERS(short)
INTEGERS(int)
INTEGERS(long)
REALS(float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
REALS(double)
#endif
