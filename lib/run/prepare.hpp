// From a model file to an optimised graph: the part of `run`, `check` and `plan` that needs no device.
#pragma once
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "builder/build.hpp"
#include "model/reader.hpp"
#include "passes/passes.hpp"
#include "plan/plan.hpp"
#include "run/profile.hpp"

namespace nefsim::run {

using Warn = std::function<void(const Problem&)>;

struct ModelRequest {
    std::string path;
    model::ReadOptions overrides;
    plan::Options planning;  // `Mode::plain` also skips the passes; `steps` is taken from the model

    std::vector<std::string> only_probes;  // empty: all
    bool only_metrics = false;
    std::string load_from;                  // a result whose learned matrices are the starting values
    std::optional<std::uint64_t> load_run;  // which run, if that is a sweep's
    bool no_learning = false;
    bool save_build = false;
    std::map<std::string, ir::HostCall> host_nodes;  // as in `builder::Options`
    std::set<std::string> changeable;                // likewise
    Memo* memo = nullptr;                            // likewise
    bool only_check = false;                         // likewise
    numerics::Accelerator* accelerator = nullptr;    // likewise

    Warn warn;  // may be empty

    void warn_of(const std::vector<Problem>& warnings) const {
        if (warn) std::ranges::for_each(warnings, warn);
    }
};

struct PreparedModel {
    builder::Built built;  // its graph has been through the passes
    std::vector<passes::PassReport> passes;
    std::string operators_before_passes;  // as `ir::count_kinds` gives them
    plan::Options planning;
};

/// Reads the model, and checks the request against it.
model::Description read_requested(const ModelRequest& request);

/// The same from a file that was parsed before. It leaves `load_from` to `prepare`, and any thread may call it.
model::Description read_requested(const ModelRequest& request, const model::Document& document);

/// Builds and optimises, and adds the time of each to `phases`.
PreparedModel prepare(const model::Description& description, const ModelRequest& request, const Cache& cache,
                      Phases& phases);

}  // namespace nefsim::run
