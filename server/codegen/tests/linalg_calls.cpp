// Checks which problems reach BLAS and LAPACK, by standing in for the library and noting what is called.
#include <sdfg/cholesky.h>
#include <sdfg/dot.h>
#include <sdfg/gemm.h>
#include <sdfg/gemv.h>
#include <sdfg/solve.h>

#include <complex>
#include <cstdio>
#include <string>
#include <vector>

namespace {

std::string called;
int failures = 0;

void note(const char* routine) {
    if (called.find(routine) == std::string::npos) called += (called.empty() ? "" : " ") + std::string(routine);
}

void expect_calls(const std::string& expected, const char* problem) {
    if (called != expected) {
        std::printf("failed: %s called \"%s\", not \"%s\"\n", problem, called.c_str(), expected.c_str());
        ++failures;
    }
    called.clear();
}

// `letter` starts the names of the library's routines for T.
template <class T>
void check_calls(const std::string& letter) {
    constexpr int size = 300;
    std::vector<T> identity(size * size), result(size * size);
    for (int i = 0; i < size; ++i) identity[i * size + i] = T(1);
    const sdfg::Matrix<const T> a{identity.data(), size, 1};
    const sdfg::Matrix<T> c{result.data(), size, 1};
    constexpr bool is_complex = sdfg::linalg::is_complex<T>;

    sdfg::gemm<T>(128, 128, 128, T(1), a, a.transposed(), T(0), c);
    expect_calls(letter + "gemm", "a large gemm");
    sdfg::gemv<T>(128, 256, T(1), a, a.row(0), T(0), c.row(0));
    expect_calls(letter + "gemv", "a large gemv");
    sdfg::gemv<T>(128, 256, T(1), a.transposed(), a.column(0), T(0), c.column(0));
    expect_calls(letter + "gemv", "a large gemv by columns");
    for (int n : {2048, size * size}) {
        sdfg::dot<T>(n, a.row(0), a.row(0));
        expect_calls(letter + (is_complex ? "gemv" : "dot"), "a long dot");
    }
    for (int n : {64, size}) {
        sdfg::cholesky<T>(n, a, c);
        expect_calls(letter + "potrf", "a large cholesky");
        sdfg::solve<T>(n, 8, a, a, c);
        expect_calls(letter + "getrf " + letter + "getrs", "a large solve");
    }
    sdfg::solve<T>(64, 9, a, a, c);
    expect_calls(letter + "getrf", "a solve with many right-hand sides");

    sdfg::gemm<T>(64, 64, 64, T(1), a, a, T(0), c);
    sdfg::gemm<T>(size, size, 63, T(1), a, a, T(0), c);
    sdfg::gemv<T>(127, 256, T(1), a, a.row(0), T(0), c.row(0));
    sdfg::dot<T>(2047, a.row(0), a.row(0));
    sdfg::cholesky<T>(63, a, c);
    sdfg::solve<T>(63, 1, a, a, c);
    expect_calls("", "a small problem");
}

}  // namespace

namespace sdfg::linalg::blas {

using Int = const int*;
using Text = const char*;
using In = const void*;

#define STAND_INS(letter)                                                                                         \
    void letter##gemm(Text, Text, Int, Int, Int, In, In, Int, In, Int, In, void*, Int, std::size_t, std::size_t) { \
        note(#letter "gemm");                                                                                     \
    }                                                                                                             \
    void letter##gemv(Text, Int, Int, In, In, Int, In, Int, In, void*, Int, std::size_t) { note(#letter "gemv"); } \
    void letter##potrf(Text, Int, void*, Int, int*, std::size_t) { note(#letter "potrf"); }                       \
    void letter##getrf(Int, Int n, void*, Int, int* pivots, int*) {                                               \
        for (int j = 0; j < *n; ++j) pivots[j] = j + 1;                                                           \
        note(#letter "getrf");                                                                                    \
    }                                                                                                             \
    void letter##getrs(Text, Int, Int, In, Int, Int, void*, Int, int*, std::size_t) { note(#letter "getrs"); }
STAND_INS(s)
STAND_INS(d)
STAND_INS(c)
STAND_INS(z)

double ddot(Int, const double*, Int, const double*, Int) { return note("ddot"), 0; }
#ifdef __APPLE__
float sdot(int, const float*, int, const float*, int) { return note("sdot"), 0; }
#else
float sdot(Int, const float*, Int, const float*, Int) { return note("sdot"), 0; }
#endif

}  // namespace sdfg::linalg::blas

int main() {
    check_calls<float>("s");
    check_calls<double>("d");
    check_calls<std::complex<float>>("c");
    check_calls<std::complex<double>>("z");
    return failures == 0 ? 0 : 1;
}
