// Marks the functions that a GPU's kernels may call too.
#ifndef SDFG_ANYWHERE_H  // a program may see the copies of several folders
#define SDFG_ANYWHERE_H

#if defined(__CUDACC__)
#define SDFG_ANYWHERE __host__ __device__
#elif defined(__HIP__)
#include <hip/hip_runtime.h>
#define SDFG_ANYWHERE __host__ __device__
#else
#define SDFG_ANYWHERE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SDFG_ON_DEVICE
#endif

#endif
