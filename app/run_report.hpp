// What `nefsim run` prints at its end.
#pragma once
#include "app/json.hpp"
#include "run/job.hpp"

namespace nefsim::app {

void print_summary(const run::Report& report);

void print_profile(const run::Report& report, const run::Phases& phases);

/// What --profile shows, of a run or a sweep.
struct Profile {
    const run::Phases& phases;
    const std::vector<run::KernelProfile>& kernels;
    const std::vector<ir::Member>& members;
    double run_seconds = 0;
    std::map<std::string, std::string> notes;  // by phase
};

void print_profile(const Profile& profile);
void add_profile(std::vector<Json::Field>& fields, const Profile& profile);

/// `phases` is null unless the run was profiled.
Json to_json(const run::Report& report, const run::Phases* phases);

}  // namespace nefsim::app
