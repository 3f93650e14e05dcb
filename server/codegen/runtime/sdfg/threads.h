// Shares the work of a linear algebra routine among OpenMP's threads.
#pragma once

#include "operands.h"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace sdfg::linalg {

// The bytes that a thread must read or write to be worth waking.
constexpr int64_t streaming_grain = 128 * 1024;

// The real multiplications that a thread must do to be worth waking.
constexpr int64_t arithmetic_grain = 64 * 1024;

// How many threads a job can use, if a thread is only worth waking for `grain` of its `work`.
inline int64_t threads_for([[maybe_unused]] double work, [[maybe_unused]] double grain) {
#ifdef _OPENMP
    if (work >= 2 * grain && !omp_in_parallel()) {
        const int available = omp_get_max_threads();
        return work >= available * grain ? available : int64_t(work / grain);
    }
#endif
    return 1;
}

// Calls task(0) to task(count - 1), at the same time if `threads` is more than 1.
template <class Task>
void run_tasks(int64_t count, [[maybe_unused]] int64_t threads, const Task& task) {
    // Keeps the compiler from copying the task into both loops.
    const auto run = [&](int64_t index) __attribute__((noinline)) { task(index); };
#ifdef _OPENMP
    if (threads > 1 && count > 1) {
        // The team is always whole: libgomp ends and restarts threads whenever its size changes.
#pragma omp parallel for schedule(static, 1)
        for (int64_t index = 0; index < count; ++index) run(index);
        return;
    }
#endif
    for (int64_t index = 0; index < count; ++index) run(index);
}

// Cuts 0..size at multiples of `step` into at most one range a thread, and calls task(first, length) on each.
template <class Task>
void split_range(int64_t size, int64_t step, int64_t threads, const Task& task) {
    const int64_t length = round_up(divide_up(size, threads), step);
    run_tasks(divide_up(size, length), threads,
              [&](int64_t index) { task(index * length, smaller(length, size - index * length)); });
}

}  // namespace sdfg::linalg
