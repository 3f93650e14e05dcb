// Factorizations on cuSOLVER, which works on copies that are laid out by columns.
#pragma once

#include "gpu_blas.h"

#ifdef SDFG_EMULATED
#include "host_cusolver.h"
#else
#include <cusolverDn.h>
#endif

namespace sdfg::gpu {

template <class T>
__global__ void copy_matrix(int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to) {
    for (int64_t i = y::index(); i < rows; i += y::count()) {
        for (int64_t j = x::index(); j < columns; j += x::count()) element(to, i, j) = element(from, i, j);
    }
}

// Zeros above the diagonal, and NaN from the first bad pivot on.
template <class T>
__global__ void copy_factor(int64_t n, const int* bad_pivot, Matrix<const T> from, Matrix<T> to) {
    for (int64_t i = y::index(); i < n; i += y::count()) {
        for (int64_t j = x::index(); j < n; j += x::count()) {
            element(to, i, j) = j > i ? T(0) : *bad_pivot > 0 && j + 1 >= *bad_pivot ? T(NAN) : element(from, i, j);
        }
    }
}

class Solver {
public:
    Solver() { check_library(cusolverDnCreate(&handle), "cuSOLVER"); }
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    ~Solver() { check_library(cusolverDnDestroy(handle), "cuSOLVER"); }

    template <class T>
    void cholesky(const Device& device, int64_t n, Matrix<const T> a, Matrix<T> l, SDFG_CALLER) {
        if (n <= 0) return;
        const auto checked = [&](int status) { check_library(status, "cuSOLVER", file, line); };
        const auto measure = for_type<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, cusolverDnCpotrf_bufferSize,
                                         cusolverDnZpotrf_bufferSize);
        const auto factorize = for_type<T>(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf);
        const Matrix<T> factor = packed<T>(device, matrix, n, n, a);
        int order = int(n), room = 0, *const info = numbers.reserve(device, 1);
        checked(cusolverDnSetStream(handle, device.stream()));
        checked(measure(handle, CUBLAS_FILL_MODE_LOWER, order, for_library(factor.data), order, &room));
        checked(factorize(handle, CUBLAS_FILL_MODE_LOWER, order, for_library(factor.data), order,
                          for_library(elements<T>(device, work, room)), room, info));
        device.launch(copy_factor<InKernel<T>>, threads({n, n}, file, line), n, info, factor, l);
    }

    template <class T>
    void solve(const Device& device, int64_t n, int64_t columns, Matrix<const T> a, Matrix<const T> b, Matrix<T> x, SDFG_CALLER) {
        if (n <= 0 || columns <= 0) return;
        const auto checked = [&](int status) { check_library(status, "cuSOLVER", file, line); };
        const auto measure = for_type<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize, cusolverDnCgetrf_bufferSize,
                                         cusolverDnZgetrf_bufferSize);
        const auto factorize = for_type<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
        const auto substitute = for_type<T>(cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs);
        const Matrix<T> factors = packed<T>(device, matrix, n, n, a), solution = packed<T>(device, sides, n, columns, b);
        int order = int(n), room = 0, *const info = numbers.reserve(device, n + 1), *const pivots = info + 1;
        checked(cusolverDnSetStream(handle, device.stream()));
        checked(measure(handle, order, order, for_library(factors.data), order, &room));
        checked(factorize(handle, order, order, for_library(factors.data), order, for_library(elements<T>(device, work, room)),
                          pivots, info));
        checked(substitute(handle, CUBLAS_OP_N, order, int(columns), for_library(factors.data), order, pivots,
                           for_library(solution.data), order, info));
        device.launch(copy_matrix<InKernel<T>>, threads({columns, n}, file, line), n, columns, solution, x);
    }

private:
    cusolverDnHandle_t handle;
    Buffer<char> matrix, sides, work;
    Buffer<int> numbers;

    template <class T>
    static T* elements(const Device& device, Buffer<char>& buffer, int64_t count) {
        return reinterpret_cast<T*>(buffer.reserve(device, count * int64_t(sizeof(T))));
    }

    template <class T>
    static Matrix<T> packed(const Device& device, Buffer<char>& buffer, int64_t rows, int64_t columns, Matrix<const T> from) {
        const Matrix<T> to{elements<T>(device, buffer, rows * columns), 1, rows};
        device.launch(copy_matrix<InKernel<T>>, threads({columns, rows}), rows, columns, from, to);
        return to;
    }
};

}  // namespace sdfg::gpu
