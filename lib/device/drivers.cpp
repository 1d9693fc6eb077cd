#include "device/drivers.hpp"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <mutex>
#include <span>

#include "support/cache.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

namespace nefsim::device {
namespace {

/// Names the host, since a lock on a shared file system may show only there. Its own name could upset `glob`.
std::string folder_prefix() {
    utsname host{};
    uname(&host);
    return "/nefsim-compiler-" + Digest{}.add(host.nodename).hex().substr(0, 16) + "-";
}

/// Never destroyed, because exit handlers use it.
std::string& own_folder() {
    static auto* const folder = new std::string;
    return *folder;
}

void remove_folder(const std::string& path) {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

void remove_own_folder() { remove_folder(own_folder()); }

int open_folder(const char* path) { return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC); }

/// A killed process leaves its folder behind, unlocked.
void remove_abandoned_folders(const std::string& parent) {
    constexpr std::time_t time_to_lock = 60;
    glob_t found{};
    if (glob((parent + folder_prefix() + "??????").c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
        for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
            const Descriptor folder(open_folder(path));
            struct stat status {};
            if (folder && fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
                status.st_mtime + time_to_lock < std::time(nullptr) && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
                remove_folder(path);
            }
        }
    }
    globfree(&found);
}

bool can_hold_programs(const std::string& parent) {
    constexpr std::uint64_t needed_bytes = 32 << 20;
    struct statvfs status {};
    return statvfs(parent.c_str(), &status) == 0 && (status.f_flag & ST_NOEXEC) == 0 &&
           std::uint64_t{status.f_bavail} * status.f_frsize >= needed_bytes;
}

std::string make_own_folder() {
    for (const std::string& parent : {environment("TMPDIR"), std::string("/tmp"), std::string("/var/tmp"),
                                      std::string("/dev/shm"), Cache::default_folder(), environment("HOME")}) {
        std::string path = parent + folder_prefix() + "XXXXXX";
        if (!can_hold_programs(parent) || mkdtemp(path.data()) == nullptr) continue;
        flock(open_folder(path.c_str()), LOCK_EX | LOCK_NB);  // held until the process ends
        remove_abandoned_folders(parent);
        return path;
    }
    return "";
}

bool linker_is_on_path() { return !environment("PATH").empty() && is_installed("ld"); }

/// A compiler recurses along a chain of operations, on our threads and the driver's: LLVM takes tens of MiB for the
/// longest that a model may have. Unused stack costs only addresses, but those count towards ulimit -v.
void enlarge_thread_stacks() {
    const std::uint64_t addresses = std::min(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA));
    const std::uint64_t wanted = std::min<std::uint64_t>(128 << 20, addresses / 128 / core_count());
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) != 0) return;
    std::size_t present = 0;
    pthread_attr_getstacksize(&attributes, &present);
    pthread_attr_setstacksize(&attributes, std::max<std::size_t>(present, wanted));
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/// PoCL starts a thread for each core of the machine, whichever of them taskset or Slurm has given.
void limit_pocl_threads() {
    cpu_set_t given;
    if (!environment("POCL_CPU_MAX_CU_COUNT").empty() || sched_getaffinity(0, sizeof given, &given) != 0) return;
    long count = CPU_COUNT(&given);
    // A cluster need not bind its jobs to their cores.
    const long of_task = std::strtol(environment("SLURM_CPUS_PER_TASK").c_str(), nullptr, 10);
    if (of_task > 0) count = std::min(count, of_task);
    setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(count).c_str(), 0);
}

void prepare_once() {
    limit_pocl_threads();
    enlarge_thread_stacks();
    setenv("POCL_SIGFPE_HANDLER", "0", 1);  // or PoCL hides the host's own divisions by zero
    // Otherwise PoCL ignores the code in a program's binary, and compiles each kernel again at its first launch.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    if (!linker_is_on_path()) {
        const std::string path = environment("PATH");
        setenv("PATH", (path + (path.empty() ? "" : ":") + "/usr/bin:/bin").c_str(), 1);
    }
    own_folder() = make_own_folder();
    if (own_folder().empty()) return;
    setenv("POCL_CACHE_DIR", own_folder().c_str(), 1);
    std::atexit(remove_own_folder);
    std::at_quick_exit(remove_own_folder);
}

}  // namespace

void prepare_drivers() {
    static std::once_flag once;
    std::call_once(once, prepare_once);
}

const std::string& compiler_folder() { return own_folder(); }

void require_pocl_tools(std::size_t source_bytes) {
    // PoCL writes the source with its headers expanded, and LLVM ends the process if that fails.
    const std::size_t needed_kib = 1024 + 2 * source_bytes / 1024;
    if (process_limit(RLIMIT_FSIZE) / 1024 < needed_kib) {
        throw Error(Exit::cannot_write,
                    "the file size limit is too small for PoCL to compile the model\n"
                    "raise ulimit -f to at least " +
                        std::to_string(needed_kib) + " KiB");
    }
    if (own_folder().empty()) {
        throw Error(Exit::no_resources,
                    "PoCL has no folder to compile in\n"
                    "set TMPDIR to one that is writable, has 32 MiB free and is not mounted noexec");
    }
    if (!linker_is_on_path()) {
        throw Error(Exit::no_resources,
                    "PoCL needs the linker ld, which is not on PATH\ninstall it: apt install binutils");
    }
}

}  // namespace nefsim::device
