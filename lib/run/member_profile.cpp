#include "run/member_profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace nefsim::run {
namespace {

/// What stands before the last dot, or nothing.
std::string outer(const std::string& name) {
    const std::size_t dot = name.rfind('.');
    return dot == std::string::npos ? "" : name.substr(0, dot);
}

class Tree {
public:
    Tree(const std::vector<ir::Member>& members, const MemberFigures& figures) : posts_(figures.posts) {
        std::map<std::string, const Location*> first_places;
        std::set<std::string> with_several_places;
        for (const ir::Member& member : members) {
            if (member.part_of != ir::no_member) continue;
            for (std::string network = parent_of(name_of(member)); !network.empty(); network = outer(network)) {
                const auto [first, is_new] = first_places.emplace(network, &member.where);
                // Nobody writes a network of one connection, but a route may be that.
                if (is_new && member.kind != "connection") continue;
                const bool is_same =
                    first->second->line == member.where.line && first->second->column == member.where.column;
                (is_same ? generated_ : with_several_places).insert(network);
            }
        }
        for (const std::string& network : with_several_places) generated_.erase(network);
    }

    /// Without the ends that the graph adds to a connection's own name.
    std::string name_of(const ir::Member& member) const {
        if (member.kind != "connection" || posts_.contains(member.name)) return member.name;
        return member.name.substr(0, member.name.rfind(" ("));
    }

    /// Calls `add` with the member's line, and with those of the networks around it.
    void credit(std::string name, const auto& add) {
        for (std::string network = parent_of(name); !network.empty(); network = outer(network)) {
            if (generated_.contains(network)) name = network;
        }
        for (; !name.empty(); name = parent_of(name)) {
            const auto [line, is_new] = lines_.try_emplace(name, MemberLine{name});
            if (is_new) children_[parent_of(name)].push_back(&line->second);
            add(line->second);
        }
    }

    void list(const std::string& parent, std::size_t depth, std::vector<MemberLine>& lines) {
        std::vector<MemberLine*> own = children_[parent];
        std::ranges::stable_sort(own, std::greater(), [](const MemberLine* line) {
            return std::pair(line->step_share, line->build_seconds);
        });
        for (MemberLine* line : own) {
            line->depth = depth;
            line->is_network = children_.contains(line->name) || generated_.contains(line->name);
            lines.push_back(*line);
            list(line->name, depth + 1, lines);
        }
    }

private:
    /// The name "a.b->c" may be written in the network a or around it. Only its post tells.
    std::string parent_of(const std::string& name) const {
        const std::size_t arrow = name.find("->");
        const auto post = posts_.find(name);
        if (arrow == std::string::npos || post == posts_.end()) return outer(name);
        const std::string start = name.substr(arrow + 2, name.find_first_of(".[#", arrow) - arrow - 2);
        std::string network = outer(name.substr(0, arrow));
        while (!network.empty() && !post->second.starts_with(fmt::format("{}.{}", network, start)))
            network = outer(network);
        return network;
    }

    const std::map<std::string, std::string>& posts_;
    std::set<std::string> generated_;  // the networks whose members all stem from one place in the file
    std::map<std::string, MemberLine> lines_;
    std::map<std::string, std::vector<MemberLine*>> children_;
};

}  // namespace

std::vector<MemberLine> member_tree(const std::vector<ir::Member>& members, const std::vector<KernelProfile>& kernels,
                                    const MemberFigures& figures) {
    std::vector<double> seconds(members.size());
    double total = 0;
    for (const KernelProfile& kernel : kernels) {
        for (const auto& [member, cost] : kernel.members) {
            seconds[member] += cost;
            total += cost;
        }
    }
    Tree tree(members, figures);
    for (std::size_t id = 0; id < members.size(); ++id) {
        if (members[id].part_of != ir::no_member) continue;
        tree.credit(tree.name_of(members[id]), [&](MemberLine& line) {
            line.step_share += total > 0 ? seconds[id] / total : 0;
            line.device_bytes += figures.device_bytes[id];
        });
    }
    for (const auto& item : figures.build_seconds)
        tree.credit(item.first, [&](MemberLine& line) { line.build_seconds += item.second; });
    for (const auto& item : figures.probe_bytes)
        tree.credit(item.first, [&](MemberLine& line) { line.probe_bytes += item.second; });
    std::vector<MemberLine> lines;
    tree.list("", 0, lines);
    return lines;
}

}  // namespace nefsim::run
