#pragma once
#include <array>
#include <cstdint>
#include <span>

namespace nefsim::numerics {

/// The numbers of NumPy's legacy RandomState(seed), so that a seed gives the same network as in Nengo.
/// A copy continues from the same place. A stream that draws nothing costs nothing.
class RandomStream {
public:
    explicit RandomStream(std::uint32_t seed) : seed_(seed) {}

    std::uint32_t word() {
        if (next_ == word_count) refill();
        return words_[next_++];
    }
    /// On [0, 1).
    double uniform() {
        const std::uint32_t first = word();
        return to_uniform(first, word());
    }
    /// From 0 to `largest`, inclusive.
    std::uint64_t integer(std::uint64_t largest);
    double normal();
    double exponential();
    double gamma(double shape);
    double beta(double a, double b);

    /// The same as a call for each element, but faster.
    void fill_uniform(std::span<double> out);
    void fill_normal(std::span<double> out);

    void shuffle_rows(std::span<double> values, std::size_t columns);

    static double to_uniform(std::uint32_t first, std::uint32_t second) {
        return (static_cast<std::int32_t>(first >> 5) * 0x1p26 + static_cast<std::int32_t>(second >> 6)) * 0x1p-53;
    }

private:
    static constexpr std::size_t word_count = 624;

    void refill();

    std::uint32_t seed_;
    bool seeded_ = false;
    std::size_t next_ = word_count;
    bool has_spare_normal_ = false;
    double spare_normal_ = 0;
    std::array<std::uint32_t, word_count> state_;
    std::array<std::uint32_t, word_count> words_;
};

}  // namespace nefsim::numerics
