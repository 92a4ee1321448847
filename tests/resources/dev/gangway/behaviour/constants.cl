#define I get_global_id(0)

__kernel void divide(Outcome outcome, int divisor, int amount, __global int* values) {
    int quotient = values[I] / divisor;
    int remainder = values[I] % divisor;
    values[I] = amount + (outcome == Outcome_QUOTIENT ? quotient
                        : outcome == Outcome_REMAINDER ? remainder
                        : outcome == Outcome_ROUNDED_DOWN ? values[I] - remainder : -1);
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void bits(float narrow, double wide, long integer, __global long* target) {
    target[0] = as_int(narrow);
    target[1] = as_long(wide);
    target[2] = integer;
}
#endif
