// What --resume finds at the output, and whether the present command may continue it.
#pragma once
#include "checkpoint/checkpoint.hpp"
#include "results/destination.hpp"
#include "run/job.hpp"

namespace nefsim::run {

/// The options that change what a run computes or stores but are not in the model, as a user would type them.
std::string decisive_options(const ModelRequest& request);

/// A model's JSON text without what a resumed run may change.
std::string without_duration(const std::string& text, const std::string& path);

checkpoint::Source source_of(const results::Layout& layout);

/// With neither, the run starts from its first step.
struct Resumption {
    std::optional<Report> finished;  // there is nothing to do
    std::optional<checkpoint::Checkpoint> checkpoint;
};

/// `layout` says what is asked for now. Changes no file. Throws Error (bad input) if the file is of another model.
Resumption find_resumption(const results::Destination& destination, const model::Description& description,
                           const results::Layout& layout, const ModelRequest& request);

}  // namespace nefsim::run
