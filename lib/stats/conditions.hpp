// Which runs belong together, and which of them count.
#pragma once
#include "stats/estimates.hpp"
#include "stats/runs.hpp"

namespace nefsim::stats {

using Keys = std::vector<const results::KeyColumn*>;

/// The distinct values that some keys take together, in the order of their first runs.
struct Groups {
    Groups(const Keys& keys, std::size_t runs);

    std::vector<std::uint32_t> of_run;
    std::vector<std::uint32_t> first_runs;

    std::size_t size() const { return first_runs.size(); }
};

/// --by, --where and --per, each empty for its default.
struct Selection {
    std::vector<std::string> by;
    std::string where;
    std::string per;
};

/// The keys of `selection.by`, or the default ones. Throws Error.
Keys condition_keys(const Runs& runs, const Selection& selection);

struct Condition {
    std::size_t first_run = 0;
    std::uint64_t runs = 0, failed = 0, timed_out = 0;
    std::vector<std::uint32_t> used;  // those of one unit lie together, and rise
};

/// A unit is what gives a sample one value: a run, or all those with one value of --per.
class Conditions {
public:
    /// `runs` must outlive this. Throws Error for a bad --where or --per.
    Conditions(const Runs& runs, Keys by, const Selection& selection);

    const Keys& keys() const { return keys_; }
    /// Null if each run is a unit.
    const results::KeyColumn* per() const { return per_; }
    const std::vector<Condition>& all() const { return all_; }
    const Condition& of_run(std::size_t run) const { return all_[groups_.of_run[run]]; }
    /// Throws Error if there are complete runs, and --where leaves none.
    void require_some_run() const;

    void for_each_unit(const Condition& condition,
                       const std::function<void(std::span<const std::uint32_t>)>& visit) const;
    /// The mean of each unit that has a value.
    std::vector<double> sample(const Condition& condition, const Metric& metric, std::size_t column) const;
    Moments moments(const Condition& condition, const Metric& metric, std::size_t column) const;

private:
    Keys keys_;
    std::string where_;
    Groups groups_;
    const results::KeyColumn* per_ = nullptr;
    std::vector<std::uint32_t> unit_of_run_;  // empty without `per_`
    std::vector<Condition> all_;
    std::size_t complete_ = 0;
    bool has_stop_ = false;
};

/// Those of the runs that are used and have one.
std::vector<double> sorted_values(const Condition& condition, const Metric& metric, std::size_t column);

}  // namespace nefsim::stats
