// The system's BLAS and LAPACK, which are used where SDFG_USE_BLAS is defined.
#pragma once

#include "lanes.h"
#include "operands.h"

// Binds a function of our own name to a library's symbol, so that it cannot clash with the library's headers.
#define SDFG_QUOTE_TOKEN(token) #token
#define SDFG_QUOTE(macro) SDFG_QUOTE_TOKEN(macro)
#define SDFG_SYMBOL(name) __asm__(SDFG_QUOTE(__USER_LABEL_PREFIX__) name)

namespace sdfg::linalg::blas {

// Fortran takes everything by address, and then the length of each string.
using Gemm = void(const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,
                  const void* alpha, const void* a, const int* lda, const void* b, const int* ldb, const void* beta,
                  void* c, const int* ldc, std::size_t, std::size_t);
using Gemv = void(const char* transpose, const int* m, const int* n, const void* alpha, const void* a, const int* lda,
                  const void* x, const int* incx, const void* beta, void* y, const int* incy, std::size_t);
using Potrf = void(const char* triangle, const int* n, void* a, const int* lda, int* info, std::size_t);
using Getrf = void(const int* m, const int* n, void* a, const int* lda, int* pivots, int* info);
using Getrs = void(const char* transpose, const int* n, const int* columns, const void* a, const int* lda,
                   const int* pivots, void* b, const int* ldb, int* info, std::size_t);

// Declares the four forms of a routine, and `name_for<T>`, which is the one for T.
#define SDFG_ROUTINE(Type, name)                                                                  \
    Type s##name SDFG_SYMBOL("s" #name "_"), d##name SDFG_SYMBOL("d" #name "_"),                  \
        c##name SDFG_SYMBOL("c" #name "_"), z##name SDFG_SYMBOL("z" #name "_");                   \
    template <class T, bool single = std::is_same_v<Real<T>, float>>                              \
    constexpr Type* name##_for = is_complex<T> ? (single ? c##name : z##name) : (single ? s##name : d##name)
SDFG_ROUTINE(Gemm, gemm);
SDFG_ROUTINE(Gemv, gemv);
SDFG_ROUTINE(Potrf, potrf);
SDFG_ROUTINE(Getrf, getrf);
SDFG_ROUTINE(Getrs, getrs);
#undef SDFG_ROUTINE

double ddot(const int* n, const double* x, const int* incx, const double* y, const int* incy) SDFG_SYMBOL("ddot_");
#ifdef __APPLE__
// sdot_ returns a double in Accelerate and a float in OpenBLAS. They agree on this one.
float sdot(int n, const float* x, int incx, const float* y, int incy) SDFG_SYMBOL("cblas_sdot");
#else
float sdot(const int* n, const float* x, const int* incx, const float* y, const int* incy) SDFG_SYMBOL("sdot_");
#endif

#if defined(SDFG_USE_BLAS) && defined(_OPENMP) && defined(__ELF__)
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

#if defined(SDFG_USE_BLAS) && defined(__AVX512F__) && defined(__ELF__)
const char* core_name() SDFG_SYMBOL("openblas_get_corename") __attribute__((weak));

// An OpenBLAS that is older than the processor falls back on narrower vectors, and then our own routines are faster.
inline bool is_outrun() {
    if (!core_name) return false;
    const char* const narrower[] = {"Prescott", "Barcelona", "Nehalem", "Sandybridge", "Haswell", "Zen"};
    for (const char* name : narrower) {
        if (__builtin_strcmp(core_name(), name) == 0) return true;
    }
    return false;
}
#else
inline bool is_outrun() { return false; }
#endif

// Every call is under an `if constexpr` of this, so that a build without the library refers to none of it.
template <class T>
#ifdef SDFG_USE_BLAS
constexpr bool supports = std::is_same_v<Real<T>, float> || std::is_same_v<Real<T>, double>;
#else
constexpr bool supports = false;
#endif

// Below this size, LAPACK's setup and our copies for it cost more than it gains.
inline bool should_factor(int64_t n) { return n >= 64 && !is_outrun(); }

// Whether LAPACK gets a matrix in one call. Held to one thread, it gets only blocks of one that is worth sharing out.
inline bool factors_whole(int64_t n) { return n <= 256 || !has_rival_threads(); }

constexpr bool fits(int64_t size) { return size <= INT32_MAX; }

template <class T>
bool is_row_major(int64_t columns, Matrix<T> matrix) {
    return matrix.column_stride == 1 && matrix.row_stride >= columns && fits(matrix.row_stride);
}

template <class T>
bool accepts(int64_t rows, int64_t columns, Matrix<T> matrix) {
    return fits(rows) && fits(columns) && (is_row_major(columns, matrix) || is_row_major(rows, matrix.transposed()));
}

template <class T>
bool accepts(int64_t size, Vector<T> vector) {
    return vector.stride > 0 && fits(size * vector.stride);
}

// Needs accepted operands and a row-major c. BLAS is column-major, so it is asked for c' = b' a'.
template <class T>
void gemm(int m, int n, int k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
    const bool a_by_rows = is_row_major(k, a), b_by_rows = is_row_major(n, b);
    const int lda = int(a_by_rows ? a.row_stride : a.column_stride);
    const int ldb = int(b_by_rows ? b.row_stride : b.column_stride);
    const int ldc = int(c.row_stride);
    gemm_for<T>(b_by_rows ? "N" : "T", a_by_rows ? "N" : "T", &n, &m, &k, &alpha, b.data, &ldb, a.data, &lda, &beta,
                c.data, &ldc, 1, 1);
}

// Needs accepted operands.
template <class T>
void gemv(int m, int n, T alpha, Matrix<const T> a, Vector<const T> x, T beta, Vector<T> y) {
    const bool by_rows = is_row_major(n, a);
    const int lda = int(by_rows ? a.row_stride : a.column_stride), incx = int(x.stride), incy = int(y.stride);
    gemv_for<T>(by_rows ? "T" : "N", by_rows ? &n : &m, by_rows ? &m : &n, &alpha, a.data, &lda, x.data, &incx, &beta,
                y.data, &incy, 1);
}

// Needs accepted operands.
template <class T>
T dot(int n, Vector<const T> x, Vector<const T> y) {
    [[maybe_unused]] const int incx = int(x.stride), incy = int(y.stride);
    if constexpr (is_complex<T>) {
        // Libraries disagree on how to return a complex number.
        T sum(0);
        gemv<T>(1, n, T(1), {x.data, x.stride == 1 ? n : 1, x.stride}, y, T(0), {&sum, 1});
        return sum;
    } else if constexpr (std::is_same_v<T, double>) {
        return ddot(&n, x.data, &incx, y.data, &incy);
    } else {
#ifdef __APPLE__
        return sdot(n, x.data, incx, y.data, incy);
#else
        return sdot(&n, x.data, &incx, y.data, &incy);
#endif
    }
}

}  // namespace sdfg::linalg::blas

namespace sdfg {

// Keeps OpenBLAS's own threads asleep for as long as it lives. Guards may nest, or overlap on several threads: only
// one that found a count above 1 puts it back, so the caller's setting survives in any order.
class BlasThreads {
public:
    explicit BlasThreads([[maybe_unused]] bool needed = true) {
#ifdef SDFG_CONTROLS_OPENBLAS
        if (needed && linalg::blas::has_rival_threads()) found = linalg::blas::thread_count();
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
