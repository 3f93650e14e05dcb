// Processing elements, each on a thread. One runs at a time, until it must wait: so every run takes the same course, and
// a deadlock is certain as soon as none can go on.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string>

#include "failure.h"

namespace sdfg {

// What all FIFOs have, whatever their words.
struct Queue {
    std::string name;
    int64_t depth = 1, size = 0;
};

struct Wait {
    std::function<bool()> is_over;
    Queue* queue = nullptr;
    bool is_for_room = false;
    const char* file = "";
    int line = 0;
};

class Tasks {
public:
    struct Task {
        Tasks* owner;
        std::string name;
        std::function<void()> body;
        const Wait* wait = nullptr;
        bool has_ended = false;
        pthread_t thread{};
        std::condition_variable turn{};
    };
    using Handle = std::list<Task>::iterator;

    // Where FIFOs grow, a full one never causes a deadlock.
    explicit Tasks(bool do_fifos_grow) : do_fifos_grow(do_fifos_grow) { running = add("the host", {}); }
    Tasks(const Tasks&) = delete;
    Tasks& operator=(const Tasks&) = delete;

    ~Tasks() {
        is_stopping = true;
        while (tasks.size() > 1) join(std::prev(tasks.end()));
    }

    // That of the calling processing element.
    static Tasks& current() { return *own(); }

    // It first runs when the caller waits.
    Handle start(std::string name, std::function<void()> body) {
        const Handle task = add(std::move(name), std::move(body));
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, stack_bytes);
        if (pthread_create(&task->thread, &attributes, run, &*task) != 0) fail("cannot start a thread for a processing element");
        pthread_attr_destroy(&attributes);
        return task;
    }

    void join(Handle task) {
        wait({[task] { return task->has_ended; }});
        pthread_join(task->thread, nullptr);
        tasks.erase(task);
    }

    void wait(const Wait& reason) {
        if (reason.is_over()) return;
        const Handle self = running;
        self->wait = &reason;
        yield();
        self->wait = nullptr;
    }

    // Lets the others run.
    void yield() {
        const Handle self = running;
        std::unique_lock<std::mutex> lock(mutex);
        hand_over();
        self->turn.wait(lock, [&] { return running == self; });
        if (is_stopping && self != tasks.begin()) throw Stop{};
    }

private:
    struct Stop {};

    // Memory on the chip is on the stack. Only the part in use is ever mapped.
    static constexpr size_t stack_bytes = size_t{128} << 20;

    std::list<Task> tasks;
    Handle running;
    std::mutex mutex;
    const bool do_fifos_grow;
    bool is_stopping = false;

    static Tasks*& own() {
        static thread_local Tasks* tasks = nullptr;
        return tasks;
    }

    Handle add(std::string name, std::function<void()> body) {
        const std::lock_guard<std::mutex> lock(mutex);
        Task& task = tasks.emplace_back();
        task.owner = this, task.name = std::move(name), task.body = std::move(body);
        return std::prev(tasks.end());
    }

    static void* run(void* argument) {
        Task& task = *static_cast<Task*>(argument);
        Tasks& all = *(own() = task.owner);
        std::unique_lock<std::mutex> lock(all.mutex);
        task.turn.wait(lock, [&] { return &*all.running == &task; });
        lock.unlock();
        try {
            if (!all.is_stopping) task.body();
        } catch (const Stop&) {
        }
        lock.lock();
        task.has_ended = true;
        all.hand_over();
        return nullptr;
    }

    bool can_run(Handle task) const {
        return !task->has_ended && (!task->wait || (is_stopping && task != tasks.begin()) || task->wait->is_over());
    }

    void hand_over() {
        Handle next = running;
        for (size_t tried = 0;; ++tried) {
            if (tried == tasks.size()) resolve_deadlock(), tried = 0;
            if (++next == tasks.end()) next = tasks.begin();
            if (can_run(next)) break;
        }
        running = next;
        next->turn.notify_one();
    }

    void resolve_deadlock() {
        for (const bool is_for_room : {true, false}) {
            for (const Task& task : tasks) {
                const Wait* const wait = task.has_ended ? nullptr : task.wait;
                if (!wait || !wait->queue || wait->is_for_room != is_for_room) continue;
                if (do_fifos_grow && is_for_room) return void(wait->queue->depth *= 2);
                std::fprintf(stderr, "%s:%d: kernel error: deadlock: `%s` waits to ", wait->file, wait->line, task.name.c_str());
                const char* const name = wait->queue->name.c_str();
                if (is_for_room) {
                    std::fprintf(stderr, "push into `%s`, which is full at its depth of %lld\n", name, (long long)wait->queue->depth);
                } else {
                    std::fprintf(stderr, "pop from `%s`, which is empty\n", name);
                }
            }
        }
        std::fflush(stdout);
        std::abort();
    }
};

}  // namespace sdfg
