// The system's BLAS, which is used where SDFG_USE_BLAS is defined.
#pragma once

#include "lanes.h"
#include "operands.h"

#ifdef SDFG_USE_BLAS

// Binds a function of our own name to a library's symbol, so that it cannot clash with the library's headers.
#define SDFG_QUOTE_TOKEN(token) #token
#define SDFG_QUOTE(macro) SDFG_QUOTE_TOKEN(macro)
#define SDFG_SYMBOL(name) __asm__(SDFG_QUOTE(__USER_LABEL_PREFIX__) name)

namespace sdfg::linalg::blas {

// Fortran takes everything by address, and then the length of each string.
using Gemm = void(const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,
                  const void* alpha, const void* a, const int* lda, const void* b, const int* ldb, const void* beta,
                  void* c, const int* ldc, std::size_t, std::size_t);
Gemm sgemm SDFG_SYMBOL("sgemm_"), dgemm SDFG_SYMBOL("dgemm_"), cgemm SDFG_SYMBOL("cgemm_"), zgemm SDFG_SYMBOL("zgemm_");

#if defined(_OPENMP) && defined(__ELF__)
#define SDFG_CONTROLS_OPENBLAS
// Null with any other library.
int threading_model() SDFG_SYMBOL("openblas_get_parallel") __attribute__((weak));
int thread_count() SDFG_SYMBOL("openblas_get_num_threads") __attribute__((weak));
void set_thread_count(int) SDFG_SYMBOL("openblas_set_num_threads") __attribute__((weak));
#endif

// Whether the library is OpenBLAS with a thread pool of its own. Its idle threads and OpenMP's both spin, and take
// the cores from each other, so we run it on one thread and share the work out ourselves.
inline bool has_rival_threads() {
#ifdef SDFG_CONTROLS_OPENBLAS
    constexpr int pthreads = 1;
    return threading_model && thread_count && set_thread_count && threading_model() == pthreads;
#else
    return false;
#endif
}

template <class T>
constexpr bool supports = std::is_same_v<Real<T>, float> || std::is_same_v<Real<T>, double>;

constexpr bool fits(int64_t size) { return size <= INT32_MAX; }

template <class T>
bool is_row_major(int64_t columns, Matrix<T> matrix) {
    return matrix.column_stride == 1 && matrix.row_stride >= columns && fits(matrix.row_stride);
}

template <class T>
bool accepts(int64_t rows, int64_t columns, Matrix<T> matrix) {
    return fits(rows) && fits(columns) && (is_row_major(columns, matrix) || is_row_major(rows, matrix.transposed()));
}

// Needs accepted operands and a row-major c. BLAS is column-major, so it is asked for c' = b' a'.
template <class T>
void gemm(int m, int n, int k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
    constexpr bool single = std::is_same_v<Real<T>, float>;
    Gemm* const routine = is_complex<T> ? (single ? cgemm : zgemm) : (single ? sgemm : dgemm);
    const bool a_by_rows = is_row_major(k, a), b_by_rows = is_row_major(n, b);
    const int lda = int(a_by_rows ? a.row_stride : a.column_stride);
    const int ldb = int(b_by_rows ? b.row_stride : b.column_stride);
    const int ldc = int(c.row_stride);
    routine(b_by_rows ? "N" : "T", a_by_rows ? "N" : "T", &n, &m, &k, &alpha, b.data, &ldb, a.data, &lda, &beta,
            c.data, &ldc, 1, 1);
}

}  // namespace sdfg::linalg::blas

#endif

namespace sdfg {

// Keeps OpenBLAS's own threads asleep for as long as it lives. Guards may nest, or overlap on several threads: only
// one that found a count above 1 puts it back, so the caller's setting survives in any order.
class BlasThreads {
public:
    BlasThreads() {
#ifdef SDFG_CONTROLS_OPENBLAS
        if (linalg::blas::has_rival_threads()) found = linalg::blas::thread_count();
        if (found > 1) linalg::blas::set_thread_count(1);
#endif
    }
    ~BlasThreads() {
#ifdef SDFG_CONTROLS_OPENBLAS
        if (found > 1) linalg::blas::set_thread_count(found);
#endif
    }
    BlasThreads(const BlasThreads&) = delete;
    BlasThreads& operator=(const BlasThreads&) = delete;

#ifdef SDFG_CONTROLS_OPENBLAS
private:
    int found = 1;
#endif
};

}  // namespace sdfg
