#include "numerics/random_stream.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/vector_math.hpp"

// A square root that may set errno does not vectorise. None in this file has a negative argument.
extern "C" [[gnu::const]] double sqrt(double) noexcept;

namespace nefsim::numerics {
namespace {

// MT19937 is written out because std::mt19937 gives one word at a time, several times slower than a block.
constexpr std::size_t state_size = 624;
constexpr std::size_t twist_distance = 397;
constexpr std::size_t words_per_pair = 4;
constexpr std::size_t most_pairs = state_size / words_per_pair;

inline std::uint32_t twist(std::uint32_t word, std::uint32_t next, std::uint32_t distant) {
    const std::uint32_t joined = (word & 0x80000000U) | (next & 0x7fffffffU);
    return distant ^ (joined >> 1) ^ (-(joined & 1) & 0x9908b0dfU);
}

inline std::uint32_t temper(std::uint32_t word) {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680U;
    word ^= (word << 15) & 0xefc60000U;
    return word ^ (word >> 18);
}

NEFSIM_VECTORIZED void next_block(std::uint32_t* state, std::uint32_t* words) {
    constexpr std::size_t wrap = state_size - twist_distance;
#pragma omp simd
    for (std::size_t i = 0; i < wrap; ++i) state[i] = twist(state[i], state[i + 1], state[i + twist_distance]);
#pragma omp simd safelen(16)
    for (std::size_t i = wrap; i < state_size - 1; ++i) state[i] = twist(state[i], state[i + 1], state[i - wrap]);
    state[state_size - 1] = twist(state[state_size - 1], state[0], state[twist_distance - 1]);
#pragma omp simd
    for (std::size_t i = 0; i < state_size; ++i) words[i] = temper(state[i]);
}

NEFSIM_VECTORIZED void to_uniforms(const std::uint32_t* words, std::size_t count, double* out) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = RandomStream::to_uniform(words[2 * i], words[2 * i + 1]);
}

inline bool is_in_disc(double squared_radius) { return (squared_radius < 1) & (squared_radius > 0); }

/// Turns both coordinates of a point in the unit disc into normal variates: Marsaglia's polar method.
inline double polar_factor(double squared_radius) {
    return std::sqrt(-2 * vector_math::log(squared_radius) / squared_radius);
}

/// Writes two normals for each of the `pairs` points that falls in the disc, and returns how many that made.
NEFSIM_VECTORIZED std::size_t to_normals(const std::uint32_t* words, std::size_t pairs, double* out) {
    std::array<double, most_pairs> p, q;
    std::array<std::uint64_t, most_pairs> inside;
#pragma omp simd
    for (std::size_t i = 0; i < pairs; ++i) {
        p[i] = 2 * RandomStream::to_uniform(words[4 * i], words[4 * i + 1]) - 1;
        q[i] = 2 * RandomStream::to_uniform(words[4 * i + 2], words[4 * i + 3]) - 1;
        inside[i] = is_in_disc(p[i] * p[i] + q[i] * q[i]) ? 1 : 0;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < pairs; ++i) {
        p[kept] = p[i];
        q[kept] = q[i];
        kept += inside[i];
    }
#pragma omp simd
    for (std::size_t i = 0; i < kept; ++i) {
        const double factor = polar_factor(p[i] * p[i] + q[i] * q[i]);
        out[2 * i] = factor * q[i];
        out[2 * i + 1] = factor * p[i];
    }
    return 2 * kept;
}

/// Ahrens and Dieter's method, for a shape below 1.
double small_gamma(double shape, RandomStream& stream) {
    while (true) {
        const double u = stream.uniform();
        const double e = stream.exponential();
        const bool in_tail = u > 1 - shape;
        const double y = in_tail ? -std::log((1 - u) / shape) : 0;
        const double x = std::pow(in_tail ? 1 - shape + shape * y : u, 1 / shape);
        if (x <= e + y) return x;
    }
}

/// Marsaglia and Tsang's method, for a shape above 1.
double large_gamma(double shape, RandomStream& stream) {
    const double b = shape - 1. / 3;
    const double spread = 1 / std::sqrt(9 * b);
    while (true) {
        const double z = stream.normal();
        const double root = 1 + spread * z;
        if (root <= 0) continue;
        const double v = root * root * root;
        if (std::log(stream.uniform()) < z * z / 2 + b * (1 - v + std::log(v))) return b * v;
    }
}

}  // namespace

void RandomStream::refill() {
    static_assert(word_count == state_size);
    if (!seeded_) {
        state_[0] = seed_;
        for (std::uint32_t i = 1; i < word_count; ++i)
            state_[i] = 1812433253U * (state_[i - 1] ^ (state_[i - 1] >> 30)) + i;
        seeded_ = true;
    }
    next_block(state_.data(), words_.data());
    next_ = 0;
}

std::uint64_t RandomStream::integer(std::uint64_t largest) {
    if (largest == 0) return 0;
    const std::uint64_t bits = UINT64_MAX >> std::countl_zero(largest);
    while (true) {
        std::uint64_t drawn = word();
        if (largest > UINT32_MAX) drawn = drawn << 32 | word();
        if ((drawn & bits) <= largest) return drawn & bits;
    }
}

double RandomStream::normal() {
    if (has_spare_normal_) {
        has_spare_normal_ = false;
        return spare_normal_;
    }
    while (true) {
        const double p = 2 * uniform() - 1;
        const double q = 2 * uniform() - 1;
        if (!is_in_disc(p * p + q * q)) continue;
        const double factor = polar_factor(p * p + q * q);
        spare_normal_ = factor * p;
        has_spare_normal_ = true;
        return factor * q;
    }
}

double RandomStream::exponential() { return -std::log(1 - uniform()); }

double RandomStream::gamma(double shape) {
    if (shape == 1) return exponential();
    return shape < 1 ? small_gamma(shape, *this) : large_gamma(shape, *this);
}

double RandomStream::beta(double a, double b) {
    if (a > 1 || b > 1) {
        const double x = gamma(a);
        return x / (x + gamma(b));
    }
    while (true) {
        const double x = std::pow(uniform(), 1 / a);
        const double y = std::pow(uniform(), 1 / b);
        if (x + y <= 1 && x + y > 0) return x / (x + y);
    }
}

void RandomStream::fill_uniform(std::span<double> out) {
    for (std::size_t done = 0; done < out.size();) {
        const std::size_t count = std::min(out.size() - done, (word_count - next_) / 2);
        if (count == 0) {
            out[done++] = uniform();
            continue;
        }
        to_uniforms(&words_[next_], count, &out[done]);
        next_ += 2 * count;
        done += count;
    }
}

void RandomStream::fill_normal(std::span<double> out) {
    for (std::size_t done = 0; done < out.size();) {
        // Never more points than are sure to be needed, so the stream ends where single draws would leave it.
        const std::size_t pairs = std::min((out.size() - done) / 2, (word_count - next_) / words_per_pair);
        if (pairs == 0 || has_spare_normal_) {
            out[done++] = normal();
            continue;
        }
        done += to_normals(&words_[next_], pairs, &out[done]);
        next_ += words_per_pair * pairs;
    }
}

void RandomStream::shuffle_rows(std::span<double> values, std::size_t columns) {
    for (std::size_t row = values.size() / columns; row-- > 1;) {
        double* other = &values[integer(row) * columns];
        for (std::size_t i = 0; i < columns; ++i) std::swap(values[row * columns + i], other[i]);
    }
}

}  // namespace nefsim::numerics
