// The number types, and the maths that neuron models and learning rules are written in.
// The generator defines FLOAT64, HAS_FLOAT64, HAS_PTX, VECTOR, LANES, SERIES and GENERAL.
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define DEVICE_FN static inline __attribute__((always_inline))
#define MODEL_FN DEVICE_FN
#define ROLLED _Pragma("unroll 1")

// In the general kernel a form's switches may be data. Arrays and `#if` then go by the largest value, MOST(SWITCH).
#if GENERAL
#define SHARED_FN static __attribute__((noinline))
#define UNROLLED
#define MOST(name) MOST_##name
#else
#define SHARED_FN DEVICE_FN
#define UNROLLED _Pragma("unroll")
#define MOST(name) name
#endif

#if HAS_FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double exact;
#else
typedef float exact;
#endif

#if FLOAT64
#define SCALAR_TYPE double
#define WHOLE_TYPE long
#else
#define SCALAR_TYPE float
#define WHOLE_TYPE int
#endif
typedef SCALAR_TYPE scalar;
typedef WHOLE_TYPE whole;

#if VECTOR == 1
typedef scalar real;
typedef int mask;
#define larger(a, b) fmax((real)(a), (real)(b))
#define smaller(a, b) fmin((real)(a), (real)(b))
#define any_of(m) (m)
#else
typedef JOIN(SCALAR_TYPE, VECTOR) real;
typedef JOIN(WHOLE_TYPE, VECTOR) mask;
// A select is one instruction on a CPU; fmax, with its rules for NaN, is three.
#define larger(a, b) where((real)(a) > (real)(b), a, b)
#define smaller(a, b) where((real)(a) < (real)(b), a, b)
#define any_of(m) any(m)
#endif

#define SCALAR(x) ((scalar)(x))
#define REAL(x) ((real)SCALAR(x))
#define where(m, a, b) ((m) ? (real)(a) : (real)(b))
#define clip(x, low, high) smaller(larger(x, low), high)

MODEL_FN real expm1_series(real x, const int terms) {
    scalar factorial = 1;
    _Pragma("unroll") for (int n = 2; n <= terms; ++n) factorial *= n;
    real sum = 1 / factorial;
    _Pragma("unroll") for (int n = terms; n > 1; --n) {
        factorial /= n;
        sum = fma(sum, x, (real)(1 / factorial));
    }
    return sum * x;
}

MODEL_FN real log1p_series(real x, const int terms) {
    real sum = SCALAR(terms % 2 ? 1 : -1) / terms;
    _Pragma("unroll") for (int n = terms - 1; n > 0; --n) sum = fma(sum, x, (real)(SCALAR(n % 2 ? 1 : -1) / n));
    return sum * x;
}

// SERIES says which Taylor series are exact for the model's largest argument: short ones, long ones, or with 0 none.
#define expm1_small(x) (SERIES == 1 ? expm1_series(x, 4) : SERIES == 2 ? expm1_series(x, 6) : expm1(x))
#define log1p_small(x) (SERIES == 1 ? log1p_series(x, 5) : SERIES == 2 ? log1p_series(x, 10) : log1p(x))

// For a user's equations, where the argument is mostly a step over a time constant but has no known bound.
#define expm1_often_small(x) (SERIES == 0 ? expm1(x) : expm1_unless_small(x, expm1_small(x)))
MODEL_FN real expm1_unless_small(real x, real if_small) {
    const mask is_large = !(fabs(x) <= REAL(0.0525));
    return any_of(is_large) ? where(is_large, expm1(x), if_small) : if_small;
}
