#include <cstdio>
#include <thread>
#include <vector>

#include "axpy.hpp"
#include "generic.hpp"

template <class T>
void call(generic_kernel& kernel, T scale, size_t rows) {
    const std::vector<T> x = {1, 2, 3, 4, 6, 8};
    std::vector<T> y(6);
    std::vector<double> sums(rows);
    kernel(scale, {x.data(), {2, x.size() / 2}}, {y.data(), {2, 3}}, sums);
    std::printf("%.0f %.0f %.0f\n", double(y[3]), sums[0], sums[1]);
}

int main() {
    generic_kernel kernel;
    call(kernel, 2.0f, 2);
    call(kernel, 3.0, 2);
    try {
        call(kernel, 3.0, 3);
    } catch (const sdfg::Error& error) {
        std::puts(error.what());
    }

    // Each thread has a kernel of its own, from the second folder.
    std::vector<int32_t> totals[2] = {std::vector<int32_t>(50), std::vector<int32_t>(70)};
    const auto add = [](std::vector<int32_t>* y) {
        axpy_kernel axpy;
        for (int step = 0; step < 1000; ++step) axpy(2, std::vector<int32_t>(y->size(), 1), *y);
    };
    std::thread first(add, totals), second(add, totals + 1);
    first.join(), second.join();
    return totals[0].back() != 2000 || totals[1].back() != 2000;
}
