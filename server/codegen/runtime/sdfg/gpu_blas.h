// Products of matrices on cuBLAS.
#pragma once

#include <complex>

#include "gpu.h"
#include "gpu_complex.h"
#include "operands.h"

#ifdef SDFG_EMULATED
#include "host_cublas.h"
#else
#include <cublas_v2.h>
#endif

namespace sdfg::gpu {

// The one of four that is for `T`.
template <class T, class S, class D, class C, class Z>
constexpr auto for_type(S single, D twice, C complex_single, Z complex_twice) {
    constexpr int at = std::is_floating_point_v<T> ? sizeof(T) / 8 : 1 + sizeof(T) / 8;
    return std::get<at>(std::tuple(single, twice, complex_single, complex_twice));
}

template <class T>
using InLibrary = decltype(for_type<T>(0.f, 0., cuComplex(), cuDoubleComplex()));
template <class T>
using InKernel = decltype(for_type<T>(0.f, 0., complex<float>(), complex<double>()));

template <class T>
InLibrary<T>* for_library(const T* address) { return reinterpret_cast<InLibrary<T>*>(const_cast<T*>(address)); }

template <class T>
__device__ T& element(Matrix<T> matrix, int64_t row, int64_t column) {
    return matrix.data[row * matrix.row_stride + column * matrix.column_stride];
}

template <class T>
__global__ void strided_product(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
    for (int64_t i = y::index(); i < m; i += y::count()) {
        for (int64_t j = x::index(); j < n; j += x::count()) {
            T sum = 0;
            for (int64_t l = 0; l < k; ++l) sum += element(a, i, l) * element(b, l, j);
            element(c, i, j) = beta == T(0) ? alpha * sum : alpha * sum + beta * element(c, i, j);
        }
    }
}

class Blas {
public:
    Blas() { check_library(cublasCreate(&handle), "cuBLAS"); }
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;
    ~Blas() { check_library(cublasDestroy(handle), "cuBLAS"); }

    // A layout that cuBLAS cannot describe goes to a plain kernel.
    template <class T>
    void gemm(const Device& device, int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta,
              Matrix<T> c, SDFG_CALLER) {
        if (m <= 0 || n <= 0) return;
        if (!Operand(m, n, c).is_by_columns() && Operand(n, m, c.transposed()).is_by_columns()) {
            return gemm<T>(device, n, m, k, alpha, b.transposed(), a.transposed(), beta, c.transposed(), file, line);
        }
        const Operand left(m, k, a), right(k, n, b), result(m, n, c);
        if (k <= 0 || !left.leading || !right.leading || !result.is_by_columns()) {
            return device.launch(strided_product<InKernel<T>>, threads({n, m}, file, line), m, n, k, alpha, a, b, beta, c);
        }
        use(device, file, line);
        const auto routine = for_type<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
        const InLibrary<T> factors[] = {factor(alpha), factor(beta)};
        check_library(routine(handle, left.operation, right.operation, int(m), int(n), int(k), &factors[0], for_library(a.data),
                              left.leading, for_library(b.data), right.leading, &factors[1], for_library(c.data), result.leading),
                      "cuBLAS", file, line);
    }

    template <class T>
    void gemv(const Device& device, int64_t m, int64_t n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y,
              SDFG_CALLER) {
        const Operand matrix(m, n, a);
        if (m <= 0 || n <= 0 || !matrix.leading || !is_count(x.stride) || !is_count(y.stride)) {
            return gemm<T>(device, m, 1, n, alpha, a, {x.data, x.stride, 0}, beta, {y.data, y.stride, 0}, file, line);
        }
        use(device, file, line);
        const auto routine = for_type<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv);
        const bool as_it_is = matrix.is_by_columns();
        const InLibrary<T> factors[] = {factor(alpha), factor(beta)};
        check_library(routine(handle, matrix.operation, int(as_it_is ? m : n), int(as_it_is ? n : m), &factors[0], for_library(a.data),
                              matrix.leading, for_library(x.data), int(x.stride), &factors[1], for_library(y.data), int(y.stride)),
                      "cuBLAS", file, line);
    }

private:
    cublasHandle_t handle;

    static bool is_count(int64_t number) { return number >= 1 && number <= INT32_MAX; }

    // The library's complex types are aligned more strictly.
    template <class T>
    static InLibrary<T> factor(T value) {
        InLibrary<T> aligned;
        std::memcpy(&aligned, &value, sizeof aligned);
        return aligned;
    }

    // `leading` is 0 if neither its columns nor its rows are contiguous.
    struct Operand {
        cublasOperation_t operation = CUBLAS_OP_N;
        int leading = 0;

        template <class T>
        Operand(int64_t rows, int64_t columns, Matrix<T> matrix) {
            const auto between = [](int64_t length, int64_t along, int64_t count, int64_t across) {
                const int64_t distance = count == 1 ? length : across;
                return (along == 1 || length == 1) && distance >= length && is_count(distance) && is_count(count) ? int(distance) : 0;
            };
            leading = between(rows, matrix.row_stride, columns, matrix.column_stride);
            if (leading) return;
            operation = CUBLAS_OP_T;
            leading = between(columns, matrix.column_stride, rows, matrix.row_stride);
        }

        bool is_by_columns() const { return operation == CUBLAS_OP_N; }
    };

    void use(const Device& device, const char* file, int line) {
        check_library(cublasSetStream(handle, device.stream()), "cuBLAS", file, line);
    }
};

}  // namespace sdfg::gpu
