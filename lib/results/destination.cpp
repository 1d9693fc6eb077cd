#include "results/destination.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "support/output_file.hpp"

namespace nefsim::results {
namespace {

bool is_taken(const std::string& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0;
}

bool is_at(const Descriptor& file, const std::string& path) {
    struct stat held {};
    struct stat named {};
    return fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

}  // namespace

Error cannot_write(const std::string& path, const std::string& cause) {
    return {Exit::cannot_write, fmt::format("cannot write the result '{}': {}", path, cause)};
}

Destination::Destination(std::string path) : path_(std::move(path)), target_(follow_links(path_)) {}

Destination::~Destination() {
    // A file with content is somebody else's, and only happens to have this name.
    struct stat status {};
    if (lock_ && fstat(lock_.get(), &status) == 0 && status.st_size == 0) unlink((target_ + ".lock").c_str());
}

bool Destination::try_lock() {
    const std::string name = target_ + ".lock";
    while (true) {
        Descriptor file(open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
        if (!file) throw cannot_write(path_, errno == ENOENT ? "its folder does not exist" : describe_errno(errno));
        // Any other failure means a file system without locks, where going on unlocked is the best that can be done.
        if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
        // The last holder may have removed the file between our opening and our locking it.
        if (is_at(file, name)) {
            lock_ = std::move(file);
            return true;
        }
    }
}

Destination Destination::named(const std::string& path, bool replace, bool can_resume) {
    if (path.empty()) throw Error(Exit::bad_input, "the name of the result file is empty");
    struct stat status {};
    if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
        throw cannot_write(path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a plain file");
    }
    Destination destination(path);
    if (!destination.try_lock()) {
        throw cannot_write(path, "another run is writing it\nwait for that run, or choose another name with -o");
    }
    if (is_taken(destination.target_)) {
        if (!replace) {
            throw Error(Exit::bad_input,
                        fmt::format("'{}' already exists\npass --force to replace it, {}or choose another name", path,
                                    can_resume ? "--resume to continue it, " : ""));
        }
        if (access(path.c_str(), W_OK) != 0) throw cannot_write(path, describe_errno(errno));
    }
    return destination;
}

Destination Destination::first_free(const std::string& model_path) {
    const std::string stem = std::filesystem::path(model_path).stem();
    for (std::size_t number = 1;; ++number) {
        const std::string path = number == 1 ? stem + ".h5" : fmt::format("{}-{}.h5", stem, number);
        if (is_taken(path)) continue;
        Destination destination(path);
        if (destination.try_lock() && !is_taken(path)) return destination;
    }
}

}  // namespace nefsim::results
