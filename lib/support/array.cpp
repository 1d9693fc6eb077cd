#include "support/array.hpp"

#include <fmt/format.h>

namespace nefsim {

std::size_t element_count(const Shape& shape) {
    std::size_t count = 1;
    for (const std::size_t length : shape) count *= length;
    return count;
}

std::string describe(const Shape& shape) {
    if (shape.empty()) return "a number";
    if (shape.size() == 1) return fmt::format("{} value{}", shape[0], shape[0] == 1 ? "" : "s");
    return fmt::format("{}", fmt::join(shape, " x "));
}

Array Array::scalar(double value) { return {{}, {value}}; }

Array Array::vector(std::vector<double> values) { return {{values.size()}, std::move(values)}; }

Array Array::filled(Shape shape, double value) {
    const std::size_t count = element_count(shape);
    return {std::move(shape), std::vector<double>(count, value)};
}

ArrayPtr share(Array array) { return std::make_shared<const Array>(std::move(array)); }

}  // namespace nefsim
