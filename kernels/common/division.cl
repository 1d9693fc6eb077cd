// A model's own divisions and roots are correctly rounded, as NumPy's are, so that floor(n / n) is 1. OpenCL allows
// float32 an error of 3 ulp, and GPUs make use of that. The built-in models keep the quicker `/` and sqrt.

#if FLOAT64 || LANES == 1
#define quotient(a, b) ((a) / (b))
#define root(a) sqrt(a)

#elif HAS_PTX
DEVICE_FN float quotient(float a, float b) {
    float q;
    __asm__("div.rn.ftz.f32 %0, %1, %2;" : "=f"(q) : "f"(a), "f"(b));
    return q;
}

DEVICE_FN float root(float a) {
    float s;
    __asm__("sqrt.rn.ftz.f32 %0, %1;" : "=f"(s) : "f"(a));
    return s;
}

#else
// A step of Newton's leaves less than an ulp. Then fma gives the remainders exactly, and they choose the neighbour.
DEVICE_FN float quotient(float a, float b) {
    const float rough = a / b;
    const float q = rough + fma(-rough, b, a) / b;
    const float rest = fma(-q, b, a);
    const float other = as_float(as_int(q) + ((rest < 0) == (a < 0) ? 1 : -1));
    return !isnormal(q) ? rough : fabs(fma(-other, b, a)) < fabs(rest) ? other : q;
}

DEVICE_FN float root(float a) {
    const float rough = sqrt(a);
    const float s = rough + fma(-rough, rough, a) / (2 * rough);
    const float below = as_float(as_int(s) - 1), above = as_float(as_int(s) + 1);
    return !isnormal(s) || a < 0x1p-70f ? rough : fma(-s, below, a) <= 0 ? below : fma(-s, above, a) > 0 ? above : s;
}
#endif
