// Stands in for cuSOLVER's dense factorizations on the host, with plain loops.
#pragma once

#include "host_cublas.h"

enum cusolverStatus_t { CUSOLVER_STATUS_SUCCESS };
using cusolverDnHandle_t = void*;

inline cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) { return *handle = nullptr, CUSOLVER_STATUS_SUCCESS; }
inline cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t) { return CUSOLVER_STATUS_SUCCESS; }
inline cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t, cudaStream_t) { return CUSOLVER_STATUS_SUCCESS; }

namespace sdfg::emulation {

template <class T>
cusolverStatus_t potrf_room(cusolverDnHandle_t, cublasFillMode_t, int, T*, int, int* room) { return *room = 1, CUSOLVER_STATUS_SUCCESS; }
template <class T>
cusolverStatus_t getrf_room(cusolverDnHandle_t, int, int, T*, int, int* room) { return *room = 1, CUSOLVER_STATUS_SUCCESS; }

// The upper factor is the lower one of the transpose.
template <class T>
cusolverStatus_t potrf(cusolverDnHandle_t, cublasFillMode_t half, int n, T* a, int lda, T*, int, int* info) {
    const Working working;
    machine.require_on_device(a), machine.require_on_device(info);
    const auto l = [=](int64_t i, int64_t j) -> T& { return half == CUBLAS_FILL_MODE_LOWER ? a[i + j * lda] : a[j + i * lda]; };
    *info = 0;
    for (int j = 0; j < n; ++j) {
        for (int i = j; i < n; ++i) {
            T rest = l(i, j);
            for (int k = 0; k < j; ++k) rest -= l(i, k) * conjugate(l(j, k));
            if (i == j && !(std::real(rest) > 0)) return *info = j + 1, CUSOLVER_STATUS_SUCCESS;
            l(i, j) = i == j ? T(std::sqrt(std::real(rest))) : rest / l(j, j);
        }
    }
    return CUSOLVER_STATUS_SUCCESS;
}

template <class T>
cusolverStatus_t getrf(cusolverDnHandle_t, int m, int n, T* data, int lda, T*, int* pivots, int* info) {
    const Working working;
    machine.require_on_device(data), machine.require_on_device(pivots), machine.require_on_device(info);
    const auto a = [=](int64_t i, int64_t j) -> T& { return data[i + j * lda]; };
    const auto size = [](T value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); };
    *info = 0;
    for (int k = 0; k < std::min(m, n); ++k) {
        int pivot = k;
        for (int i = k; pivots && i < m; ++i) pivot = size(a(i, k)) > size(a(pivot, k)) ? i : pivot;
        if (pivots) pivots[k] = pivot + 1;
        for (int j = 0; j < n; ++j) std::swap(a(k, j), a(pivot, j));
        if (a(k, k) == T(0) && *info == 0) *info = k + 1;
        for (int i = k + 1; i < m && a(k, k) != T(0); ++i) {
            a(i, k) /= a(k, k);
            for (int j = k + 1; j < n; ++j) a(i, j) -= a(i, k) * a(k, j);
        }
    }
    return CUSOLVER_STATUS_SUCCESS;
}

template <class T>
cusolverStatus_t getrs(cusolverDnHandle_t, cublasOperation_t operation, int n, int columns, const T* factors, int lda,
                       const int* pivots, T* b, int ldb, int* info) {
    const Working working;
    machine.require_on_device(factors), machine.require_on_device(b), machine.require_on_device(info);
    const Operand<T> a{factors, lda, operation};
    const bool as_it_is = operation == CUBLAS_OP_N;
    for (T* x = b; x < b + int64_t(columns) * ldb; x += ldb) {
        for (int i = 0; as_it_is && pivots && i < n; ++i) std::swap(x[i], x[pivots[i] - 1]);
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < i; ++j) x[i] -= a(i, j) * x[j];
            if (!as_it_is) x[i] /= a(i, i);
        }
        for (int i = n - 1; i >= 0; --i) {
            for (int j = i + 1; j < n; ++j) x[i] -= a(i, j) * x[j];
            if (as_it_is) x[i] /= a(i, i);
        }
        for (int i = n - 1; !as_it_is && pivots && i >= 0; --i) std::swap(x[i], x[pivots[i] - 1]);
    }
    return *info = 0, CUSOLVER_STATUS_SUCCESS;
}

}  // namespace sdfg::emulation

SDFG_STAND_IN(cusolverDn, potrf_bufferSize, potrf_room)
SDFG_STAND_IN(cusolverDn, potrf, potrf)
SDFG_STAND_IN(cusolverDn, getrf_bufferSize, getrf_room)
SDFG_STAND_IN(cusolverDn, getrf, getrf)
SDFG_STAND_IN(cusolverDn, getrs, getrs)
