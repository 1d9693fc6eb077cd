// The value of a pointer expression: a constant, plus linear functions of members.
#pragma once
#include "model/description.hpp"

namespace nefsim::model::pointers {

/// What is done to the output of `source`, in this order.
struct Term {
    End source;
    bool is_inverted = false;
    ArrayPtr row;     // if set, the dot product with this
    ArrayPtr factor;  // if set, a scalar is multiplied by this pointer, or a pointer bound to it
    double scale = 1;

    /// Whether it is one number before `factor`.
    bool is_scalar_inside() const { return row || source.slice.count == 1; }
};

struct Sum {
    bool is_pointer = false;
    ArrayPtr constant;  // null only beside terms
    std::vector<Term> terms;

    static Sum of(const ArrayPtr& constant) { return {constant->size() > 1, constant, {}}; }
    static Sum of(double number) { return of(share(Array::vector({number}))); }
    static Sum of(const End& source) { return {source.slice.count > 1, nullptr, {{source}}}; }

    bool is_constant() const { return terms.empty(); }
    bool is_number() const { return is_constant() && !is_pointer; }
    double number() const { return constant->values[0]; }

    /// Both are pointers, or neither is.
    void add(Sum other);
    void scale(double number);
    /// Binds a pointer to `pointer`, and turns a scalar into that multiple of it.
    void multiply(const Array& pointer);
    /// These two are for pointers.
    void invert();
    void dot_with(const Array& pointer);

    bool is_finite() const;
};

}  // namespace nefsim::model::pointers
