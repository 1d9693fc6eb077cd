#include "results/raw_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "support/hdf5.hpp"

namespace nefsim::results {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr const char* temporary_suffix = ".nefsim-new";
constexpr const char* store_less =
    "store less: use sample_every, reduce or a window on the probes, --probe, or fewer steps";

}  // namespace

RawFile::RawFile(const Destination& destination, const Layout& layout)
    : path_(destination.path()), target_(destination.target()), temporary_(target_ + temporary_suffix) {
    // The destination's lock covers this name too, so a file of that name was left by a killed run.
    unlink(temporary_.c_str());
    check_room(skeleton_bytes(layout));
    try {
        const std::scoped_lock lock(hdf5::library_mutex);
        offsets_ = write_skeleton(temporary_, layout);
        file_ = Descriptor(open(temporary_.c_str(), O_RDWR | O_CLOEXEC));
        require(static_cast<bool>(file_));
        reserve();
        if (!find_outcome(layout, Status::running, 0)) throw hdf5::Failure("what was written cannot be read back");
    } catch (const hdf5::Failure& failure) {
        discard();
        throw cannot_write(path_, failure.what());
    } catch (...) {
        discard();
        throw;
    }
}

RawFile::RawFile(const Destination& destination, Offsets offsets)
    : path_(destination.path()),
      target_(destination.target()),
      offsets_(std::move(offsets)),
      file_(open(target_.c_str(), O_RDWR | O_CLOEXEC)) {
    require(static_cast<bool>(file_));
}

bool RawFile::find_outcome(const Layout& layout, Status status, std::uint64_t steps) {
    const std::optional<Offsets::Outcome> places = results::find_outcome(file_, layout);
    if (!places) return false;
    offsets_.outcome = *places;
    std::string text(status_width, '\0');
    std::uint64_t count = 0;
    read(places->status, text.data(), text.size());
    read(places->steps, &count, sizeof count);
    return text == padded(status) && count == steps;
}

RawFile::~RawFile() { discard(); }

void RawFile::discard() const {
    if (!temporary_.empty()) hdf5::remove_unfinished(temporary_);
}

void RawFile::require(bool succeeded) const {
    if (!succeeded) throw cannot_write(path_, describe_errno(errno));
}

void RawFile::check_room(double bytes) const {
    constexpr double largest_offset = 0x1p62;
    if (bytes > largest_offset) {
        throw cannot_write(path_, fmt::format("no disk has space for {:.2g} bytes\n{}", bytes, store_less));
    }
    const auto needed = static_cast<std::uint64_t>(bytes);
    // Going past this limit would kill the process.
    if (const std::uint64_t limit = process_limit(RLIMIT_FSIZE); needed > limit) {
        throw cannot_write(path_, fmt::format("it needs {}, but the file size limit (ulimit -f) is {}\n{}",
                                              describe_bytes(needed), describe_bytes(limit), store_less));
    }
    const std::filesystem::path folder = std::filesystem::path(target_).replace_filename(".");
    struct statvfs disk {};
    if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return;  // it does not tell
    if (const std::uint64_t free = disk.f_bavail * disk.f_frsize; needed > free) {
        throw cannot_write(path_, fmt::format("it needs {}, but the disk has only {} of free space\n{}",
                                              describe_bytes(needed), describe_bytes(free), store_less));
    }
}

void RawFile::reserve() const {
    struct stat status {};
    require(fstat(file_.get(), &status) == 0);
    // Not posix_fallocate, which writes to every block where the file system cannot reserve.
    while (fallocate(file_.get(), 0, 0, status.st_size) != 0) {
        if (errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) return;
        require(errno == EINTR);
    }
}

void RawFile::read(std::uint64_t offset, void* data, std::size_t size) const {
    require(file_.read_at(offset, data, size));
}

void RawFile::write(std::uint64_t offset, const void* data, std::size_t size) const {
    require(file_.write_at(offset, data, size));
}

void RawFile::write_steps(std::uint64_t steps) const { write(offsets_.outcome.steps, &steps, sizeof steps); }

void RawFile::write_outcome(Status status, std::uint64_t steps, bool stopped) const {
    write_steps(steps);
    const std::int64_t flag = stopped ? 1 : 0;
    write(offsets_.outcome.stopped, &flag, sizeof flag);
    // The status comes last: it vouches for the rest.
    write(offsets_.outcome.status, padded(status).data(), status_width);
}

void RawFile::write_run_outcomes(std::size_t first, std::span<const RunOutcome> outcomes) const {
    std::vector<std::uint64_t> steps;
    std::vector<std::uint8_t> stopped;
    std::string statuses;
    for (const RunOutcome& outcome : outcomes) {
        steps.push_back(outcome.steps);
        stopped.push_back(outcome.stopped ? 1 : 0);
        statuses += to_text(outcome.status);
        statuses.resize(steps.size() * status_width, '\0');
    }
    write(offsets_.by_run.steps + 8 * first, steps.data(), 8 * steps.size());
    write(offsets_.by_run.stopped + first, stopped.data(), stopped.size());
    write(offsets_.by_run.status + status_width * first, statuses.data(), statuses.size());
}

void RawFile::copy(std::uint64_t offset, const RawFile& source, std::uint64_t source_offset, std::uint64_t size) const {
    std::uint64_t done = 0;
    while (done < size) {
        auto from = static_cast<off64_t>(source_offset + done);
        auto to = static_cast<off64_t>(offset + done);
        const ssize_t moved = copy_file_range(source.file_.get(), &from, file_.get(), &to, size - done, 0);
        if (moved <= 0) break;
        done += static_cast<std::uint64_t>(moved);
    }
    // Not every kernel and file system can copy by itself. A real fault will show again here.
    std::vector<char> buffer(std::min(size - done, mebibyte));
    while (done < size) {
        const std::size_t part = std::min<std::uint64_t>(size - done, buffer.size());
        require(source.file_.read_at(source_offset + done, buffer.data(), part));
        write(offset + done, buffer.data(), part);
        done += part;
    }
}

void RawFile::release(std::uint64_t offset, std::uint64_t size) const {
    if (size < mebibyte) return;
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}

void RawFile::flush() const { require(Descriptor(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)).close()); }

void RawFile::sync() const { require(fdatasync(file_.get()) == 0 || errno == EINVAL || errno == ENOSYS); }

void RawFile::publish() {
    require(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
}

void RawFile::close() { require(file_.close()); }

}  // namespace nefsim::results
