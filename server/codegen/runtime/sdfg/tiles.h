// The shape of the tiles of a stencil. Each step takes `period` rows from either side of a tile.
#pragma once

#include "parallel.h"

// The bytes of a tile: the first if that leaves it many steps, and otherwise the second.
#ifndef SDFG_TILE_BYTES
#define SDFG_TILE_BYTES 24576, 524288
#endif

namespace sdfg {

// The steps that a tile takes at once. The gaps on its two sides must not meet.
inline int64_t tile_depth(int64_t width, int64_t period) { return width / ((width < 12 * period ? 2 : 6) * period); }

// The first row of a tile. The outermost edges lie beyond any row, as no neighbour is there to keep away from.
inline int64_t tile_edge(int64_t tile, int64_t count, int64_t width, int64_t first_row) {
    const int64_t beyond = int64_t(1) << 60;
    return tile == 0 ? -beyond : tile == count ? beyond : first_row + tile * width;
}

// 1 if tiles do not pay. `work` is the operations of one step.
inline int64_t tile_count(int64_t rows, int64_t period, int64_t steps, int64_t bytes, double work) {
    const int64_t sizes[] = {SDFG_TILE_BYTES}, most = rows / (2 * period);
    if (steps < 2 || most < 2) return 1;
    int64_t count = bytes / sizes[0] + 1;
    if (count > most / 48) count = bytes / sizes[1] + 1;
    // Rows that are too long for the cache still gain from a few steps at once.
    if (count > most / 4) count = most < 8 ? 1 : most / 4;
    const int64_t threads = available_threads(), shared = (count + threads - 1) / threads * threads;
    if (shared > most) return 1;
    return worth_threads(work * double(tile_depth(rows / shared, period))) ? shared : worth_threads(work) ? 1 : count;
}

}  // namespace sdfg
