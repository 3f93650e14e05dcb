//! Functions that the C++ around a tasklet declares.

/// Functions that the runtime, the translation of Python or the C library supply, besides those of [`sdfg_ir::Callee`].
const OTHER_FUNCTIONS: &str = "range print printf assert sizeof decltype iround sgn ftn_mod ftn_modulo \
    mod ROUND reciprocal heaviside deg2rad rad2deg \
    logaddexp logaddexp2 ldexp frexp modf np_modf np_frexp np_float_pow py_divmod cpp_divmod floor_mod \
    ipow ifloor iceil fma fdim remainder exp10 nearbyint lround llround logical_left_shift logical_right_shift \
    sigmoid rsqrt frac lerp neg negative radians degrees erfinv digamma trigamma polygamma \
    abort exit rand srand sleep usleep omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_get_wtime";

/// The C library has these for `float` and `long double` too.
const C_MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs \
    fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 log1p log2 nearbyint nextafter pow remainder rint round \
    sin sinh sqrt tan tanh tgamma trunc";

pub(super) fn is_function(name: &str) -> bool {
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    is_in(OTHER_FUNCTIONS, name) || name.strip_suffix(['f', 'l']).is_some_and(|stem| is_in(C_MATH, stem))
}
