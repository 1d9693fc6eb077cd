// What the result file must know of a model, in the terms of lib/results.
#pragma once
#include "builder/build.hpp"
#include "plan/plan.hpp"
#include "results/learned.hpp"

namespace nefsim::run {

/// The steps, the seeds and what the model was read from.
results::Layout describe_source(const model::Description& description);

/// Paths in the result.
std::string build_path(const builder::SavedArray& saved);
std::string learned_path(const std::string& member, const std::string& part = "");
std::string fingerprint_path(const std::string& member);

/// The matrices that are saved, in the order of their operators.
std::vector<results::LearnedLayout> learned_layouts(const ir::Graph& graph);
std::vector<results::ArrayLayout> learned_arrays(const ir::Graph& graph);

results::ProbeLayout probe_layout(const ir::Recording& probe, std::uint64_t steps);
std::vector<results::ProbeLayout> probe_layouts(const plan::Plan& plan);
/// What the samples and their times take on the disk. Without events, whose number only the run can tell.
std::uint64_t sample_bytes(const plan::Plan& plan);

}  // namespace nefsim::run
