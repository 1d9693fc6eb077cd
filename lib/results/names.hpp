#pragma once
#include <array>
#include <string>

namespace nefsim::results {

/// The groups whose arrays come from the build.
inline constexpr std::array built_groups{"build", "fingerprints", "tuning_order"};

/// A member's name as one part of an HDF5 path. It stays as it is, but for the slash that an index such as `[:n//2]`
/// brings into the name of an unnamed connection.
inline std::string link_name(const std::string& name) {
    if (name.empty() || name == ".") return "[" + name + "]";
    std::string link;
    for (const char letter : name) link += letter == '/' ? std::string("%2F") : std::string(1, letter);
    return link;
}

/// `member` is "connections/NAME" or "ensembles/NAME", with the name as the model spells it.
inline std::string member_path(const std::string& group, const std::string& member) {
    const std::size_t name = member.find('/') + 1;
    return group + "/" + member.substr(0, name) + link_name(member.substr(name));
}

}  // namespace nefsim::results
