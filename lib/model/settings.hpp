// Applies the overrides of the command line to a model's JSON.
#pragma once
#include "model/diagnostics.hpp"
#include "model/reader.hpp"

namespace nefsim::model {

/// Records the keys that lead nowhere. The values are checked later, like any others, under their option's name.
void apply_settings(Json& root, const ReadOptions& options, Diagnostics& diagnostics);

/// The keys of an object, or the names of a list's items. None for null.
std::vector<std::string> names_in(const Json* json);

/// See Document::key_for.
std::string respelt_key(const Json& root, const std::string& word);

/// Sets a top-level key to the number given for a command-line `option`.
void set_number(Json& root, const std::string& key, double number, const std::string& option);

}  // namespace nefsim::model
