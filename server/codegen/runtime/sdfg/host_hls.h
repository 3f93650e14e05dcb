// Runs kernels for Vitis HLS on the host.
#pragma once

#include <tuple>

#include "host_board.h"

#define SDFG_EMULATED_FPGA
#define SDFG_KERNEL static
#define SDFG_PROCESS(function) sdfg_region.process(#function, function)
#define SDFG_DEPTH(stream, depth, name) sdfg::bound(stream, depth, name)
#define SDFG_BEGIN_DATAFLOW sdfg::emulation::Region sdfg_region
#define SDFG_END_DATAFLOW sdfg_region.finish()
#define SDFG_FAIL(message) sdfg::fail(message)

namespace hls {

template <class T>
using stream = sdfg::Fifo<T>;

}  // namespace hls

namespace sdfg::emulation {

// A dataflow region.
class Region {
public:
    template <class... Parameters>
    auto process(const char* name, void (*function)(Parameters...)) {
        return [=](Parameters... arguments) {
            const std::tuple<Parameters...> kept(arguments...);
            processes.emplace_back(name, [=] { std::apply(function, kept); });
        };
    }

    void finish() {
        Tasks& tasks = Tasks::current();
        std::vector<Tasks::Handle> started;
        std::map<std::string, int> all, seen;
        for (const auto& process : processes) ++all[process.first];
        for (const auto& [name, body] : processes) {
            started.push_back(tasks.start(all[name] > 1 ? name + "[" + std::to_string(seen[name]++) + "]" : name, body));
        }
        for (const Tasks::Handle task : started) tasks.join(task);
    }

private:
    std::vector<std::pair<std::string, std::function<void()>>> processes;
};

}  // namespace sdfg::emulation
