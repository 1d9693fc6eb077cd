// The options that `sweep` and `fit` share.
#pragma once
#include "app/command.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::app {

/// Those that the tasks of a job array get as they are.
std::vector<Option> sweep_options();
/// `options`, and those that say where the result and the report go.
std::vector<Option> with_output_options(std::vector<Option> options);

sweep::Job sweep_job(const Arguments& arguments);
/// Throws Error if --summary could not be written.
void check_summary(const Arguments& arguments, const sweep::Job& job);

}  // namespace nefsim::app
