#include "sweep/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

#include "support/process.hpp"
#include "sweep/resume.hpp"
#include "sweep/sbatch_options.hpp"
#include "sweep/slurm_queue.hpp"

namespace nefsim::sweep {
namespace {

namespace fs = std::filesystem;

std::string job_record(const Submission& submission) { return submission.folder + "/jobs"; }

/// Slurm replaces %a and the like in the name of a log, unless it has a backslash.
std::string log_name(const std::string& folder, const std::string& name) {
    if (folder.find('\\') != std::string::npos) return name;
    std::string escaped;
    for (const char letter : folder) escaped.append(letter == '%' ? 2 : 1, letter);
    return escaped + "/" + name;
}

SlurmJob queue(const Submission& submission, const std::string& name, const std::string& log, const std::string& script,
               const std::vector<std::string>& own, const SbatchOptions& users) {
    // Later options win, so the user may choose the name and the log.
    std::vector<std::string> words{"--job-name=" + name, "--output=" + log_name(submission.folder, log),
                                   "--open-mode=append", "--requeue", "--wrap=" + script};
    words.insert(words.end(), own.begin(), own.end());
    words.insert(words.end(), users.for_both.begin(), users.for_both.end());
    return queue_job(words, job_record(submission));
}

/// Relative paths keep their meaning whatever --chdir Slurm is given.
std::string calling_nefsim(const std::vector<std::string>& arguments) {
    std::string script =
        fmt::format("cd {} && exec {}", shell_word(fs::current_path()), shell_word(fs::read_symlink("/proc/self/exe")));
    for (const std::string& word : arguments) script += ' ' + shell_word(word);
    return script;
}

std::string shard_script(const SlurmRequest& request, const Submission& submission) {
    return fmt::format("{} --resume --shard \"$SLURM_ARRAY_TASK_ID/{}\" -o {}/\"$SLURM_ARRAY_TASK_ID.h5\" -- {}",
                       calling_nefsim({request.sweep_arguments.begin(), request.sweep_arguments.end() - 1}),
                       submission.shards, shell_word(submission.folder), shell_word(request.sweep_arguments.back()));
}

/// The shell lists the shards, since one argument of `sbatch` may be too short for the names of thousands.
std::string merge_script(const SlurmRequest& request, const Submission& submission) {
    std::vector<std::string> arguments{"merge", "--force", "--output=" + submission.output};
    if (!request.summary.empty()) arguments.push_back("--summary=" + request.summary);
    return fmt::format("set --; for i in $(seq 0 {}); do set -- \"$@\" {}/\"$i.h5\"; done; {} \"$@\"",
                       submission.shards - 1, shell_word(submission.folder), calling_nefsim(arguments));
}

void prepare_folder(const Job& job, const Models& models, const Submission& submission, bool reads_files) {
    if (!make_folders(submission.folder)) throw results::cannot_write(submission.folder, describe_errno(errno));
    for (std::uint64_t i = 0; i < submission.shards; ++i) {
        const std::string path = fmt::format("{}/{}.h5", submission.folder, i);
        if (!fs::exists(path)) continue;
        const auto claim = results::Destination::named(path, job.replace_output || job.resume);
        if (job.resume) {
            const results::SweepReader shard(path);
            require_same_sweep(shard, models, i, submission.shards);
            // A finished shard's task would refuse too, but the merge would take its file all the same.
            const results::SweepLayout& part = shard.sweep();
            if (reads_files) require_same_inputs(shard, survey(models, part.first_run, part.runs, {}).inputs);
        } else if (unlink(path.c_str()) != 0) {
            throw results::cannot_write(path, describe_errno(errno));
        }
    }
}

void require_none_queued(const Submission& submission) {
    const std::vector<std::string> ids = jobs_in_queue(job_record(submission));
    if (ids.empty()) return;
    throw results::cannot_write(submission.output,
                                fmt::format("jobs that write it are already in Slurm's queue\n"
                                            "wait for them, end them with 'scancel {}', or choose another name with -o",
                                            fmt::join(ids, " ")));
}

/// Fills in the output and its folder, and the tally if there is nothing left to do.
results::Destination prepare(const Job& job, const Models& models, Submission& submission) {
    const std::vector<InputFile> inputs = survey(models, 0, submission.runs, job.model.warn).inputs;
    results::Destination claim = job.claim_output();
    submission.output = claim.path();
    submission.folder = fs::absolute(submission.output + ".shards");
    require_none_queued(submission);
    if (job.resume && fs::exists(submission.output)) {
        const results::SweepReader earlier(submission.output);
        require_same_sweep(earlier, models, 0, 1);
        require_same_inputs(earlier, inputs);
        if (earlier.is_finished()) submission.tally = results::Tally(earlier.outcomes());
    }
    if (!submission.tally) prepare_folder(job, models, submission, inputs.size() > 1);
    return claim;
}

SlurmJob queue_array(const SlurmRequest& request, const Submission& submission, const SbatchOptions& options) {
    std::error_code ignored;
    fs::remove(job_record(submission), ignored);
    std::vector<std::string> own = options.for_array;
    own.push_back(fmt::format("--array=0-{}{}", submission.shards - 1, options.throttle));
    SlurmJob array = queue(submission, "nefsim", "%a.log", shard_script(request, submission), own, options);
    if (!array.id.empty()) return array;

    fs::remove(submission.folder, ignored);  // only if it is empty
    std::string advice = "mend the --sbatch options or --slurm, as it says above";
    if (const auto largest = largest_array(); largest && submission.shards > *largest) {
        advice = fmt::format("this cluster's MaxArraySize is {}, and --slurm may be no larger", *largest);
    }
    throw Error(Exit::bad_input, "sbatch refused the job array\n" + advice);
}

}  // namespace

Submission submit_to_slurm(const Job& job, const SlurmRequest& request, const Cache& cache,
                           const std::function<void(const Submission&)>& announce) {
    if (!is_installed("sbatch")) {
        throw Error(Exit::no_resources,
                    "--slurm needs Slurm's sbatch, which is not on the PATH\n"
                    "run this on a cluster's login node, or use --shard with another scheduler");
    }
    const Models models(job.model, job.design, cache);
    Submission submission{.runs = models.grid().runs(), .shards = std::min(request.shards, models.grid().runs())};
    const SbatchOptions options = sort_sbatch_options(request.sbatch_options, request.shards, submission.shards);
    submission.holds_logs = !options.moves_logs;
    std::optional claim = prepare(job, models, submission);
    if (submission.tally) return submission;

    const SlurmJob array = queue_array(request, submission, options);
    claim.reset();  // the record of the jobs now keeps a second command away, and the merge needs the lock
    submission.array_job = array.id;
    announce(submission);

    const bool waits = request.wait || options.wait;
    std::vector<std::string> own{"--dependency=afterany:" + array.id};
    if (!array.cluster.empty()) own.push_back("--clusters=" + array.cluster);
    if (waits) own.emplace_back("--wait");
    const SlurmJob merge =
        queue(submission, "nefsim-merge", "merge.log", merge_script(request, submission), own, options);
    submission.merge_job = merge.id;
    if (merge.id.empty()) {
        throw Error(Exit::bad_input,
                    fmt::format("sbatch refused the merge\nonce job {} has ended, merge the files in '{}' yourself",
                                submission.array_job, submission.folder));
    }
    if (!waits) return submission;
    if (merge.status != 0 && merge.status != static_cast<int>(Exit::bad_value)) {
        throw Error(merge.status == static_cast<int>(Exit::cannot_write) ? Exit::cannot_write : Exit::no_resources,
                    fmt::format("the shards could not be merged, since some did not finish or the merge failed\n"
                                "the jobs' logs, by default in '{}', say why; --resume submits what is left",
                                submission.folder));
    }
    submission.tally = results::Tally(results::SweepReader(submission.output).outcomes());
    return submission;
}

}  // namespace nefsim::sweep
