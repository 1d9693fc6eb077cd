#pragma once
#include "model/description.hpp"
#include "results/layout.hpp"

namespace nefsim::run {

/// The labels that the result keeps beside a probe's values.
results::ProbeMeaning meaning_of(const model::Description& description, const model::Probe& probe);

}  // namespace nefsim::run
