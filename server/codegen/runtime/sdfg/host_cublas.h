// Stands in for cuBLAS on the host, with plain loops. Matrices are laid out by columns.
#pragma once

#include <complex>

#include "host_cuda.h"

using cuComplex = std::complex<float>;
using cuFloatComplex = cuComplex;
using cuDoubleComplex = std::complex<double>;
inline cuComplex make_cuFloatComplex(float re, float im) { return {re, im}; }
inline cuDoubleComplex make_cuDoubleComplex(double re, double im) { return {re, im}; }

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE = 7 };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
using cublasHandle_t = cublasPointerMode_t*;

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) { return *handle = new cublasPointerMode_t(), CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) { return *handle = mode, CUBLAS_STATUS_SUCCESS; }

namespace sdfg::emulation {

template <class T>
T conjugate(T value) {
    if constexpr (std::is_floating_point_v<T>) return value;
    else return std::conj(value);
}

template <class T>
struct Operand {
    const T* data;
    int leading;
    cublasOperation_t operation;

    T operator()(int64_t row, int64_t column) const {
        if (operation == CUBLAS_OP_N) return data[row + column * leading];
        return operation == CUBLAS_OP_T ? data[column + row * leading] : conjugate(data[column + row * leading]);
    }
    bool holds(int rows, int columns) const { return leading >= std::max(1, operation == CUBLAS_OP_N ? rows : columns); }
};

// A scalar is where the handle's mode says.
template <class... Arrays>
void require_operands(cublasHandle_t handle, const void* scalar, const Arrays*... arrays) {
    (machine.require_on_device(arrays), ...);
    if (*handle == CUBLAS_POINTER_MODE_DEVICE) machine.require_on_device(scalar);
}

template <class T>
cublasStatus_t gemm_batches(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, int k, const T* alpha,
                            const T* a, int lda, long long next_a, const T* b, int ldb, long long next_b, const T* beta, T* c,
                            int ldc, long long next_c, int batches) {
    const Working working;
    require_operands(handle, alpha, a, b, c);
    for (int batch = 0; batch < batches; ++batch) {
        const Operand<T> left{a + batch * next_a, lda, of_a}, right{b + batch * next_b, ldb, of_b};
        if (!left.holds(m, k) || !right.holds(k, n) || ldc < std::max(1, m)) return CUBLAS_STATUS_INVALID_VALUE;
        for (int64_t j = 0; j < n; ++j) {
            for (int64_t i = 0; i < m; ++i) {
                T sum = 0, &result = c[batch * next_c + i + j * ldc];
                for (int64_t l = 0; l < k; ++l) sum += left(i, l) * right(l, j);
                result = *beta == T(0) ? *alpha * sum : *alpha * sum + *beta * result;
            }
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, int k, const T* alpha,
                    const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
    return gemm_batches(handle, of_a, of_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

// With a negative step, a vector starts at its far end.
inline int64_t along(int64_t at, int count, int step) { return (step < 0 ? at + 1 - count : at) * step; }

template <class T>
cublasStatus_t gemv(cublasHandle_t handle, cublasOperation_t of_a, int m, int n, const T* alpha, const T* a, int lda, const T* x,
                    int x_step, const T* beta, T* y, int y_step) {
    const Working working;
    require_operands(handle, alpha, a, x, y);
    const Operand<T> matrix{a, lda, of_a};
    if (of_a != CUBLAS_OP_N) std::swap(m, n);
    if (!matrix.holds(m, n) || x_step == 0 || y_step == 0) return CUBLAS_STATUS_INVALID_VALUE;
    for (int64_t i = 0; i < m && n > 0; ++i) {
        T sum = 0, &result = y[along(i, m, y_step)];
        for (int64_t j = 0; j < n; ++j) sum += matrix(i, j) * x[along(j, n, x_step)];
        result = *beta == T(0) ? *alpha * sum : *alpha * sum + *beta * result;
    }
    return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t geam(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, const T* alpha, const T* a,
                    int lda, const T* beta, const T* b, int ldb, T* c, int ldc) {
    const Working working;
    require_operands(handle, alpha, a, c);
    const Operand<T> left{a, lda, of_a}, right{b, ldb, of_b};
    for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) c[i + j * ldc] = *alpha * left(i, j) + (*beta == T(0) ? T(0) : *beta * right(i, j));
    }
    return CUBLAS_STATUS_SUCCESS;
}

template <class T, bool conjugates = false>
cublasStatus_t dot(cublasHandle_t handle, int n, const T* x, int x_step, const T* y, int y_step, T* result) {
    const Working working;
    require_operands(handle, result);
    T sum = 0;
    for (int64_t i = 0; i < n; ++i) sum += (conjugates ? conjugate(x[along(i, n, x_step)]) : x[along(i, n, x_step)]) * y[along(i, n, y_step)];
    *result = sum;
    return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t axpy(cublasHandle_t handle, int n, const T* alpha, const T* x, int x_step, T* y, int y_step) {
    const Working working;
    require_operands(handle, alpha, x, y);
    for (int64_t i = 0; i < n; ++i) y[along(i, n, y_step)] += *alpha * x[along(i, n, x_step)];
    return CUBLAS_STATUS_SUCCESS;
}

}  // namespace sdfg::emulation

// Names a routine for each of the four types.
#define SDFG_STAND_IN(library, name, routine)                                     \
    constexpr auto library##S##name = &sdfg::emulation::routine<float>;           \
    constexpr auto library##D##name = &sdfg::emulation::routine<double>;          \
    constexpr auto library##C##name = &sdfg::emulation::routine<cuComplex>;       \
    constexpr auto library##Z##name = &sdfg::emulation::routine<cuDoubleComplex>;

SDFG_STAND_IN(cublas, gemm, gemm)
SDFG_STAND_IN(cublas, gemmStridedBatched, gemm_batches)
SDFG_STAND_IN(cublas, gemv, gemv)
SDFG_STAND_IN(cublas, geam, geam)
SDFG_STAND_IN(cublas, axpy, axpy)
constexpr auto cublasSdot = &sdfg::emulation::dot<float>;
constexpr auto cublasDdot = &sdfg::emulation::dot<double>;
constexpr auto cublasCdotu = &sdfg::emulation::dot<cuComplex>;
constexpr auto cublasZdotu = &sdfg::emulation::dot<cuDoubleComplex>;
constexpr auto cublasCdotc = &sdfg::emulation::dot<cuComplex, true>;
constexpr auto cublasZdotc = &sdfg::emulation::dot<cuDoubleComplex, true>;
