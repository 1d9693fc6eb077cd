// One element of one step's noise. It depends on the seed, the step and the index alone, so no order of launches or
// work-items can change it, and both precisions draw the same values up to rounding.

// In the order of ir::Law.
enum {
    LAW_UNIFORM,
    LAW_INTEGER,
    LAW_GAUSSIAN,
    LAW_EXPONENTIAL,
    LAW_CHOICE,
    LAW_INTERPOLATED,
    LAW_SPHERE,
    LAW_SQRT_BETA
};

// Philox4x32-10: Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
DEVICE_FN uint4 philox4x32(uint4 counter, uint2 key) {
    uint a = counter.x, b = counter.y, c = counter.z, d = counter.w;
#pragma unroll
    for (uint i = 0; i < 10; ++i) {
        const ulong first = (ulong)0xD2511F53u * a;
        const ulong second = (ulong)0xCD9E8D57u * c;
        a = (uint)(second >> 32) ^ b ^ (key.x + i * 0x9E3779B9u);
        b = (uint)second;
        c = (uint)(first >> 32) ^ d ^ (key.y + i * 0xBB67AE85u);
        d = (uint)first;
    }
    return (uint4)(a, b, c, d);
}

// Each draw number of an element gives four more words.
DEVICE_FN uint4 noise_words(uint seed, ulong step, uint index, uint draw) {
    return philox4x32((uint4)((uint)step, (uint)(step >> 32), index, draw), (uint2)(seed, 0));
}

// Uniform on [0, 1), with every bit of the precision.
DEVICE_FN scalar noise_below_one(uint4 words) {
#if FLOAT64
    return (scalar)(((ulong)words.x << 21) | (words.y >> 11)) * SCALAR(0x1p-53);
#else
    return (scalar)(words.x >> 8) * SCALAR(0x1p-24);
#endif
}

// Uniform on (0, 1], for logarithms.
DEVICE_FN scalar noise_above_zero(uint word) { return ((scalar)word + SCALAR(0.5)) * SCALAR(0x1p-32); }

DEVICE_FN scalar noise_sign(uint word) { return (word & 1) ? SCALAR(-1.0) : SCALAR(1.0); }

// Box and Muller's method, on the first two words.
DEVICE_FN scalar noise_normal(uint4 words) {
    return sqrt(-2 * log(noise_above_zero(words.x))) * cospi(2 * noise_above_zero(words.y));
}

// An attempt fails less than once in 20 times.
#define NOISE_GAMMA_ATTEMPTS 32

// Marsaglia and Tsang's method, on the draw numbers from `first_draw`.
DEVICE_FN scalar noise_gamma(scalar shape, uint seed, ulong step, uint index, uint first_draw) {
    const scalar d = (shape < 1 ? shape + 1 : shape) - SCALAR(1.0) / 3;
    for (uint attempt = 0; attempt < NOISE_GAMMA_ATTEMPTS; ++attempt) {
        const uint4 words = noise_words(seed, step, index, first_draw + attempt);
        const scalar z = noise_normal(words);
        const scalar e = z * rsqrt(9 * d);
        if (e <= -1) continue;
        const scalar growth = e * (3 + e * (3 + e));  // (1 + e)^3 - 1, which stays accurate for large shapes
        if (log(noise_above_zero(words.z)) < z * z / 2 + d * (3 * log1p(e) - growth)) {
            const scalar value = d * (1 + e) * (1 + e) * (1 + e);
            return shape < 1 ? value * pow(noise_above_zero(words.w), 1 / shape) : value;
        }
    }
    return shape;
}

// A Beta(a, b) variate, or 1 less it. Leaves draw number 0 to the caller.
DEVICE_FN scalar noise_beta(scalar a, scalar b, bool complement, uint seed, ulong step, uint index) {
    const scalar x = noise_gamma(a, seed, step, index, 1);
    const scalar y = noise_gamma(b, seed, step, index, 1 + NOISE_GAMMA_ATTEMPTS);
    return (complement ? y : x) / (x + y);
}

// A random unit vector's squared length divides between two parts of its elements by a Beta variate. Halving down to
// one element takes log(size) draws, where normalising a vector of normals would take `size` for every element.
DEVICE_FN scalar noise_sphere(scalar smallest, uint size, uint seed, ulong step, uint index) {
    scalar square = 1;
    for (uint first = 0, last = size; last - first > 1;) {
        const uint middle = first + (last - first) / 2;
        const bool upper = index >= middle;
        square *= noise_beta((scalar)(middle - first) / 2, (scalar)(last - middle) / 2, upper, seed, step, middle);
        first = upper ? middle : first;
        last = upper ? last : middle;
    }
    const scalar hollow = pow(smallest, (scalar)size);
    const scalar volume = hollow + (1 - hollow) * noise_above_zero(noise_words(seed, step, 0, 0).y);
    return noise_sign(noise_words(seed, step, index, 0).x) * sqrt(square) * pow(volume, 1 / (scalar)size);
}

// The first of the rising values that reaches `u`, or else the last.
DEVICE_FN uint noise_search(global const scalar* cumulative, uint entries, scalar u) {
    uint first = 0, last = entries - 1;
    while (first < last) {
        const uint middle = first + (last - first) / 2;
        if (cumulative[middle] < u) {
            first = middle + 1;
        } else {
            last = middle;
        }
    }
    return first;
}

DEVICE_FN scalar noise_interpolated(global const scalar* cumulative, uint entries, scalar u) {
    global const scalar* points = cumulative + entries;
    const uint i = noise_search(cumulative, entries, u);
    if (i == 0 || u >= cumulative[i]) return points[i];
    return points[i - 1] +
           (points[i] - points[i - 1]) * ((u - cumulative[i - 1]) / (cumulative[i] - cumulative[i - 1]));
}

DEVICE_FN scalar noise_uniform(scalar low, scalar high, uint4 words) {
    const scalar value = low + (high - low) * noise_below_one(words);
    return value >= high && high > low ? nextafter(high, low) : value;
}

DEVICE_FN scalar noise_exponential(scalar scale, scalar shift, scalar largest, uint4 words) {
    const scalar value = shift - scale * log(noise_above_zero(words.x));
    if (value < largest) return value;
    // In float32 the largest value below the bound has been rounded, most likely onto the bound itself.
    return FLOAT64 ? largest : nextafter(largest, -(scalar)INFINITY);
}

// `values` and `entries` are as in ir::Noise, and the result is not yet scaled.
DEVICE_FN scalar noise_element(uint law, global const scalar* values, uint value_count, uint entries, uint size,
                               uint seed, ulong step, uint index) {
    if (law == LAW_SPHERE) return noise_sphere(values[0], size, seed, step, index);
    const bool whole_rows = law == LAW_CHOICE && value_count != 2 * entries;
    const uint4 words = noise_words(seed, step, whole_rows ? 0 : index, 0);
    switch (law) {
        case LAW_UNIFORM: return noise_uniform(values[0], values[1], words);
        case LAW_INTEGER:
            return fmin(values[0] + floor((values[1] - values[0]) * noise_below_one(words)), values[1] - 1);
        case LAW_GAUSSIAN: return values[0] + values[1] * noise_normal(words);
        case LAW_EXPONENTIAL: return noise_exponential(values[0], values[1], values[2], words);
        case LAW_CHOICE: {
            const uint option = noise_search(values, entries, noise_above_zero(words.x));
            return values[entries + (whole_rows ? option * size + index : option)];
        }
        case LAW_INTERPOLATED: return noise_interpolated(values, entries, noise_below_one(words));
        default: {
            const scalar root = sqrt(noise_beta(values[0], values[1], false, seed, step, index));
            return values[2] != 0 ? noise_sign(words.x) * root : root;
        }
    }
}
