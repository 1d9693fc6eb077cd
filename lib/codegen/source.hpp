// Puts a program together from the files in kernels/.
#pragma once
#include <set>
#include <string>
#include <vector>

#include "target/machine.hpp"

namespace nefsim::codegen {

using Defines = std::vector<std::pair<std::string, std::string>>;

class Source {
public:
    void define(const Defines& defines);
    void undefine(const Defines& defines);
    void include(const std::string& path);
    void include_once(const std::string& path) {
        if (is_new(path)) include(path);
    }
    /// True only the first time.
    bool is_new(const std::string& part) { return parts_.insert(part).second; }

    /// What every program begins with. `series` is text for SERIES; the counts are those of the buffers of weights.
    void add_common(const target::Machine& machine, bool is_general, const std::string& series, std::size_t fixed,
                    std::size_t learned);

    std::string text;

private:
    std::set<std::string> parts_;
};

}  // namespace nefsim::codegen
