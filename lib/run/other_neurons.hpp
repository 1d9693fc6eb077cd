// --load takes any matrices of the right shapes, but they mean little to other neurons than those that learned them.
#pragma once
#include "run/prepare.hpp"

namespace nefsim::run {

/// The fingerprints of the run that is loaded from.
struct Trained {
    std::map<std::string, Array> fingerprints;  // by `results::member_path`
    std::string doubt;                          // why they may not be that run's
};

/// A result of release 0.1.0 has none, so its model is then built again. Use it from one thread at a time.
Trained read_trained(const ModelRequest& request);

/// A warning, or none.
std::vector<Problem> compare_neurons(const std::vector<builder::Fingerprint>& present, const Trained& trained,
                                     const std::string& path);

}  // namespace nefsim::run
