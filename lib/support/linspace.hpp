#pragma once
#include <vector>

namespace nefsim {

/// `count` >= 2 equally spaced values from `first` to `last`, rounded as NumPy rounds them.
inline std::vector<double> linspace(double first, double last, std::size_t count) {
    const double step = (last - first) / static_cast<double>(count - 1);
    std::vector<double> values(count, last);
    for (std::size_t i = 0; i + 1 < count; ++i) values[i] = first + static_cast<double>(i) * step;
    return values;
}

}  // namespace nefsim
