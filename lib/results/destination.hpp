#pragma once
#include <string>

#include "support/files.hpp"

namespace nefsim::results {

Error cannot_write(const std::string& path, const std::string& cause);

/// The sole right to write one result file, held through a lock on FILE.lock, which is removed afterwards.
/// Claim it before the build, so that a bad -o is reported at once. The result itself is not touched.
class Destination {
public:
    /// For -o. Throws Error: bad input if `path` exists and `replace` is false; cannot write if another run is writing
    /// it, if it is not a plain file, or if its folder is missing or read-only. Only a command that `can_resume`
    /// is advised to.
    static Destination named(const std::string& path, bool replace, bool can_resume = true);
    /// The first free one of MODEL.h5, MODEL-2.h5, ... in the working folder, for the model file `model_path`.
    static Destination first_free(const std::string& model_path);
    /// The latter if `path` is empty, and else the former.
    static Destination claim(const std::string& path, bool replace, const std::string& model_path) {
        return path.empty() ? first_free(model_path) : named(path, replace);
    }

    Destination(Destination&&) noexcept = default;
    Destination& operator=(Destination&&) = delete;
    ~Destination();

    /// As the user would write it.
    const std::string& path() const { return path_; }
    /// The same with a symbolic link followed, so that renaming onto it keeps the link.
    const std::string& target() const { return target_; }

private:
    explicit Destination(std::string path);
    bool try_lock();

    std::string path_;
    std::string target_;
    Descriptor lock_;
};

}  // namespace nefsim::results
