#pragma once
#include <optional>
#include <string>
#include <vector>

#include "results/layout.hpp"

namespace nefsim::results {

struct LearnedLayout {
    std::string member;  // "connections/NAME" or "ensembles/NAME"
    Shape shape;
    std::string part{};  // for synapses, which of their arrays
};

/// For --load: the final values of the `wanted` matrices, in that order, from the result file `path`. Throws Error
/// (bad input) if that is no result, if its run did not finish, or if a matrix is missing or has another shape.
/// `run` is a place in the whole sweep; a sweep's file needs it, and no other takes it.
std::vector<Array> read_learned(const std::string& path, const std::vector<LearnedLayout>& wanted,
                                std::optional<std::uint64_t> run = {});

/// All that this run has below /fingerprints, by path.
std::map<std::string, Array> read_fingerprints(const std::string& path, std::optional<std::uint64_t> run);

/// "weights of connection 'NAME'" or "encoders of ensemble 'NAME'".
std::string describe_learned(const std::string& member);

}  // namespace nefsim::results
