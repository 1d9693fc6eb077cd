// What --profile shows, of a run or a sweep.
#pragma once
#include "app/json.hpp"
#include "run/job.hpp"

namespace nefsim::app {

/// `notes` are by phase.
void print_profile(const run::JobReport& report, const run::Phases& phases,
                   const std::map<std::string, std::string>& notes = {});
void add_profile(std::vector<Json::Field>& fields, const run::JobReport& report, const run::Phases& phases);

void add_member_profile(std::vector<Json::Field>& fields, const run::Report& report);
void print_member_profile(const run::Report& report);

}  // namespace nefsim::app
