#pragma once
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace nefsim {

using Shape = std::vector<std::size_t>;  // empty for a scalar

std::size_t element_count(const Shape& shape);

/// "a number", "3 values" or "2 x 3", for messages.
std::string describe(const Shape& shape);

/// Numbers in row-major order.
struct Array {
    Shape shape;
    std::vector<double> values;

    static Array scalar(double value);
    static Array vector(std::vector<double> values);
    static Array filled(Shape shape, double value = 0);

    std::size_t size() const { return values.size(); }
    std::size_t rank() const { return shape.size(); }
    std::size_t rows() const { return shape[0]; }
    std::size_t columns() const { return shape[1]; }
    double& operator()(std::size_t row, std::size_t column) { return values[row * shape[1] + column]; }
    double operator()(std::size_t row, std::size_t column) const { return values[row * shape[1] + column]; }
    bool operator==(const Array&) const = default;
};

/// Arrays can be large, so finished ones are shared and never changed.
using ArrayPtr = std::shared_ptr<const Array>;

ArrayPtr share(Array array);

}  // namespace nefsim
