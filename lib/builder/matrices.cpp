#include "builder/matrices.hpp"

#include "numerics/linear_algebra.hpp"

namespace nefsim::builder {
namespace {

double diagonal_entry(const ArrayPtr& transform, std::size_t row) {
    return transform ? transform->values[transform->size() == 1 ? 0 : row] : 1;
}

}  // namespace

ArrayPtr transformed(const ArrayPtr& transform, const ArrayPtr& matrix) {
    if (!transform) return matrix;
    if (transform->rank() == 2) return share(numerics::multiply(*transform, *matrix));
    Array product = *matrix;
    for (std::size_t row = 0; row < product.rows(); ++row) {
        const double factor = diagonal_entry(transform, row);
        for (std::size_t column = 0; column < product.columns(); ++column) product(row, column) *= factor;
    }
    return share(std::move(product));
}

ArrayPtr as_matrix(const ArrayPtr& transform, std::size_t columns) {
    if (transform && transform->rank() == 2) return transform;
    Array matrix = Array::filled({columns, columns});
    for (std::size_t i = 0; i < columns; ++i) matrix(i, i) = diagonal_entry(transform, i);
    return share(std::move(matrix));
}

ArrayPtr select_columns(const ArrayPtr& matrix, const model::Slice& columns) {
    if (columns.form == model::Slice::Form::whole) return matrix;
    return share(numerics::select_columns(*matrix, columns, columns.count));
}

}  // namespace nefsim::builder
