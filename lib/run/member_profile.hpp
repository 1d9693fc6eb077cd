// What each of a model's networks and members costs.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "run/profile.hpp"

namespace nefsim::run {

struct MemberFigures {
    std::map<std::string, std::string> posts;          // the full name of each connection's
    std::map<std::string, double> build_seconds;       // by name
    std::map<std::string, std::uint64_t> probe_bytes;  // of the samples that the result holds
    std::vector<std::uint64_t> device_bytes;           // by `ir::MemberId`
};

struct MemberLine {
    std::string name;  // in full
    std::size_t depth = 0;
    bool is_network = false;  // its figures include those of the deeper lines that follow it
    double build_seconds = 0, step_share = 0;
    std::uint64_t device_bytes = 0, probe_bytes = 0;
};

/// Each network before its members, and the costliest first among equals. Members of one name share a line, and a
/// prebuilt network, a route or a rule's entry is one line.
std::vector<MemberLine> member_tree(const std::vector<ir::Member>& members, const std::vector<KernelProfile>& kernels,
                                    const MemberFigures& figures);

}  // namespace nefsim::run
