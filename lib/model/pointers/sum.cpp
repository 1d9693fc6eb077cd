#include "model/pointers/sum.hpp"

#include <algorithm>
#include <cmath>

#include "model/pointers/vectors.hpp"

namespace nefsim::model::pointers {

void Sum::add(Sum other) {
    std::ranges::move(other.terms, std::back_inserter(terms));
    if (!other.constant) return;
    Array total = *other.constant;
    if (constant) std::ranges::transform(constant->values, total.values, total.values.begin(), std::plus<>());
    constant = share(std::move(total));
}

void Sum::scale(double number) {
    if (constant) constant = share(scaled(*constant, number));
    for (Term& term : terms) term.scale *= number;
}

void Sum::multiply(const Array& pointer) {
    if (constant) constant = share(is_pointer ? bound(*constant, pointer) : scaled(pointer, number()));
    for (Term& term : terms) term.factor = share(term.factor ? bound(*term.factor, pointer) : pointer);
    is_pointer = true;
}

// ~(a * b) is ~a * ~b.
void Sum::invert() {
    if (constant) constant = share(inverse(*constant));
    for (Term& term : terms) {
        if (term.factor) term.factor = share(inverse(*term.factor));
        if (!term.is_scalar_inside()) term.is_inverted = !term.is_inverted;
    }
}

// dot(a * b, c) is dot(a, ~b * c), and dot(~a, c) is dot(a, ~c).
void Sum::dot_with(const Array& pointer) {
    if (constant) constant = share(Array::vector({dot(constant->values, pointer.values)}));
    for (Term& term : terms) {
        if (term.is_scalar_inside()) {
            term.scale *= dot(term.factor->values, pointer.values);
        } else {
            const Array row = term.factor ? bound(inverse(*term.factor), pointer) : pointer;
            term.row = share(term.is_inverted ? inverse(row) : row);
        }
        term.factor = nullptr;
        term.is_inverted = false;
    }
    is_pointer = false;
}

bool Sum::is_finite() const {
    const auto stays_finite = [](const ArrayPtr& array, double scale) {
        return !array || std::ranges::all_of(array->values, [&](double value) { return std::isfinite(value * scale); });
    };
    return stays_finite(constant, 1) && std::ranges::all_of(terms, [&](const Term& term) {
               return std::isfinite(term.scale) && stays_finite(term.row, term.scale) &&
                      stays_finite(term.factor, term.scale);
           });
}

}  // namespace nefsim::model::pointers
