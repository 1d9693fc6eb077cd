#include "numerics/interpolate.hpp"

namespace nefsim::numerics {

UnitInterpolant::UnitInterpolant(std::vector<double> x, std::vector<double> y) : x_(std::move(x)), y_(std::move(y)) {
    unsigned next = 0;
    for (std::size_t bin = 0; bin <= bins; ++bin) {
        while (next < x_.size() && x_[next] * bins <= static_cast<double>(bin)) ++next;
        first_above_.push_back(next);
    }
}

}  // namespace nefsim::numerics
