// Vectors of a fixed number of lanes. They are aligned as one lane is, and compilers turn their loops into instructions.
#pragma once

#include <cstdint>
#include <type_traits>

namespace sdfg {

template <class T, int count>
struct vec {
    T lanes[count];

    T& operator[](int64_t lane) { return lanes[lane]; }
    const T& operator[](int64_t lane) const { return lanes[lane]; }

    // A number goes into every lane.
    static vec of(T number) {
        vec result;
        for (T& lane : result.lanes) lane = number;
        return result;
    }

    template <class Other>
    static vec of(const vec<Other, count>& other) {
        vec result;
        for (int lane = 0; lane < count; ++lane) result[lane] = T(other[lane]);
        return result;
    }

    friend vec operator-(vec operand) {
        for (T& lane : operand.lanes) lane = T(-lane);
        return operand;
    }

#define SDFG_LANE_BY_LANE(op)                                                                \
    vec& operator op##=(const vec& other) {                                                  \
        for (int lane = 0; lane < count; ++lane) lanes[lane] = T(lanes[lane] op other[lane]); \
        return *this;                                                                        \
    }                                                                                        \
    vec& operator op##=(T other) { return *this op##= of(other); }                           \
    friend vec operator op(vec left, const vec& right) { return left op##= right; }          \
    friend vec operator op(vec left, T right) { return left op##= right; }                   \
    friend vec operator op(T left, const vec& right) { return of(left) op##= right; }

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
