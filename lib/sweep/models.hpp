#pragma once
#include "run/prepare.hpp"
#include "support/memo.hpp"
#include "sweep/matching.hpp"

namespace nefsim::sweep {

/// Which runs a sweep has.
struct Design {
    std::vector<Axis> axes;
    bool loads_matching = false;
    bool has_own_noise = false;  // in every run, even without a counter
};

/// The model of each run of a sweep. Runs share the files that were read and the arrays that were built.
/// Any thread may use it.
class Models {
public:
    /// Throws Error if the file is no model, if the axes make no `Grid`, or if an option contradicts a key.
    Models(run::ModelRequest request, Design design, const Cache& cache);
    /// Other runs of the same file, which share what was read and built. `request.planning.runs` is kept if above 1.
    Models(run::ModelRequest request, Design design, const Models& other);

    const Grid& grid() const { return grid_; }
    const run::ModelRequest& request() const { return request_; }
    /// For the header of a table. `is_strict` also tries each dotted path.
    KeyNames key_names(bool is_strict) const;

    /// So many runs in a row differ only in their `noise_seed`, unless their model `uses_trial`.
    std::uint64_t repeats() const { return repeats_; }
    /// Where runs have noise of their own, or `repeats` is above 1.
    model::Seed noise_seed_of(std::uint64_t run) const;
    /// As `results::SweepLayout::seeds`, for `count` runs from `first` on.
    std::vector<results::KeyColumn> seed_columns(std::uint64_t first, std::uint64_t count) const;

    /// Gives the model's warnings to `warn`, as `check` does.
    model::Description read(std::uint64_t run, const run::Warn& warn = {}) const;
    /// Builds without solving or optimising.
    builder::Built check(std::uint64_t run, const model::Description& description, const run::Warn& warn = {}) const;
    run::PreparedModel prepare(std::uint64_t run, const model::Description& description) const;

    /// Without the keys' values; or else, if that is no valid model, with those of the first run.
    model::Description read_base() const;
    /// Those of the command that a resumed sweep must repeat.
    std::string options() const;
    /// Of all that decides the results.
    enum class Duration { this_one, any };
    Digest identity(Duration duration = Duration::this_one) const;
    /// `error` as one of this run.
    std::vector<Problem> blame(const Error& error, std::uint64_t run) const;

    /// Call it now and then, between builds.
    void forget_unused() const { memo_->trim(); }

private:
    void set_up(const Design& design);
    void take_base_seeds();
    std::uint64_t count_repeats() const;
    /// With the run's values, and the seeds that the model gives for them.
    run::ModelRequest request_with_keys(std::uint64_t run) const;
    run::ModelRequest request_to_build(std::uint64_t run) const;
    /// 0 if there is no such counter.
    std::uint64_t count_in(const std::string& key, std::uint64_t run) const;

    run::ModelRequest request_;
    model::Document document_;
    Grid grid_;
    const Cache& cache_;
    std::shared_ptr<Memo> memo_ = std::make_shared<Memo>();
    std::optional<Matching> matching_;
    bool has_subjects_ = false, has_own_noise_ = false;
    model::Seed seed_ = 0, noise_seed_ = 0;  // of a plain run, if either of those holds
    std::uint64_t repeats_ = 1;
};

/// Whether one build needs so much time or memory that it should have all cores, and be the only one.
bool is_large(const model::Description& description);

}  // namespace nefsim::sweep
