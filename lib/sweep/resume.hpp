// What --resume finds at a sweep's output, and whether the present command may continue it.
#pragma once
#include "checkpoint/checkpoint.hpp"
#include "sweep/survey.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::sweep {

/// Throws Error unless `earlier` is this shard of the sweep of `models`.
void require_same_sweep(const results::SweepReader& earlier, const Models& models, std::uint64_t shard,
                        std::uint64_t shards);
/// Throws Error if one of `inputs`, which the runs of `earlier` read now, is not as it was. A sweep's identity covers
/// only the files of run 0.
void require_same_inputs(const results::SweepReader& earlier, const std::vector<InputFile>& inputs);

/// What every checkpoint of this sweep says, without runs.
checkpoint::Checkpoint empty_checkpoint(const Models& models, const Job& job, const results::SweepLayout& sweep);

struct Resumption {
    bool is_finished = false;                        // there is nothing to do
    std::vector<checkpoint::Run> runs;               // those that go on, and with --keep-checkpoint those that ended
    std::map<std::size_t, results::Rows> under_way;  // as for `SweepReader::copy_runs`
};

/// `path` is that of the checkpoint, which may be missing. `survey` says what is asked for now, and is made to cover
/// what is taken over. Changes no file. Throws Error (bad input) if the files are of another sweep.
Resumption find_resumption(const results::SweepReader& earlier, const std::string& path, const Models& models,
                           const Job& job, Survey& survey);

}  // namespace nefsim::sweep
