#pragma once
#include <string>
#include <vector>

#include "results/layout.hpp"

namespace nefsim::results {

/// For --load: the final values of the `wanted` matrices, in that order, from the result file `path`. Throws Error
/// (bad input) if that is no result, if its run did not finish, or if a matrix is missing or has another shape.
std::vector<Array> read_learned(const std::string& path, const std::vector<LearnedLayout>& wanted);

}  // namespace nefsim::results
