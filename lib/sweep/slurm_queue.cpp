#include "sweep/slurm_queue.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>

#include "support/error.hpp"
#include "support/process.hpp"

namespace nefsim::sweep {
namespace {

/// From "ID" or "ID;CLUSTER". Any other line, such as a site's banner, gives no id.
SlurmJob job_in(const std::string& line) {
    const std::string id = line.substr(0, line.find(';'));
    if (id.find_first_not_of("0123456789") != std::string::npos) return {};
    return {id, line.substr(std::min(id.size() + 1, line.size()))};
}

}  // namespace

SlurmJob queue_job(std::vector<std::string> options, const std::string& record) {
    options.insert(options.begin(), {"sbatch", "--parsable"});
    SlurmJob job;
    const int status = run_process(options, [&](const std::string& line) {
        if (!job.id.empty()) return;
        job = job_in(line);
        if (!job.id.empty()) std::ofstream(record, std::ios::app) << line << '\n';
    });
    job.status = status;
    return job;
}

std::vector<std::string> jobs_in_queue(const std::string& record) {
    struct stat status {};
    if (stat(record.c_str(), &status) != 0) return {};
    // Asking by id would fail for a job that Slurm has forgotten.
    std::vector<std::string> words{"squeue", "--noheader", "--all", fmt::format("--user={}", status.st_uid),
                                   "--format=%F %T"};
    std::set<std::string> ids;
    std::ifstream file(record);
    for (std::string line; std::getline(file, line);) {
        const SlurmJob job = job_in(line);
        if (ids.empty() && !job.cluster.empty()) words.push_back("--clusters=" + job.cluster);
        ids.insert(job.id);
    }
    for (const char* filter : {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_PARTITION", "SQUEUE_QOS",
                               "SQUEUE_STATES", "SQUEUE_FORMAT2"}) {
        unsetenv(filter);
    }

    std::vector<std::string> queued;
    const auto note = [&](const std::string& line) {
        const std::string id = line.substr(0, line.find(' '));
        // What is left of a job that is completing still holds the lock of its file.
        if (!line.ends_with("COMPLETING") && ids.erase(id) != 0) queued.push_back(id);
    };
    if (!is_installed("squeue") || run_process(words, note) != 0) {
        throw Error(Exit::no_resources, fmt::format("squeue does not say whether the jobs in '{}' have ended\n"
                                                    "try again, or delete that file if you know that they have",
                                                    record));
    }
    return queued;
}

std::optional<std::uint64_t> largest_array() {
    std::optional<std::uint64_t> largest;
    if (!is_installed("scontrol")) return largest;
    run_process({"scontrol", "show", "config"}, [&](const std::string& line) {
        if (std::uint64_t size = 0; std::sscanf(line.c_str(), "MaxArraySize = %" SCNu64, &size) == 1) largest = size;
    });
    return largest;
}

}  // namespace nefsim::sweep
