#pragma once
#include <string>

#include "results/layout.hpp"

namespace nefsim::results {

/// A member's name as one part of an HDF5 path. It stays as it is, but for the slash that an index such as `[:n//2]`
/// brings into the name of an unnamed connection.
inline std::string link_name(const std::string& name) {
    if (name.empty() || name == ".") return "[" + name + "]";
    std::string link;
    for (const char letter : name) link += letter == '/' ? std::string("%2F") : std::string(1, letter);
    return link;
}

inline const char* group_name(LearnedName::Kind kind) {
    return kind == LearnedName::Kind::connection ? "connections" : "ensembles";
}

/// Where a member is found below /learned or /build.
inline std::string member_path(const LearnedName& member) {
    return std::string(group_name(member.kind)) + "/" + link_name(member.name);
}

}  // namespace nefsim::results
