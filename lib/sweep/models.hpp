#pragma once
#include "run/prepare.hpp"
#include "support/memo.hpp"
#include "sweep/grid.hpp"

namespace nefsim::sweep {

/// The model of each run of a sweep. Runs share the files that were read and the arrays that were built.
/// Any thread may use it.
class Models {
public:
    /// Throws Error if the file is no model, if the axes make no `Grid`, or if an option contradicts a key.
    Models(run::ModelRequest request, std::vector<Axis> axes, const Cache& cache);

    const Grid& grid() const { return grid_; }
    const run::ModelRequest& request() const { return request_; }

    /// Gives the model's warnings to `warn`, as `check` does.
    model::Description read(std::uint64_t run, const run::Warn& warn = {}) const;
    /// Builds without solving or optimising.
    builder::Built check(const model::Description& description, const run::Warn& warn = {}) const;
    run::PreparedModel prepare(const model::Description& description) const;

    /// Without the keys' values; or else, if that is no valid model, with those of the first run.
    model::Description read_base() const;
    /// Of all that decides the results.
    enum class Duration { this_one, any };
    Digest identity(Duration duration = Duration::this_one) const;
    /// `error` as one of this run.
    std::vector<Problem> blame(const Error& error, std::uint64_t run) const;

    /// Call it now and then, between builds.
    void forget_unused() const { memo_.trim(); }

private:
    run::ModelRequest request_;
    model::Document document_;
    Grid grid_;
    const Cache& cache_;
    mutable Memo memo_;
};

/// Whether one build needs so much time or memory that it should have all cores, and be the only one.
bool is_large(const model::Description& description);

}  // namespace nefsim::sweep
