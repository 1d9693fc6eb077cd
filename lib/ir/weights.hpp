#pragma once
#include <cstdint>

#include "support/array.hpp"
#include "support/fields.hpp"

namespace nefsim::ir {

/// Which pairs of a matrix have a weight, in compressed rows. A pair may occur more than once.
struct Pattern {
    std::vector<std::uint64_t> row_starts;  // one more than there are rows
    std::vector<std::uint32_t> columns;
    NEFSIM_FIELDS(row_starts, columns)

    std::uint32_t rows() const { return static_cast<std::uint32_t>(row_starts.size() - 1); }
};

/// An array that may be too large for one buffer, or to be kept on the host: dense or compressed, fixed or learned.
/// It serves as a pointer to its values. Once it is planned, those may be a stand-in that has only their shape.
struct Weights {
    ArrayPtr values;
    std::shared_ptr<const Pattern> pattern;  // null if they are dense
    NEFSIM_FIELDS(values, pattern)

    Weights(ArrayPtr all = nullptr, std::shared_ptr<const Pattern> pairs = nullptr)
        : values(std::move(all)), pattern(std::move(pairs)) {}

    const Array& operator*() const { return *values; }
    const Array* operator->() const { return values.get(); }
    explicit operator bool() const { return values != nullptr; }

    std::size_t size() const { return values ? element_count(values->shape) : 0; }
    bool is_matrix() const { return values && !pattern && values->rank() == 2; }
    /// Of a dense matrix.
    std::uint32_t rows() const { return static_cast<std::uint32_t>(values->rows()); }
    std::uint32_t columns() const { return static_cast<std::uint32_t>(values->columns()); }
};

}  // namespace nefsim::ir
