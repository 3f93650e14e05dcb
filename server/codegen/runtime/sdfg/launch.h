// What a generated library says about its kernels, and how a caller passes arguments whose types it learns at run time.
#ifndef SDFG_LAUNCH_H
#define SDFG_LAUNCH_H

#include <stddef.h>
#include <stdint.h>

#include "dtypes.h"

// Counts the changes to the layout of these structs.
#define SDFG_LAUNCH_VERSION 1

typedef enum sdfg_status {
    SDFG_OK = 0,
    SDFG_NOT_INITIALISED = 1,
    SDFG_WRONG_COUNT = 2,
    SDFG_WRONG_TYPE = 3,
    SDFG_WRONG_SHAPE = 4,
    // A null or misaligned address, a constant array that is written, or a symbol that is out of range or missing.
    SDFG_WRONG_VALUE = 5,
    SDFG_OVERLAP = 6,
    // No memory, no device, or a trace that cannot be written.
    SDFG_UNAVAILABLE = 7
} sdfg_status;

typedef struct sdfg_error {
    char message[512];
} sdfg_error;

enum {
    // The kernel must not write it.
    SDFG_CONSTANT = 1,
    // It is laid out as the kernel needs. Its rank is 1, and its shape is the number of its elements.
    SDFG_FLAT = 2,
    // It is laid out as the kernel needs, and the caller vouches for its size. It has no shape.
    SDFG_UNCHECKED = 4
};

// One that is all zeros is left out, as a symbol can be that the shapes determine.
typedef struct sdfg_argument {
    // The first element, or the value.
    void* data;
    const int64_t* shape;
    // In bytes. Null means row-major without gaps.
    const int64_t* strides;
    int32_t dtype;
    int32_t rank;
    int32_t flags;
} sdfg_argument;

enum { SDFG_ARRAY = 0, SDFG_SCALAR = 1, SDFG_SYMBOL = 2 };

enum {
    SDFG_READ = 1,
    SDFG_WRITTEN = 2,
    SDFG_MAY_ALIAS = 4,
    SDFG_ON_GPU = 8,
    // A symbol that only describes the arrays, or an array that the graph compares with None.
    SDFG_OPTIONAL = 16
};

typedef struct sdfg_parameter {
    const char* name;
    // Such as "float32[M, N]".
    const char* type;
    // Positions in the kernel's `sizes`: `rank` extents, `rank` strides in elements, and the number of elements.
    const int32_t* layout;
    int32_t dtype;
    int32_t rank;
    int32_t kind;
    int32_t flags;
    // Of one element, or 0 if only C++ knows.
    int32_t bytes;
} sdfg_parameter;

typedef struct sdfg_kernel {
    const char* name;
    // Such as "T = float32", and empty unless the graph is generic.
    const char* instance;
    // In the order that the graph declares, then its results and its symbols.
    const sdfg_parameter* parameters;
    // Expressions of the symbols, as text.
    const char* const* sizes;
    // JSON, with the types of structs and callbacks.
    const char* details;
    const void* internal;
    int32_t parameter_count;
    int32_t size_count;
} sdfg_kernel;

typedef struct sdfg_library {
    int32_t version;
    int32_t most_arguments;
    int32_t kernel_count;
    const char* name;
    const sdfg_kernel* kernels;
} sdfg_library;

// It serves one call at a time, and shares nothing with another.
typedef struct sdfg_handle {
    const sdfg_library* library;
    void* internal;
    // The caller may set these two. Without a kernel, the arguments' types choose one.
    const sdfg_kernel* kernel;
    // A `cudaStream_t` or a `hipStream_t` for the work, in place of the handle's own.
    void* stream;
} sdfg_handle;

#endif
