#pragma once
#include "model/description.hpp"

namespace nefsim::model {

/// Warnings of what is valid but was probably not meant: no probes, a window after the end, milliseconds for seconds,
/// and a constant far beyond a radius. A few of each kind at most.
std::vector<Problem> likely_mistakes(const Description& description);

}  // namespace nefsim::model
