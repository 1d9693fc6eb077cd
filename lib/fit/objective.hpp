// From the runs of one candidate to its loss.
#pragma once
#include "stats/targets.hpp"

namespace nefsim::fit {

/// As in `results::FitRecord`.
struct Score {
    double loss = 0, error = 0, faults = 0;
};

struct Objective {
    stats::Targets targets;               // without columns if there is `minimize`
    std::vector<std::size_t> run_of_row;  // one that is in the condition of each row of those
    std::string minimize, where;

    stats::Conditions conditions(const stats::Runs& runs) const;
    Score score(const stats::Runs& runs) const;
    /// For runs that are yet to be made. Throws Error if an expression is wrong, or no result could meet `where`.
    void check(const stats::Runs& runs) const;
};

}  // namespace nefsim::fit
