// The number types, and the maths that neuron models and learning rules are written in.
// The generator defines FLOAT64, HAS_FLOAT64, HAS_PTX, VECTOR, LANES, EXPM1_TERMS and LOG1P_TERMS.
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define DEVICE_FN static inline __attribute__((always_inline))
#define MODEL_FN DEVICE_FN
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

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

// Taylor series, with as many terms as the model's largest argument needs; 0 terms means the built-in.
MODEL_FN real expm1_small(real x) {
#if EXPM1_TERMS == 0
    return expm1(x);
#else
    scalar factorial = 1;
    UNROLLED for (int n = 2; n <= EXPM1_TERMS; ++n) factorial *= n;
    real sum = 1 / factorial;
    UNROLLED for (int n = EXPM1_TERMS; n > 1; --n) {
        factorial /= n;
        sum = fma(sum, x, (real)(1 / factorial));
    }
    return sum * x;
#endif
}

// For a user's equations, where the argument is mostly a step over a time constant but has no known bound.
MODEL_FN real expm1_often_small(real x) {
    if (EXPM1_TERMS == 0) return expm1(x);
    const mask is_large = !(fabs(x) <= REAL(0.0525));
    return any_of(is_large) ? where(is_large, expm1(x), expm1_small(x)) : expm1_small(x);
}

MODEL_FN real log1p_small(real x) {
#if LOG1P_TERMS == 0
    return log1p(x);
#else
    real sum = SCALAR(LOG1P_TERMS % 2 ? 1 : -1) / LOG1P_TERMS;
    UNROLLED for (int n = LOG1P_TERMS - 1; n > 0; --n) sum = fma(sum, x, (real)(SCALAR(n % 2 ? 1 : -1) / n));
    return sum * x;
#endif
}
