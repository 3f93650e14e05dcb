// The times of an FPGA's kernels, from their events.
#pragma once

#include "fpga.h"
#include "trace.h"

namespace sdfg::fpga {

// `names` has one for each kernel, and then one for the span over all, which is taken to end now.
inline void record(Trace& trace, std::vector<Span> spans, const std::vector<const char*>& names) {
    if (spans.empty()) return;
    Span all = spans[0];
    for (const Span& span : spans) all = {std::min(all.start, span.start), std::max(all.end, span.end)};
    spans.push_back(all);
    const auto now = Trace::Clock::now();
    const auto on_host = [&](cl_ulong time) { return now - std::chrono::nanoseconds(all.end - time); };
    for (size_t at = 0; at < spans.size(); ++at) trace.record(names[at], on_host(spans[at].start), on_host(spans[at].end));
}

}  // namespace sdfg::fpga
