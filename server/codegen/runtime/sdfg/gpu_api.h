// CUDA's runtime: the real one under nvcc, HIP's under hipcc, and an emulation under any other compiler.
#pragma once

#if defined(__CUDACC__)
#include <cuda_runtime.h>
#elif defined(__HIP__)
#include <hip/hip_runtime.h>
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount
#define cudaDeviceGetAttribute hipDeviceGetAttribute
#define cudaDeviceSynchronize hipDeviceSynchronize
#define cudaError_t hipError_t
#define cudaErrorMemoryAllocation hipErrorOutOfMemory
#define cudaEvent_t hipEvent_t
#define cudaEventCreate hipEventCreate
#define cudaEventCreateWithFlags hipEventCreateWithFlags
#define cudaEventDestroy hipEventDestroy
#define cudaEventDisableTiming hipEventDisableTiming
#define cudaEventElapsedTime hipEventElapsedTime
#define cudaEventRecord hipEventRecord
#define cudaEventSynchronize hipEventSynchronize
#define cudaFree hipFree
#define cudaFreeAsync hipFreeAsync
#define cudaFreeHost hipHostFree
#define cudaGetDevice hipGetDevice
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaGetErrorString hipGetErrorString
#define cudaLaunchCooperativeKernel hipLaunchCooperativeKernel
#define cudaLaunchKernel hipLaunchKernel
#define cudaMalloc hipMalloc
#define cudaMallocAsync hipMallocAsync
#define cudaMallocHost hipHostMalloc
#define cudaMemcpy hipMemcpy
#define cudaMemcpy2DAsync hipMemcpy2DAsync
#define cudaMemcpyAsync hipMemcpyAsync
#define cudaMemcpyDefault hipMemcpyDefault
#define cudaMemcpyDeviceToDevice hipMemcpyDeviceToDevice
#define cudaMemcpyDeviceToHost hipMemcpyDeviceToHost
#define cudaMemcpyHostToDevice hipMemcpyHostToDevice
#define cudaMemcpyKind hipMemcpyKind
#define cudaMemsetAsync hipMemsetAsync
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor hipOccupancyMaxActiveBlocksPerMultiprocessor
#define cudaStream_t hipStream_t
#define cudaStreamCreate hipStreamCreate
#define cudaStreamDestroy hipStreamDestroy
#define cudaStreamSynchronize hipStreamSynchronize
#define cudaStreamWaitEvent hipStreamWaitEvent
#define cudaSuccess hipSuccess
#else
#define SDFG_EMULATED
#include "host_cuda.h"
#endif

#include "failure.h"

// The last parameters of a function that reports a failure at the line that called it.
#define SDFG_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()

namespace sdfg::gpu {

inline void check(cudaError_t status, SDFG_CALLER) {
    if (status == cudaErrorMemoryAllocation) fail("the GPU has too little memory", file, line);
    if (status != cudaSuccess) fail(cudaGetErrorString(status), file, line);
}

// For the status of cuBLAS or cuSOLVER, where 0 is success.
inline void check_library(int status, const char* library, SDFG_CALLER) {
    if (status == 0) return;
    char message[64];
    std::snprintf(message, sizeof message, "%s failed with the status %d", library, status);
    fail(message, file, line);
}

}  // namespace sdfg::gpu
