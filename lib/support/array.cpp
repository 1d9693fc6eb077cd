#include "support/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include "support/counts.hpp"

namespace nefsim {
namespace {

/// Faulting in a big array page by page takes longer than filling it. This is only advice, so failure is harmless.
void prefer_huge_pages(void* data, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    if (bytes < 2 * huge_page || !std::align(huge_page, huge_page, data, bytes)) return;
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace

std::size_t element_count(const Shape& shape) {
    std::size_t count = 1;
    for (const std::size_t length : shape) count *= length;
    return count;
}

std::string describe(const Shape& shape) {
    if (shape.empty()) return "a number";
    if (shape.size() == 1) return counted(shape[0], "value");
    return fmt::format("{}", fmt::join(shape, " x "));
}

Array Array::scalar(double value) { return {{}, {value}}; }

Array Array::vector(std::vector<double> values) { return {{values.size()}, std::move(values)}; }

Array Array::filled(Shape shape, double value) {
    const std::size_t count = element_count(shape);
    std::vector<double> values;
    values.reserve(count);
    prefer_huge_pages(values.data(), count * sizeof(double));
    values.assign(count, value);
    return {std::move(shape), std::move(values)};
}

ArrayPtr share(Array array) { return std::make_shared<const Array>(std::move(array)); }

}  // namespace nefsim
