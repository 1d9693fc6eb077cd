#pragma once
#include <optional>
#include <string>
#include <vector>

#include "results/layout.hpp"

namespace nefsim::results {

struct LearnedLayout {
    std::string member;  // "connections/NAME" or "ensembles/NAME"
    Shape shape;
};

/// For --load: the final values of the `wanted` matrices, in that order, from the result file `path`. Throws Error
/// (bad input) if that is no result, if its run did not finish, or if a matrix is missing or has another shape.
/// `run` is a place in the whole sweep; a sweep's file needs it, and no other takes it.
std::vector<Array> read_learned(const std::string& path, const std::vector<LearnedLayout>& wanted,
                                std::optional<std::uint64_t> run = {});

}  // namespace nefsim::results
