// The options that several commands share.
#pragma once
#include "app/command.hpp"
#include "results/read/result.hpp"
#include "run/job.hpp"
#include "support/cache.hpp"

namespace nefsim::app {

inline Option device_option() {
    return {"--device", "D", "cpu, gpu, a number from 'nefsim devices', or part of a name"};
}
inline Option json_option() { return {"--json", "", "Prints one JSON object instead of text"}; }
inline Option checkpoint_period_option() {
    return {"--checkpoint-every", "S", "Wall seconds between checkpoints; 300 by default"};
}
inline Option keep_checkpoint_option() {
    return {"--keep-checkpoint", "", "Keeps a checkpoint of each finished run, so that --resume can extend it"};
}

/// For options that do not go together.
inline void refuse_if(bool is_wrong, const char* message) {
    if (is_wrong) throw Error(Exit::bad_input, message);
}

/// Those of the commands that take a model, followed by a command's `own`.
std::vector<Option> with_model_options(const std::vector<Option>& own);
/// Its warnings go to standard error.
run::ModelRequest model_request(const Arguments& arguments);
/// Its progress bar lasts as long as it does.
run::Job requested_job(const Arguments& arguments, const char* progress_unit);
Cache requested_cache(const Arguments& arguments);

/// Those of `show`, `plot` and `export`, followed by a command's `own`.
std::vector<Option> with_result_options(const std::vector<Option>& own);
results::Result open_result(const Arguments& arguments);
/// That of -o, or else the result's name with `extension`, in the working folder.
std::string output_path(const Arguments& arguments, const char* extension);

}  // namespace nefsim::app
