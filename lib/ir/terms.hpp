// Algebra on the terms of inputs.
#pragma once
#include <vector>

#include "ir/input.hpp"

namespace nefsim::ir {

/// Adds up terms on the same ranges, joins runs that continue one another, drops empty terms and sorts by target.
/// A weight of 0 stays.
void normalize(Input& input);

/// The input that a signal equals, indexed so that reading a part of it costs only as much as that part holds.
class Definition {
public:
    explicit Definition(Input input);

    const Input& input() const { return input_; }

    /// Appends what `read`, a term on the defined signal, adds to its input. Delays add up, and the caller sees to it
    /// that they come to at most one step.
    void expand(const Term& read, std::vector<Term>& terms) const;

private:
    std::uint32_t index(std::size_t first, std::size_t last);
    void expand(const Term& read, std::size_t first, std::size_t last, std::vector<Term>& terms) const;

    Input input_;
    std::vector<std::uint32_t> ends_;  // a search tree in an array: the largest end among the terms below each
};

/// `reader` with `definition` in place of `signal`, normalized. To serve many readers, keep one `Definition`.
Input substitute(const Input& reader, SignalId signal, const Definition& definition);
Input substitute(const Input& reader, SignalId signal, const Input& definition);

}  // namespace nefsim::ir
