#pragma once
#include <vector>

namespace nefsim::numerics {

/// Straight lines through points whose x rise within [0, 1], and constant beyond the ends.
class UnitInterpolant {
public:
    UnitInterpolant(std::vector<double> x, std::vector<double> y) : x_(std::move(x)), y_(std::move(y)) {
        unsigned next = 0;
        for (std::size_t bin = 0; bin <= bins; ++bin) {
            while (next < x_.size() && x_[next] * bins <= static_cast<double>(bin)) ++next;
            first_above_.push_back(next);
        }
    }

    /// `at` must lie in [0, 1].
    double operator()(double at) const {
        std::size_t next = first_above_[static_cast<std::size_t>(at * bins)];
        while (next < x_.size() && x_[next] <= at) ++next;
        if (next == 0) return y_.front();
        if (next == x_.size()) return y_.back();
        return y_[next - 1] + (y_[next] - y_[next - 1]) / (x_[next] - x_[next - 1]) * (at - x_[next - 1]);
    }

private:
    static constexpr std::size_t bins = 512;

    std::vector<double> x_;
    std::vector<double> y_;
    std::vector<unsigned> first_above_;  // for the left end of each bin: where a search can start
};

}  // namespace nefsim::numerics
