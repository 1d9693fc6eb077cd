// The options that say which runs of a sweep count, and which belong together.
#pragma once
#include "app/command.hpp"
#include "stats/conditions.hpp"

namespace nefsim::app {

/// A command's `own` options, followed by --by, --where and --per.
std::vector<Option> with_selection_options(std::vector<Option> own);
stats::Selection requested_selection(const Arguments& arguments);
/// Of several, all must hold.
std::string requested_where(const Arguments& arguments);

}  // namespace nefsim::app
