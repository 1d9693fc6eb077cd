// What `show`, `plot` and `export` share.
#pragma once
#include "app/command.hpp"
#include "results/read/result.hpp"

namespace nefsim::app {

/// The shared options, followed by a command's `own`.
std::vector<Option> with_result_options(const std::vector<Option>& own);

results::Result open_result(const Arguments& arguments);

/// That of -o, or else the result's name with `extension`, in the working folder.
std::string output_path(const Arguments& arguments, const char* extension);

}  // namespace nefsim::app
