#pragma once
#include "results/destination.hpp"
#include "results/runs.hpp"

namespace nefsim::sweep {

/// Joins the shards of one sweep, given in any order. Throws an Error that names each one that is missing, unfinished,
/// there twice or from another sweep; nothing is written then.
results::Tally merge(const std::vector<std::string>& paths, results::Destination destination,
                     const std::string& command);

}  // namespace nefsim::sweep
