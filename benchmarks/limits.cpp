// Prints the bytes a second that all cores move to and from memory, then their operations a second in float64.
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#ifdef __AVX512F__
constexpr int lanes = 8;
#elif defined(__AVX__)
constexpr int lanes = 4;
#else
constexpr int lanes = 2;
#endif
using Lanes = double __attribute__((vector_size(8 * lanes)));

template <class Work>
double best_rate(double amount, Work work) {
    double best = 0;
    for (int run = 0; run < 8; ++run) {
        const double start = omp_get_wtime();
        work();
        best = std::max(best, amount / (omp_get_wtime() - start));
    }
    return best;
}

int main() {
    const long size = 1 << 26, steps = 1 << 24;
    std::vector<double> x(size, 1.0), y(size, 2.0);
    // Every line that it writes it has read, so the traffic is what it counts.
    const double bandwidth = best_rate(24.0 * size, [&] {
#pragma omp parallel for simd
        for (long i = 0; i < size; ++i) y[i] += 0.5 * x[i];
    });
    constexpr int chains = 12;
    double total = 0;
    const double peak = best_rate(2.0 * lanes * chains * steps * omp_get_max_threads(), [&] {
#pragma omp parallel reduction(+ : total)
        {
            Lanes sums[chains];
            for (int at = 0; at < chains; ++at) sums[at] = Lanes{} + y[at] * at;
            for (long step = 0; step < steps; ++step) {
#pragma GCC unroll 12
                for (Lanes& sum : sums) sum = sum * 0.999 + 0.001;
            }
            for (const Lanes& sum : sums) {
                for (int lane = 0; lane < lanes; ++lane) total += sum[lane];
            }
        }
    });
    std::printf("%g %g\n", bandwidth, peak);
    return !(total > 0);
}
