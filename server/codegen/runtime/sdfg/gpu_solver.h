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
__global__ void copy_matrix(int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to, bool is_lower) {
    for (int64_t i = y::index(); i < rows; i += y::count()) {
        for (int64_t j = x::index(); j < columns && !(is_lower && j > i); j += x::count()) {
            element(to, i, j) = element(from, i, j);
        }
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
        const Matrix<T> factor = lower_factor<T>(device, n, a, file, line);
        device.launch(copy_factor<InKernel<T>>, threads({n, n}, file, line), n, info(device), factor, l);
    }

    template <class T>
    void solve(const Device& device, int64_t n, int64_t columns, Matrix<const T> a, Matrix<const T> b, Matrix<T> x, SDFG_CALLER) {
        if (n <= 0 || columns <= 0) return;
        substitute<T>(device, n, columns, lu_factors<T>(device, n, n, a, file, line), b, x, file, line);
    }

    // These three work in place as LAPACK's do, and wait for their status.
    template <class T>
    int potrf(const Device& device, int64_t n, Matrix<T> a, SDFG_CALLER) {
        if (n <= 0) return 0;
        copy<T>(device, n, n, lower_factor<T>(device, n, a, file, line), a, true);
        return device.load(info(device), file, line);
    }

    template <class T>
    int getrf(const Device& device, int64_t m, int64_t n, Matrix<T> a, Vector<int32_t> rows, SDFG_CALLER) {
        if (m <= 0 || n <= 0) return 0;
        copy<T>(device, m, n, lu_factors<T>(device, m, n, a, file, line), a);
        device.copy(pivots.reserve(device, 1), rows.data, {{std::min(m, n), 1, rows.stride}}, cudaMemcpyDefault, file, line);
        return device.load(info(device), file, line);
    }

    template <class T>
    int getrs(const Device& device, int64_t n, int64_t columns, Matrix<const T> lu, Matrix<T> b, Vector<const int32_t> rows,
              SDFG_CALLER) {
        if (n <= 0 || columns <= 0) return 0;
        device.copy(rows.data, pivots.reserve(device, n), {{n, rows.stride, 1}}, cudaMemcpyDefault, file, line);
        substitute<T>(device, n, columns, packed<T>(device, matrix, n, n, lu), b, b, file, line);
        return device.load(info(device), file, line);
    }

private:
    cusolverDnHandle_t handle;
    Buffer<char> matrix, sides, work;
    Buffer<int> status, pivots;

    int* info(const Device& device) { return status.reserve(device, 1); }

    template <class T>
    static T* elements(const Device& device, Buffer<char>& buffer, int64_t count) {
        return reinterpret_cast<T*>(buffer.reserve(device, count * int64_t(sizeof(T))));
    }

    template <class T>
    static void copy(const Device& device, int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to, bool is_lower = false) {
        device.launch(copy_matrix<InKernel<T>>, threads({columns, rows}), rows, columns, from, to, is_lower);
    }

    template <class T>
    static Matrix<T> packed(const Device& device, Buffer<char>& buffer, int64_t rows, int64_t columns, Matrix<const T> from) {
        const Matrix<T> to{elements<T>(device, buffer, rows * columns), 1, rows};
        copy<T>(device, rows, columns, from, to);
        return to;
    }

    template <class T>
    Matrix<T> lower_factor(const Device& device, int64_t n, Matrix<const T> a, const char* file, int line) {
        const auto checked = [&](int result) { check_library(result, "cuSOLVER", file, line); };
        const auto measure = for_type<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, cusolverDnCpotrf_bufferSize,
                                         cusolverDnZpotrf_bufferSize);
        const auto routine = for_type<T>(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf);
        const Matrix<T> factor = packed<T>(device, matrix, n, n, a);
        int order = int(n), room = 0;
        checked(cusolverDnSetStream(handle, device.stream()));
        checked(measure(handle, CUBLAS_FILL_MODE_LOWER, order, for_library(factor.data), order, &room));
        checked(routine(handle, CUBLAS_FILL_MODE_LOWER, order, for_library(factor.data), order,
                        for_library(elements<T>(device, work, room)), room, info(device)));
        return factor;
    }

    // Also fills `pivots`.
    template <class T>
    Matrix<T> lu_factors(const Device& device, int64_t m, int64_t n, Matrix<const T> a, const char* file, int line) {
        const auto checked = [&](int result) { check_library(result, "cuSOLVER", file, line); };
        const auto measure = for_type<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize, cusolverDnCgetrf_bufferSize,
                                         cusolverDnZgetrf_bufferSize);
        const auto routine = for_type<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
        const Matrix<T> factors = packed<T>(device, matrix, m, n, a);
        int room = 0;
        checked(cusolverDnSetStream(handle, device.stream()));
        checked(measure(handle, int(m), int(n), for_library(factors.data), int(m), &room));
        checked(routine(handle, int(m), int(n), for_library(factors.data), int(m), for_library(elements<T>(device, work, room)),
                        pivots.reserve(device, std::min(m, n)), info(device)));
        return factors;
    }

    template <class T>
    void substitute(const Device& device, int64_t n, int64_t columns, Matrix<T> factors, Matrix<const T> b, Matrix<T> x,
                    const char* file, int line) {
        const auto routine = for_type<T>(cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs);
        const Matrix<T> solution = packed<T>(device, sides, n, columns, b);
        check_library(cusolverDnSetStream(handle, device.stream()), "cuSOLVER", file, line);
        check_library(routine(handle, CUBLAS_OP_N, int(n), int(columns), for_library(factors.data), int(n),
                              pivots.reserve(device, n), for_library(solution.data), int(n), info(device)),
                      "cuSOLVER", file, line);
        copy<T>(device, n, columns, solution, x);
    }
};

}  // namespace sdfg::gpu
