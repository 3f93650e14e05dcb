// Timers, whose events are written as a Chrome trace when the handle is freed.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace sdfg {

class Trace {
public:
    using Clock = std::chrono::steady_clock;

    // `name` is a literal that holds a JSON string.
    void record(const char* name, Clock::time_point start, Clock::time_point end = Clock::now()) {
        const Microseconds duration = end - start;
        const std::lock_guard<std::mutex> guard(mutex);
        Total& total = totals[name];
        ++total.count;
        total.duration += duration;
        if (events.size() < most_events) events.push_back({name, start - origin, duration, thread()});
    }

    // To the file that SDFG_TRACE names, if that is set; an empty name writes none. Each further rank of MPI has its
    // number after the name. Returns whether all went well.
    bool write(const char* default_path, int rank = 0) const {
        const char* const chosen = std::getenv("SDFG_TRACE");
        if (chosen && !*chosen) return true;
        const std::string path = (chosen ? chosen : default_path) + (rank ? "." + std::to_string(rank) : "");
        std::FILE* const file = std::fopen(path.c_str(), "w");
        if (file) print(file, rank);
        if (file && std::fclose(file) == 0) return true;
        std::perror(("cannot write the trace " + path).c_str());
        return false;
    }

private:
    using Microseconds = std::chrono::duration<double, std::micro>;

    struct Event {
        const char* name;
        Microseconds start, duration;
        int thread;
    };

    struct Total {
        long long count = 0;
        Microseconds duration{};
    };

    // Later events count only toward the totals.
    static constexpr size_t most_events = 1 << 20;

    static int thread() {
#ifdef _OPENMP
        return omp_get_thread_num();
#else
        return 0;
#endif
    }

    // As integers and fractions: `%f` would follow the caller's locale.
    static std::string text(Microseconds time) {
        const auto nanoseconds = static_cast<long long>(time.count() * 1000);
        return std::to_string(nanoseconds / 1000) + "." + std::to_string(1000 + nanoseconds % 1000).substr(1);
    }

    void print(std::FILE* file, int rank) const {
        const char* separator = "";
        std::fputs("{\"traceEvents\": [", file);
        for (const Event& event : events) {
            std::fprintf(file, "%s\n{\"name\": %s, \"cat\": \"Timer\", \"ph\": \"X\", ", separator, event.name);
            std::fprintf(file, "\"ts\": %s, \"dur\": %s, \"pid\": %d, \"tid\": %d}", text(event.start).c_str(),
                         text(event.duration).c_str(), rank, event.thread);
            separator = ",";
        }
        separator = "";
        std::fputs("],\n\"totals\": [", file);
        for (const auto& [name, total] : totals) {
            std::fprintf(file, "%s\n{\"name\": %s, \"count\": %lld, \"dur\": %s}", separator, name, total.count,
                         text(total.duration).c_str());
            separator = ",";
        }
        std::fputs("]}\n", file);
    }

    Clock::time_point origin = Clock::now();
    std::mutex mutex;
    std::vector<Event> events;
    std::map<const char*, Total> totals;
};

// Measures its own life.
class Timer {
public:
    Timer(Trace& trace, const char* name) : trace(trace), name(name) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { trace.record(name, start); }

private:
    Trace& trace;
    const char* name;
    Trace::Clock::time_point start = Trace::Clock::now();
};

}  // namespace sdfg
