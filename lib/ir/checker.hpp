// What the header of a kind of operator is written with.
#pragma once
#include <string>

#include "ir/input.hpp"
#include "ir/weights.hpp"

namespace nefsim::ir {

struct Graph;

/// Tests what one operator requires. A flaw is thrown as a `std::logic_error` that names the operator.
class Checker {
public:
    Checker(const Graph& graph, std::uint32_t id) : graph_(graph), id_(id) {}

    void require(bool holds, const char* otherwise) const;
    std::uint32_t size_of(SignalId signal) const;

    /// The output, if there is one, has `size` reals, or values of the `other` type.
    void output(Output output, std::size_t size, Type other = Type::reals) const;
    /// The same for one that may be written as partial sums.
    void output_in_parts(Output output, std::size_t size) const;
    /// For an output that has its input's values, sooner or later, and so may be spikes.
    void same_values(const Input& input, Output output) const;
    /// The input holds nothing but spikes of one height.
    void spikes(const Input& input) const;
    /// output = weights * a vector of `columns` values.
    void product(const Weights& weights, std::size_t columns, Output output) const;

private:
    const Graph& graph_;
    std::uint32_t id_;
};

}  // namespace nefsim::ir
