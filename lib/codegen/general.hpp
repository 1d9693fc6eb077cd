// The general kernel, which is compiled once and then runs any model at once, though more slowly than its own kernels.
#pragma once
#include <optional>

#include "codegen/program.hpp"
#include "ir/device_function.hpp"

namespace nefsim::codegen {

inline constexpr const char* general_function = "general";

/// A plan's forms as the general kernel reads them.
struct GeneralRecords {
    std::vector<std::uint32_t> words;
    std::vector<std::uint64_t> workspaces;  // the values that a team needs, by form
    std::set<std::size_t> used;             // among `general_forms`
};

/// Nothing if the general kernel cannot run some form.
std::optional<GeneralRecords> general_records(const Code& code);

/// For plans with one buffer of each kind of weights. With `only`, it has just those of the `general_forms`.
std::string general_source(const target::Machine& machine, std::vector<ir::DeviceFunction> built_in,
                           const std::set<std::size_t>* only = nullptr);

/// A launch, with the groups that the general kernel takes for it, and the arguments that only that has.
struct GeneralLaunch {
    plan::Launch launch;
    std::uint64_t workspace_stride = 0;
    std::uint64_t workspace_bytes = 0;  // for each run
    std::uint32_t driver = 0, held = 0;
};

GeneralLaunch as_general(const plan::Plan& plan, const plan::Launch& launch, const GeneralRecords& records);

}  // namespace nefsim::codegen
