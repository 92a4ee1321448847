/* Gangway's plug-in ABI, version 1, for 64-bit little-endian machines. docs/plugin-abi.md has the rules.
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef GANGWAY_KERNEL_H
#define GANGWAY_KERNEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GANGWAY_ABI_VERSION 1u

/* gangway_parameter.kind */
#define GANGWAY_VALUE 1u       /* a number, a boolean or an enum constant, in the argument's value */
#define GANGWAY_BLOCK 2u       /* width numbers by value, at data, which may be unaligned */
#define GANGWAY_READ 3u        /* an array that is only read */
#define GANGWAY_SHARE 4u       /* an array of which a part touches only the elements of its own indices */
#define GANGWAY_SCATTER 5u     /* an array that any part may write anywhere, atomically */
#define GANGWAY_PRIVATE 6u     /* an array of the work-group's own */
#define GANGWAY_ACCUMULATOR 7u /* one number at data, into which the part combines its results by op */
#define GANGWAY_ACCUMULATORS 8u /* the same for length numbers */

/* gangway_parameter.type */
#define GANGWAY_I8 1u
#define GANGWAY_I16 2u
#define GANGWAY_I32 3u
#define GANGWAY_I64 4u
#define GANGWAY_U8 5u
#define GANGWAY_U16 6u
#define GANGWAY_U32 7u
#define GANGWAY_U64 8u
#define GANGWAY_F32 9u
#define GANGWAY_F64 10u
#define GANGWAY_BOOL 11u /* GANGWAY_VALUE only: value.u8 is 0 or 1 */
#define GANGWAY_ENUM 12u /* GANGWAY_VALUE only: value.u32 is below gangway_enum.count */

/* gangway_argument.op */
#define GANGWAY_SUM 1u
#define GANGWAY_PRODUCT 2u
#define GANGWAY_MIN 3u
#define GANGWAY_MAX 4u
#define GANGWAY_BIT_AND 5u
#define GANGWAY_BIT_OR 6u
#define GANGWAY_BIT_XOR 7u
#define GANGWAY_AND 8u
#define GANGWAY_OR 9u

/* gangway_call.features: the instructions that a body may use, beyond its architecture's baseline */
#define GANGWAY_AVX2 1u   /* AVX2, FMA, BMI1, BMI2, LZCNT and POPCNT */
#define GANGWAY_AVX512 2u /* AVX-512 F, BW, CD, DQ and VL */

/* gangway_kernel.hints */
#define GANGWAY_COARSE 1u   /* a part has a large fixed cost, so make one for each thread */
#define GANGWAY_IN_PLACE 2u /* run never fails after check, and indices cost alike: it may get the caller's arrays */
#define GANGWAY_OVERWRITES 4u /* run writes all of each share and reads none of it, so it need not be zeroed */

typedef struct gangway_argument {
    union {
        uint64_t u64; /* zero above the type's own bytes */
        int64_t i64;
        uint32_t u32;
        int32_t i32;
        uint16_t u16;
        int16_t i16;
        uint8_t u8;
        int8_t i8;
        double f64;
        float f32;
    } value;
    void *data;      /* element 0 of the whole array; null in a check */
    uint64_t length; /* in elements of width numbers each */
    uint32_t op;
    uint32_t reserved;
} gangway_argument;

/* One part of a launch; in a check, all of it. May grow. */
typedef struct gangway_call {
    uint32_t call_size; /* the host's sizeof(gangway_call) */
    uint32_t dimensions;
    uint64_t features;
    uint64_t size[3];  /* of the whole range; 1 in the dimensions that it lacks */
    uint64_t group[3]; /* zeros if the caller gave none */
    uint64_t start[3]; /* the part: a box that is contiguous in row-major order, and not empty in a run */
    uint64_t end[3];
    const gangway_argument *arguments; /* one for each parameter */
    char *message;                     /* for the reason of a failure: UTF-8, ended by a NUL */
    uint64_t message_capacity;
} gangway_call;

/* Whether this host's call has the field. Every host has those up to message_capacity. */
#define GANGWAY_CALL_HAS(call, field) ((call)->call_size >= offsetof(gangway_call, field) + sizeof((call)->field))

/* Returns 0, or writes the message and returns 1. Many threads call it at once. It must not unwind. */
typedef int32_t (*gangway_function)(const gangway_call *call);

typedef struct gangway_name {
    const char *name;
    uint64_t value; /* a value's first name is its own, and later ones are aliases */
} gangway_name;

typedef struct gangway_enum {
    const char *name;
    const gangway_name *names;
    uint32_t name_count;
    uint32_t count;     /* the values are 0 to count - 1, and each has a name */
    uint32_t catch_all; /* 0, or 1 + the value that takes every unknown name */
    uint32_t reserved;
} gangway_enum;

/* May grow. */
typedef struct gangway_parameter {
    const char *name;
    uint32_t kind;
    uint32_t type;
    const gangway_enum *enumeration; /* for GANGWAY_ENUM */
    uint32_t width;                  /* numbers in an element, such as 4 for a float4; 0 means 1 */
    uint32_t per_index;              /* GANGWAY_SHARE: the elements that belong to each index; 0 means 1 */
    uint32_t per_index_parameter;    /* 0, or 1 + the position of an integer parameter that multiplies per_index */
    uint32_t reserved;
} gangway_parameter;

typedef struct gangway_constant {
    uint64_t parameter; /* its position */
    uint64_t bits;      /* as in gangway_argument.value.u64 */
} gangway_constant;

/* A body for launches whose arguments equal all of these constants. The first that fits is used. */
typedef struct gangway_variant {
    gangway_function run;
    const gangway_constant *constants;
    uint64_t constant_count;
} gangway_variant;

/* Something more about a kernel, such as a body for other devices. A host skips a format that it does not know. */
typedef struct gangway_attachment {
    const char *format;
    const char *text; /* UTF-8, and not empty */
} gangway_attachment;

/* May grow. */
typedef struct gangway_kernel {
    const char *name;
    gangway_function run;
    gangway_function check; /* null, or refuses bad values and lengths before anything runs */
    const gangway_parameter *parameters;
    const gangway_variant *variants;
    uint32_t parameter_count;
    uint32_t variant_count;
    uint32_t hints; /* a host ignores the bits that it does not know */
    uint32_t needs; /* a host refuses the kernel for a bit that it does not know; none is defined */
    const gangway_attachment *attachments;
    uint64_t attachment_count;
} gangway_kernel;

/* May grow. It, and all that it points at, must never change or be freed. */
typedef struct gangway_plugin {
    uint32_t abi_version;    /* first in every version */
    uint32_t plugin_size;    /* sizeof(gangway_plugin) */
    uint32_t kernel_size;    /* sizeof(gangway_kernel) */
    uint32_t parameter_size; /* sizeof(gangway_parameter) */
    const gangway_kernel *kernels;
    uint64_t kernel_count;
} gangway_plugin;

#ifdef _WIN32
#define GANGWAY_VISIBLE __declspec(dllexport)
#else
#define GANGWAY_VISIBLE __attribute__((visibility("default")))
#endif

/* The one symbol of a plug-in. host_version is the newest ABI version that the host knows. */
GANGWAY_VISIBLE const gangway_plugin *gangway_plugin_entry(uint32_t host_version);

#define GANGWAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Defines the entry point for a static array of gangway_kernel. */
#define GANGWAY_EXPORT(kernel_array)                                                                         \
    const gangway_plugin *gangway_plugin_entry(uint32_t host_version) {                                      \
        static const gangway_plugin plugin = {GANGWAY_ABI_VERSION,    sizeof(gangway_plugin),                \
                                              sizeof(gangway_kernel), sizeof(gangway_parameter),             \
                                              kernel_array,           GANGWAY_COUNT(kernel_array)};          \
        (void)host_version;                                                                                  \
        return &plugin;                                                                                      \
    }

#ifdef __cplusplus
}
#endif

#endif
