// The handle that DaCe's expansions for cuBLAS keep in the state.
#pragma once

#include "dace_gpu.h"

#ifdef SDFG_EMULATED
#include "host_cublas.h"
#else
#include <cublas_v2.h>
#endif

namespace dace::blas {

inline void CheckCublasError(cublasStatus_t status, SDFG_CALLER) { sdfg::gpu::check_library(status, "cuBLAS", file, line); }

// It takes its factors from the device's memory.
class CublasHandle {
public:
    CublasHandle() = default;
    CublasHandle(const CublasHandle&) = delete;
    CublasHandle& operator=(const CublasHandle&) = delete;

    ~CublasHandle() {
        if (!handle) return;
        CheckCublasError(cublasDestroy(handle));
        sdfg::gpu::check(cudaFree(numbers));
    }

    cublasHandle_t& Get(int = 0) {
        if (handle) return handle;
        const Numbers values;
        CheckCublasError(cublasCreate(&handle));
        CheckCublasError(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
        sdfg::gpu::check(cudaMalloc(&numbers, sizeof values));
        sdfg::gpu::check(cudaMemcpy(numbers, &values, sizeof values, cudaMemcpyHostToDevice));
        return handle;
    }

    const CublasHandle& Constants(int = 0) { return Get(), *this; }
    const float* FloatZero() const { return numbers->floats; }
    const float* FloatPone() const { return numbers->floats + 2; }
    const double* DoubleZero() const { return numbers->doubles; }
    const double* DoublePone() const { return numbers->doubles + 2; }
    const cuComplex* Complex64Zero() const { return reinterpret_cast<const cuComplex*>(FloatZero()); }
    const cuComplex* Complex64Pone() const { return reinterpret_cast<const cuComplex*>(FloatPone()); }
    const cuDoubleComplex* Complex128Zero() const { return reinterpret_cast<const cuDoubleComplex*>(DoubleZero()); }
    const cuDoubleComplex* Complex128Pone() const { return reinterpret_cast<const cuDoubleComplex*>(DoublePone()); }

private:
    struct Numbers {
        double doubles[4] = {0, 0, 1, 0};
        float floats[4] = {0, 0, 1, 0};
    };

    cublasHandle_t handle = nullptr;
    Numbers* numbers = nullptr;
};

}  // namespace dace::blas
