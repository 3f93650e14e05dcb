// Runs a kernel's threads on the host, one at a time. A thread that waits for others keeps a stack of its own.
#pragma once

#include <ucontext.h>

#include <functional>
#include <memory>
#include <vector>

#include "host_cuda.h"

// A block runs until it ends, or waits for the whole grid.
#define __shared__ static

inline dim3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

namespace sdfg::emulation {

inline class Scheduler {
public:
    void run(dim3 blocks, dim3 block, bool is_cooperative, const std::function<void()>& kernel) {
        gridDim = blocks, blockDim = block, body = &kernel, size = block.x * block.y * block.z;
        std::vector<Block> started;
        for (uint64_t number = uint64_t(blocks.x) * blocks.y * blocks.z; number-- > 0;) {
            Block next{position(number, blocks), size, size, {}, {}, {}, std::vector<Warp>((size + warpSize - 1) / warpSize)};
            if (advance(next)) continue;
            if (!is_cooperative) fail("a kernel waits for its whole grid, and was not launched for that");
            started.push_back(std::move(next));
        }
        if (!started.empty() && started.size() != blocks.x) fail("blocks wait at a barrier that others never reach");
        for (size_t ended = 0; ended < started.size();) {
            if (ended > 0) fail("blocks wait at a barrier that others never reach");
            for (Block& waiting : started) {
                waiting.ready.swap(waiting.at_grid_barrier);
                ended += advance(waiting);
            }
        }
    }

    void wait_for_block() { meet(current->at_barrier, size); }

    void wait_for_grid() {
        current->at_grid_barrier.push_back(running);
        suspend();
    }

    // Two sets of slots, as a lane may give its next word before another has taken this one.
    unsigned exchange(unsigned mask, unsigned word, int from) {
        const unsigned own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        Warp& warp = current->warps[own / warpSize];
        const size_t lanes = std::min<size_t>(__builtin_popcount(mask), size - own / warpSize * warpSize);
        unsigned* const slots = warp.slots[warp.round % 2];
        slots[own % warpSize] = word;
        warp.round += warp.waiting.size() + 1 == lanes;
        meet(warp.waiting, lanes);
        return slots[from % warpSize];
    }

private:
    static constexpr size_t stack_bytes = 256 << 10;

    struct Fiber {
        ucontext_t context;
        std::unique_ptr<char[]> stack{new char[stack_bytes]};
    };

    struct Warp {
        std::vector<Fiber*> waiting;
        unsigned slots[2][warpSize], round;
    };

    struct Block {
        dim3 index;
        unsigned unstarted, unfinished;
        std::vector<Fiber*> ready, at_barrier, at_grid_barrier;
        std::vector<Warp> warps;
    };

    const std::function<void()>* body = nullptr;
    unsigned size = 0;
    Block* current = nullptr;
    Fiber* running = nullptr;
    ucontext_t home;
    std::vector<std::unique_ptr<Fiber>> fibers;
    std::vector<Fiber*> idle;

    static dim3 position(uint64_t number, dim3 extents) {
        return {unsigned(number % extents.x), unsigned(number / extents.x % extents.y), unsigned(number / extents.x / extents.y)};
    }

    // Returns whether the block has ended.
    bool advance(Block& block) {
        current = &block, blockIdx = block.index;
        while (!block.ready.empty() || block.unstarted > 0) {
            if (block.ready.empty() && idle.empty()) add_fiber();
            std::vector<Fiber*>& source = block.ready.empty() ? idle : block.ready;
            running = source.back();
            source.pop_back();
            swapcontext(&home, &running->context);
        }
        if (block.unfinished > 0 && block.at_grid_barrier.size() < size) fail("threads wait at a barrier that others never reach");
        return block.unfinished == 0;
    }

    void add_fiber() {
        Fiber& fiber = *fibers.emplace_back(new Fiber);
        getcontext(&fiber.context);
        fiber.context.uc_stack.ss_sp = fiber.stack.get();
        fiber.context.uc_stack.ss_size = stack_bytes;
        makecontext(&fiber.context, work, 0);
        idle.push_back(&fiber);
    }

    static void work();

    void meet(std::vector<Fiber*>& waiting, size_t count) {
        if (waiting.size() + 1 < count) {
            waiting.push_back(running);
            return suspend();
        }
        current->ready.insert(current->ready.end(), waiting.begin(), waiting.end());
        waiting.clear();
    }

    void suspend() {
        const dim3 own = threadIdx;
        swapcontext(&running->context, &home);
        threadIdx = own;
    }
} scheduler;

// The last thread goes first, so that a missing barrier is likely to show.
inline void Scheduler::work() {
    for (Scheduler& self = scheduler;; self.suspend()) {
        while (self.current->unstarted > 0) {
            threadIdx = position(--self.current->unstarted, blockDim);
            (*self.body)();
            --self.current->unfinished;
        }
        self.idle.push_back(self.running);
    }
}

// With the limits of real hardware.
inline cudaError_t launch(dim3 blocks, dim3 block, bool is_cooperative, const std::function<void()>& kernel) {
    const long long size = 1LL * block.x * block.y * block.z, count = 1LL * blocks.x * blocks.y * blocks.z;
    if (size < 1 || size > 1024 || block.z > 64 || count < 1 || blocks.x > INT32_MAX || blocks.y > 65535 || blocks.z > 65535) {
        return cudaErrorInvalidConfiguration;
    }
    const Working working;
    ++machine.counts.launches;
    machine.counts.threads += size * count;
    scheduler.run(blocks, block, is_cooperative, kernel);
    return cudaSuccess;
}

}  // namespace sdfg::emulation

inline void __syncthreads() { sdfg::emulation::scheduler.wait_for_block(); }
inline void __threadfence() {}
inline unsigned __shfl_sync(unsigned mask, unsigned word, int lane) { return sdfg::emulation::scheduler.exchange(mask, word, lane); }

// No other thread runs meanwhile.
template <class T>
T atomicExch(T* target, std::common_type_t<T> value) {
    T old;
    std::memcpy(&old, target, sizeof old);
    std::memcpy(target, &value, sizeof value);
    return old;
}

template <class T>
T atomicAdd(T* target, std::common_type_t<T> value) { return atomicExch(target, atomicExch(target, 0) + value); }

template <class T>
T atomicCAS(T* target, std::common_type_t<T> expected, std::common_type_t<T> value) {
    const T old = atomicExch(target, value);
    if (old != expected) atomicExch(target, old);
    return old;
}
