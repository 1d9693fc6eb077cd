// The distributions of noise. The simple ones are drawn in packs, and the others one value at a time.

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

DEVICE_FN scalar noise_sign(uint bits) { return (bits & 1) ? SCALAR(-1.0) : SCALAR(1.0); }

DEVICE_FN scalar single_above_zero(word bits) { return first_of(noise_above_zero(bits)); }

// An attempt fails less than once in 20 times.
#define NOISE_GAMMA_ATTEMPTS 32

// Marsaglia and Tsang's method, on the draw numbers from `first_draw`.
DEVICE_FN scalar noise_gamma(scalar shape, uint seed, ulong step, uint index, uint first_draw) {
    const scalar d = (shape < 1 ? shape + 1 : shape) - SCALAR(1.0) / 3;
    for (uint attempt = 0; attempt < NOISE_GAMMA_ATTEMPTS; ++attempt) {
        const Words words = noise_words(seed, step, index, first_draw + attempt);
        const scalar z = first_of(noise_normal(words));
        const scalar e = z * rsqrt(9 * d);
        if (e <= -1) continue;
        const scalar growth = e * (3 + e * (3 + e));  // (1 + e)^3 - 1, which stays accurate for large shapes
        if (log(single_above_zero(words.z)) < z * z / 2 + d * (3 * log1p(e) - growth)) {
            const scalar value = d * (1 + e) * (1 + e) * (1 + e);
            return shape < 1 ? value * pow(single_above_zero(words.w), 1 / shape) : value;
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
    const scalar volume = hollow + (1 - hollow) * single_above_zero(noise_words(seed, step, 0, 0).y);
    return noise_sign(first_of(noise_words(seed, step, index, 0).x)) * sqrt(square) * pow(volume, 1 / (scalar)size);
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

DEVICE_FN real noise_uniform(scalar low, scalar high, Words words) {
    return smaller(low + (high - low) * noise_below_one(words), high > low ? nextafter(high, low) : INFINITY);
}

DEVICE_FN real noise_exponential(scalar scale, scalar shift, scalar largest, Words words) {
    // In float32 the largest value below the bound has been rounded, most likely onto the bound itself.
    return smaller(shift - scale * log_of_uniform(noise_above_zero(words.x)),
                   FLOAT64 ? largest : nextafter(largest, -(scalar)INFINITY));
}

// For the laws up to LAW_EXPONENTIAL. `values` are as in ir::Noise, and the result is not yet scaled.
DEVICE_FN real noise_pack(uint law, const scalar* values, Words words) {
    switch (law) {
        case LAW_UNIFORM: return noise_uniform(values[0], values[1], words);
        case LAW_INTEGER:
            return smaller(values[0] + floor((values[1] - values[0]) * noise_below_one(words)), values[1] - 1);
        case LAW_GAUSSIAN: return values[0] + values[1] * noise_normal(words);
        default: return noise_exponential(values[0], values[1], values[2], words);
    }
}

// For the other laws.
DEVICE_FN scalar noise_element(uint law, global const scalar* values, uint value_count, uint entries, uint size,
                               uint seed, ulong step, uint index) {
    if (law == LAW_SPHERE) return noise_sphere(values[0], size, seed, step, index);
    const bool whole_rows = law == LAW_CHOICE && value_count != 2 * entries;
    const Words words = noise_words(seed, step, whole_rows ? 0 : index, 0);
    if (law == LAW_INTERPOLATED) return noise_interpolated(values, entries, first_of(noise_below_one(words)));
    if (law == LAW_CHOICE) {
        const uint option = noise_search(values, entries, single_above_zero(words.x));
        return values[entries + (whole_rows ? option * size + index : option)];
    }
    const scalar magnitude = sqrt(noise_beta(values[0], values[1], false, seed, step, index));
    return values[2] != 0 ? noise_sign(first_of(words.x)) * magnitude : magnitude;
}
