// Random numbers for a pack of elements. They depend on the seed, the step and the index alone, so no order of
// launches or work-items can change them, and both precisions draw the same values up to rounding.

#if VECTOR == 1
#define VECTOR_OF(type) type
#define first_of(pack) (pack)
#else
#define VECTOR_OF(type) JOIN(type, VECTOR)
#define first_of(pack) (pack).s0
#endif
#define converted(type, pack) JOIN(convert_, VECTOR_OF(type))(pack)

typedef VECTOR_OF(uint) word;
typedef struct {
    word x, y, z, w;
} Words;

// Each draw number of an element gives four more words, by Philox4x32-10: Salmon et al., "Parallel random numbers: as
// easy as 1, 2, 3" (2011). The words lie in the low halves of long ones, which is where a CPU multiplies them.
DEVICE_FN Words noise_words(uint seed, ulong step, word index, uint draw) {
    typedef VECTOR_OF(ulong) wide;
    wide a = step, b = step >> 32, c = converted(ulong, index), d = draw;
    UNROLLED for (uint i = 0; i < 10; ++i) {
        const wide first = (a & 0xFFFFFFFFul) * 0xD2511F53ul, second = (c & 0xFFFFFFFFul) * 0xCD9E8D57ul;
        a = (second >> 32) ^ b ^ (ulong)(seed + i * 0x9E3779B9u);
        b = second;
        c = (first >> 32) ^ d ^ (ulong)(i * 0xBB67AE85u);
        d = first;
    }
    return (Words){converted(uint, a), converted(uint, b), converted(uint, c), converted(uint, d)};
}

// Uniform on [0, 1), with every bit of the precision.
DEVICE_FN real noise_below_one(Words words) {
#if FLOAT64
    return converted(double, words.x) * 0x1p-32 + converted(double, words.y >> 11) * 0x1p-53;
#else
    return converted(float, converted(int, words.x >> 8)) * 0x1p-24f;
#endif
}

// Uniform on (0, 1], for logarithms.
DEVICE_FN real noise_above_zero(word bits) { return (converted(SCALAR_TYPE, bits) + SCALAR(0.5)) * SCALAR(0x1p-32); }

#if VECTOR == 1 || FLOAT64
#define log_of_uniform(u) log(u)
#define cos_of_turns(u) cospi(2 * (u))
#else
// A CPU's own functions spend most of their time on arguments that cannot occur here. These series are as accurate.

// u is 2^exponent times a number near 1, whose logarithm is 2 atanh(s).
DEVICE_FN real log_of_uniform(real u) {
    const mask bits = JOIN(as_int, VECTOR)(u), exponent = (bits - as_int(M_SQRT1_2_F)) >> 23;
    const real near_one = JOIN(as_float, VECTOR)(bits - (exponent << 23));
    const real s = (near_one - 1) / (near_one + 1);
    real sum = 2.0f / 9;
    UNROLLED for (int n = 7; n > 0; n -= 2) sum = fma(sum, s * s, (real)(2.0f / n));
    return fma(converted(float, exponent), (real)M_LN2_F, s * sum);
}

DEVICE_FN real cos_of_turns(real u) {
    const real x = (fabs(u - 0.5f) - 0.25f) * (2 * M_PI_F);
    float factorial = 39916800;
    real sum = -1 / factorial;
    UNROLLED for (int n = 11; n > 1; n -= 2) {
        factorial /= n * (n - 1);
        sum = fma(sum, x * x, (real)((n % 4 == 3 ? 1 : -1) / factorial));
    }
    return sum * x;
}
#endif

// Box and Muller's method, on the first two words.
DEVICE_FN real noise_normal(Words words) {
    return sqrt(-2 * log_of_uniform(noise_above_zero(words.x))) * cos_of_turns(noise_above_zero(words.y));
}
