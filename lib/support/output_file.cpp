#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "support/letters.hpp"

namespace nefsim {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const std::string& path, int number) {
    return {Exit::cannot_write, fmt::format("cannot write '{}': {}", path, describe_errno(number))};
}

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

bool is_same_place(const std::string& one, const std::string& other) {
    std::error_code ignored;
    const auto resolved = [&](const std::string& name) {
        return fs::weakly_canonical(fs::absolute(follow_links(name), ignored), ignored);
    };
    return fs::equivalent(one, other, ignored) || resolved(one) == resolved(other);
}

}  // namespace

std::string follow_links(const std::string& path) {
    constexpr int most_links = 40;
    fs::path place = path;
    for (int i = 0; i < most_links; ++i) {
        std::error_code not_a_link;
        const fs::path next = fs::read_symlink(place, not_a_link);
        if (not_a_link) break;
        place = place.parent_path() / next;
    }
    return place;
}

bool is_stream(const std::string& path) {
    std::error_code ignored;
    return is_standard_output(path) || fs::is_other(path, ignored);
}

std::string first_line(const std::string& path, std::size_t most) {
    if (is_stream(path)) return {};
    std::string line(most + 1, '\0');
    std::ifstream(path).get(line.data(), static_cast<std::streamsize>(line.size()));
    return line.erase(line.find('\0'));
}

void check_output_path(const std::string& path, const Replacement& replacement, bool is_same_kind) {
    if (is_stream(path)) return;
    for (const std::string& other : replacement.in_use) {
        if (other.empty() || !is_same_place(path, other)) continue;
        throw Error(Exit::bad_input,
                    fmt::format("{} would replace '{}'\nchoose another name", replacement.subject, other));
    }
    std::error_code missing;
    if (fs::is_directory(path, missing)) throw cannot_write(path, EISDIR);
    if (access(fs::absolute(follow_links(path), missing).parent_path().c_str(), W_OK) != 0)
        throw cannot_write(path, errno);
    const std::uintmax_t size = fs::file_size(path, missing);
    if (missing || size == 0 || is_same_kind || replacement.force) return;
    throw Error(Exit::bad_input,
                fmt::format("{} would replace '{}', which is not {}\nchoose another name, or add --force",
                            replacement.subject, path, replacement.kind));
}

void refuse_extensions(const std::string& path, const std::vector<std::string>& others, const char* format,
                       const char* advice) {
    if (std::ranges::count(others, lower_case(fs::path(path).extension().string())) == 0) return;
    throw Error(Exit::bad_input,
                fmt::format("'{}' would hold {}, the only format of this command\n{}", path, format, advice));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
    if (is_standard_output(path_)) {
        file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (is_stream(path_)) {
        file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        target_ = follow_links(path_);
        temporary_ = temporary_name(target_);
        file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
    if (!file_) fail();
}

bool OutputFile::write(std::string_view text) {
    while (file_ && !text.empty()) {
        const ssize_t count = ::write(file_.get(), text.data(), text.size());
        if (count >= 0) {
            text.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EPIPE) {
            file_.close();
        } else if (errno != EINTR) {
            fail();
        }
    }
    return static_cast<bool>(file_);
}

void OutputFile::finish() {
    if (!file_.close() || (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0)) fail();
}

void OutputFile::discard() const {
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const { throw cannot_write(path_, errno); }

void write_file(const std::string& path, std::string_view content) {
    OutputFile file(path);
    file.write(content);
    file.finish();
}

}  // namespace nefsim
