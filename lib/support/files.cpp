#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "support/environment.hpp"

namespace nefsim {
namespace {

/// Repeats a positioned read or write until all `size` bytes have moved.
template <class Byte, class Call>
bool transfer_all(Call call, int descriptor, std::uint64_t offset, Byte* data, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t moved = call(descriptor, data + done, size - done, static_cast<off_t>(offset + done));
        if (moved < 0 && errno == EINTR) continue;
        if (moved == 0) errno = EIO;
        if (moved <= 0) return false;
        done += static_cast<std::size_t>(moved);
    }
    return true;
}

/// The least number in `file` of the cgroup `group` and of those above it. "max" and missing files set no limit.
std::uint64_t cgroup_limit(const std::string& root, std::string group, const char* file) {
    std::uint64_t least = no_size_limit;
    while (true) {
        std::ifstream stream(fmt::format("{}{}/{}", root, group, file));
        if (std::uint64_t limit = 0; stream >> limit) least = std::min(least, limit);
        const std::size_t slash = group.rfind('/');
        if (slash == std::string::npos) return least;
        group.resize(slash);
    }
}

std::uint64_t cgroup_memory() {
    std::uint64_t least = no_size_limit;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        constexpr std::string_view version_2 = "0::";
        constexpr std::string_view version_1 = ":memory:";
        if (line.starts_with(version_2)) {
            least = std::min(least, cgroup_limit("/sys/fs/cgroup", line.substr(version_2.size()), "memory.max"));
        } else if (const std::size_t at = line.find(version_1); at != std::string::npos) {
            const std::string group = line.substr(at + version_1.size());
            least = std::min(least, cgroup_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
        }
    }
    return least;
}

std::uint64_t measure_host_memory() {
    const auto pages = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES));
    return std::min({pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)), cgroup_memory(),
                     process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA),
                     environment_size("NEFSIM_MEMORY_LIMIT").value_or(no_size_limit)});
}

}  // namespace

bool Descriptor::read_at(std::uint64_t offset, void* data, std::size_t size) const {
    return transfer_all(pread, number_, offset, static_cast<char*>(data), size);
}

bool Descriptor::write_at(std::uint64_t offset, const void* data, std::size_t size) const {
    return transfer_all(pwrite, number_, offset, static_cast<const char*>(data), size);
}

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

Error cannot(const char* verb, const std::string& path, const std::string& cause, const Location& where) {
    return {where, fmt::format("cannot {} '{}': {}", verb, path, cause)};
}

std::string read_file(const std::string& path, std::uint64_t limit, const Location& where) {
    const auto failure = [&](const std::string& cause) { return cannot("read", path, cause, where); };
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw failure(describe_errno(errno));
    // A device such as /dev/zero never ends, and would fill the memory before any limit is met.
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) throw failure("it is a device, not a file");

    limit = std::min(limit, host_memory() / 2);
    const auto check_size = [&](std::uint64_t size) {
        if (size > limit) throw failure("it is larger than the limit of " + describe_bytes(limit));
    };
    const auto expected = static_cast<std::size_t>(S_ISREG(status.st_mode) ? status.st_size : 0);
    check_size(expected);

    // The spare byte lets a read find the end without growing the buffer.
    std::string content(expected + 1, '\0');
    for (std::size_t size = 0;;) {
        if (size == content.size()) content.resize(std::min<std::uint64_t>(2 * size + 4096, limit + 1));
        const ssize_t count = read(file.get(), content.data() + size, content.size() - size);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) throw failure(describe_errno(errno));
        if (count == 0) {
            content.resize(size);
            return content;
        }
        size += static_cast<std::size_t>(count);
        check_size(size);
    }
}

bool make_folders(const std::string& path) {
    const auto make = [&] {
        struct stat status {};
        return mkdir(path.c_str(), 0777) == 0 ||
               (errno == EEXIST && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode));
    };
    if (make()) return true;
    const std::size_t slash = path.rfind('/');
    return errno == ENOENT && slash != std::string::npos && make_folders(path.substr(0, slash)) && make();
}

std::uint64_t process_limit(int resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : no_size_limit;
}

std::uint64_t host_memory() {
    static const std::uint64_t bytes = measure_host_memory();
    return bytes;
}

std::string describe_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024; ++unit) amount /= 1024;
    return amount < 100 ? fmt::format("{:.3g} {}", amount, units[unit]) : fmt::format("{:.0f} {}", amount, units[unit]);
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

std::string temporary_name(const std::string& path) {
    static std::atomic<unsigned> count = 0;
    // Process ids repeat among the hosts and containers that share a folder.
    std::uint32_t chance = 0;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0) chance = static_cast<std::uint32_t>(gethostid());
    return fmt::format("{}.{:08x}-{}-{}.tmp", path, chance, getpid(), count++);
}

}  // namespace nefsim
