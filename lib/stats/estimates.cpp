#include "stats/estimates.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <unordered_map>

namespace nefsim::stats {

double Moments::margin() const {
    if (count_ < 2) return NAN;
    thread_local std::unordered_map<std::size_t, double> factors;  // each takes microseconds
    const auto [factor, is_new] = factors.try_emplace(count_);
    if (is_new) factor->second = boost::math::quantile(boost::math::students_t(static_cast<double>(count_ - 1)), 0.975);
    return factor->second * standard_error();
}

double quantile(std::span<const double> sorted, double share) {
    if (sorted.empty()) return NAN;
    const double place = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

}  // namespace nefsim::stats
