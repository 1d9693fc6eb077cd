#include "run/checkpointer.hpp"

#include <fmt/format.h>

#include "run/signals.hpp"

namespace nefsim::run {

bool Checkpointer::is_due() const { return checkpoint_requested() || since_last_.seconds() >= period_seconds_; }

std::optional<Error> Checkpointer::save(Engine& engine, ResultSink& sink) {
    clear_checkpoint_request();
    // A checkpoint vouches for the rows before it, so they reach the disk first.
    results::Progress progress = sink.secure();
    std::optional<Error> failure;
    try {
        checkpoint::write(
            path_, {source_, neurons_, engine.batch().model->graph, engine.position(0), std::move(progress.rows)});
    } catch (const Error& error) {
        failure = error;
    } catch (const std::bad_alloc&) {
        failure = Error(Exit::no_resources, fmt::format("not enough host memory to write the checkpoint '{}'", path_));
    }
    since_last_.lap();
    return failure;
}

}  // namespace nefsim::run
