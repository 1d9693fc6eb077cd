// Cuts an input into the parts that tasks gather.
#pragma once
#include "ir/terms.hpp"

namespace nefsim::lower {

class Slicer {
public:
    explicit Slicer(ir::Input input) : definition_(std::move(input)) {}

    /// The terms of each value have one order, wherever the input is cut and whatever lies beside it.
    ir::Input slice(std::uint32_t first, std::uint32_t count) const;

private:
    ir::Definition definition_;
};

/// Cuts an input where its terms begin or end: into single packs where that is often, and pieces of up to `most`
/// values elsewhere. Gives the first value of each piece, and then the size.
std::vector<std::uint32_t> cut_input(const ir::Input& input, std::uint32_t width, std::uint32_t most);

}  // namespace nefsim::lower
