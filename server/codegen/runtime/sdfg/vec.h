// Vectors of a fixed number of lanes. They are aligned as one lane is, and compilers turn their loops into instructions.
#ifndef SDFG_VEC_H  // a program may see the copies of several folders
#define SDFG_VEC_H

#include <cstdint>
#include <type_traits>

#include "anywhere.h"

namespace sdfg {

template <class T, int count>
struct vec {
    T lanes[count];

    SDFG_ANYWHERE T& operator[](int64_t lane) { return lanes[lane]; }
    SDFG_ANYWHERE const T& operator[](int64_t lane) const { return lanes[lane]; }

    // A number goes into every lane.
    SDFG_ANYWHERE static vec of(T number) {
        vec result;
        for (T& lane : result.lanes) lane = number;
        return result;
    }

    template <class Other>
    SDFG_ANYWHERE static vec of(const vec<Other, count>& other) {
        vec result;
        for (int lane = 0; lane < count; ++lane) result[lane] = T(other[lane]);
        return result;
    }

    SDFG_ANYWHERE friend vec operator-(vec operand) {
        for (T& lane : operand.lanes) lane = T(-lane);
        return operand;
    }

#define SDFG_LANE_BY_LANE(op)                                                                            \
    SDFG_ANYWHERE vec& operator op##=(const vec& other) {                                                \
        for (int lane = 0; lane < count; ++lane) lanes[lane] = T(lanes[lane] op other[lane]);            \
        return *this;                                                                                    \
    }                                                                                                    \
    SDFG_ANYWHERE vec& operator op##=(T other) { return *this op##= of(other); }                         \
    SDFG_ANYWHERE friend vec operator op(vec left, const vec& right) { return left op##= right; }        \
    SDFG_ANYWHERE friend vec operator op(vec left, T right) { return left op##= right; }                 \
    SDFG_ANYWHERE friend vec operator op(T left, const vec& right) { return of(left) op##= right; }

    SDFG_LANE_BY_LANE(+)
    SDFG_LANE_BY_LANE(-)
    SDFG_LANE_BY_LANE(*)
    SDFG_LANE_BY_LANE(/)
    SDFG_LANE_BY_LANE(%)
    SDFG_LANE_BY_LANE(&)
    SDFG_LANE_BY_LANE(|)
    SDFG_LANE_BY_LANE(^)
#undef SDFG_LANE_BY_LANE
};

}  // namespace sdfg

#endif
