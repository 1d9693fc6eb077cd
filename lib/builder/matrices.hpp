// Products with a dense transform, which is null for none, a number, a diagonal or a matrix.
#pragma once
#include "model/description.hpp"

namespace nefsim::builder {

/// transform * matrix.
ArrayPtr transformed(const ArrayPtr& transform, const ArrayPtr& matrix);

/// The transform as a matrix with `columns` columns.
ArrayPtr as_matrix(const ArrayPtr& transform, std::size_t columns);

ArrayPtr select_columns(const ArrayPtr& matrix, const model::Slice& columns);

}  // namespace nefsim::builder
