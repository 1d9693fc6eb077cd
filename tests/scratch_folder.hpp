#pragma once
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace nefsim::tests {

/// An empty folder that is removed with all its content.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directory(path_); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }
    std::string operator/(const std::string& name) const { return path_ + "/" + name; }

    /// The files at any depth, by their relative paths, sorted.
    std::vector<std::string> files() const {
        std::vector<std::string> names;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(path_)) {
            if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path_));
        }
        std::ranges::sort(names);
        return names;
    }

private:
    std::string path_ = temporary_name(std::filesystem::temp_directory_path() / "nefsim-test");
};

}  // namespace nefsim::tests
