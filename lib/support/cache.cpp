#include "support/cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <memory>
#include <vector>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/rounding.hpp"

// An entry is a file holding the bytes and then a checksum of them and of the key. It is written straight under its
// final name: the checksum makes a half-written one a miss, and a kill leaves no temporary file behind.
namespace nefsim {
namespace {

using Section = Cache::Section;

constexpr std::array all_sections{Section::decoders, Section::programs};
constexpr std::string_view entry_suffix = ".nefsim";
constexpr std::uint64_t disk_block = 4096;
constexpr std::time_t hour = 3600;

std::string section_folder(const std::string& folder, Section section) {
    return folder + (section == Section::decoders ? "/decoders" : "/programs");
}

std::string entry_path(const std::string& folder, Section section, const Digest& key) {
    return fmt::format("{}/{}{}", section_folder(folder, section), key.hex(), entry_suffix);
}

std::string ledger_path(const std::string& folder) { return folder + "/nefsim-usage"; }

bool is_entry_name(std::string_view name) {
    constexpr std::size_t digits = 32;
    return name.find_first_not_of("0123456789abcdef") == digits && name.substr(digits) == entry_suffix;
}

Digest checksum(Digest key, std::string_view bytes) { return key.add(bytes); }

Descriptor create_entry(const std::string& folder, Section section, const std::string& path) {
    const auto create = [&] { return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666); };
    int number = create();
    if (number < 0 && errno == ENOENT && make_folders(section_folder(folder, section))) number = create();
    // An entry in the way was a miss. Each writer gets a file of its own, so that their bytes cannot mix.
    if (number < 0 && errno == EEXIST && (unlink(path.c_str()) == 0 || errno == ENOENT)) number = create();
    return Descriptor(number);
}

struct Entry {
    std::string path;
    std::uint64_t bytes = 0;
    std::pair<std::time_t, long> last_use;  // seconds since 1970, and nanoseconds
};

auto moment(const timespec& time) { return std::pair(time.tv_sec, time.tv_nsec); }

/// The entries of some sections. Whatever else is in their folders is not ours.
std::vector<Entry> list(const std::string& cache_folder, std::span<const Section> sections = all_sections) {
    std::vector<Entry> entries;
    for (const Section section : sections) {
        const std::string folder = section_folder(cache_folder, section);
        const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
        if (!stream) continue;
        while (const dirent* item = readdir(stream.get())) {
            const char* name = item->d_name;
            struct stat status {};
            if (!is_entry_name(name) || fstatat(dirfd(stream.get()), name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
            entries.push_back({fmt::format("{}/{}", folder, name),
                               static_cast<std::uint64_t>(std::max<off_t>(status.st_blocks * 512, status.st_size)),
                               std::max(moment(status.st_mtim), moment(status.st_atim))});
        }
    }
    return entries;
}

std::uint64_t total_bytes(const std::vector<Entry>& entries) {
    std::uint64_t bytes = 0;
    for (const Entry& entry : entries) bytes += entry.bytes;
    return bytes;
}

/// Saves listing the whole cache after every build. Processes may lose each other's updates; that only delays a trim.
struct Ledger {
    std::uint64_t counted = 0;  // bytes at the last listing
    std::uint64_t added = 0;    // since then
};

std::optional<Ledger> read_ledger(const std::string& folder) {
    const Descriptor file(open(ledger_path(folder).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    Ledger ledger;
    return file && file.read_at(0, &ledger, sizeof ledger) ? std::optional(ledger) : std::nullopt;
}

void write_ledger(const std::string& folder, const Ledger& ledger) {
    const int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const Descriptor file(open(ledger_path(folder).c_str(), flags, 0666));
    if (file && sizeof ledger <= process_limit(RLIMIT_FSIZE)) file.write_at(0, &ledger, sizeof ledger);
}

}  // namespace

Cache::Cache(std::string folder, std::uint64_t limit) : folder_(std::move(folder)), limit_(limit) {}

Cache::~Cache() {
    if (added_bytes_ == 0) return;
    std::optional<Ledger> ledger = read_ledger(folder_);
    if (ledger) ledger->added += added_bytes_;
    // The ledger drifts, so count again now and then even below the limit.
    if (ledger && ledger->counted + ledger->added <= limit_ && ledger->added <= limit_ / 32) {
        write_ledger(folder_, *ledger);
    } else {
        trim();
    }
}

std::string Cache::default_folder() {
    if (std::string folder = environment("NEFSIM_CACHE"); !folder.empty()) return folder;
    if (const std::string base = environment("XDG_CACHE_HOME"); !base.empty()) return base + "/nefsim";
    if (const std::string home = environment("HOME"); !home.empty()) return home + "/.cache/nefsim";
    return "";
}

std::uint64_t Cache::default_limit() { return environment_size("NEFSIM_CACHE_LIMIT").value_or(std::uint64_t{4} << 30); }

std::optional<std::string> Cache::get(Section section, const Digest& key) const {
    if (!enabled()) return std::nullopt;
    const Descriptor file(open(entry_path(folder_, section, key).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size < sizeof(Digest) || size > host_memory() / 2) return std::nullopt;

    std::string bytes(size, '\0');
    if (!file.read_at(0, bytes.data(), size)) return std::nullopt;
    Digest stored;
    std::memcpy(&stored, bytes.data() + size - sizeof stored, sizeof stored);
    bytes.resize(size - sizeof stored);
    if (stored != checksum(key, bytes)) return std::nullopt;

    // Eviction goes by the time of last use, which many file systems record rarely or never.
    if (std::max(status.st_atime, status.st_mtime) + hour < std::time(nullptr)) futimens(file.get(), nullptr);
    return bytes;
}

void Cache::put(Section section, const Digest& key, std::string_view bytes) const {
    const std::uint64_t size = bytes.size() + sizeof(Digest);
    // Writing past `ulimit -f` would kill the process.
    if (!enabled() || unwritable_ || size > std::min(limit_, process_limit(RLIMIT_FSIZE))) return;
    const std::string path = entry_path(folder_, section, key);
    const Descriptor file = create_entry(folder_, section, path);
    if (!file) {
        if (errno == EACCES || errno == EROFS || errno == ENOSPC || errno == EDQUOT) unwritable_ = true;
        return;
    }
    const Digest sum = checksum(key, bytes);
    if (!file.write_at(0, bytes.data(), bytes.size()) || !file.write_at(bytes.size(), &sum, sizeof sum)) {
        unlink(path.c_str());
    }
    added_bytes_ += round_up(size, disk_block);
}

Cache::Usage Cache::usage(Section section) const {
    if (!enabled()) return {};
    const std::vector<Entry> entries = list(folder_, {&section, 1});
    return {entries.size(), total_bytes(entries)};
}

void Cache::trim() const {
    if (!enabled()) return;
    std::vector<Entry> entries = list(folder_);
    std::uint64_t bytes = total_bytes(entries);
    if (bytes > limit_) {
        const std::uint64_t goal = limit_ - limit_ / 8;  // leaves room, so that the next build need not trim again
        std::ranges::sort(entries, {}, &Entry::last_use);
        for (const Entry& entry : entries) {
            if (bytes <= goal) break;
            if (unlink(entry.path.c_str()) == 0 || errno == ENOENT) bytes -= entry.bytes;
        }
    }
    write_ledger(folder_, {bytes, 0});
    added_bytes_ = 0;
}

Cache::Usage Cache::clear() const {
    Usage removed;
    if (!enabled()) return removed;
    for (const Entry& entry : list(folder_)) {
        if (unlink(entry.path.c_str()) != 0) continue;
        ++removed.entries;
        removed.bytes += entry.bytes;
    }
    for (const Section section : all_sections) rmdir(section_folder(folder_, section).c_str());  // only if it is empty
    unlink(ledger_path(folder_).c_str());
    added_bytes_ = 0;
    return removed;
}

}  // namespace nefsim
