#include "run/member_profile.hpp"

#include <algorithm>
#include <set>

namespace nefsim::run {
namespace {

constexpr std::size_t longest_listed_array = 16;

/// What stands before the last dot, or nothing.
std::string_view outer(std::string_view name) {
    name = name.substr(0, name.find('['));
    const std::size_t dot = name.rfind('.');
    return dot == name.npos ? "" : name.substr(0, dot);
}

bool is_numbered(std::string_view name) {
    const std::string_view last = name.substr(name.rfind('.') + 1);
    return !last.empty() && last.find_first_not_of("0123456789") == last.npos;
}

class Tree {
public:
    explicit Tree(const std::vector<ir::Member>& members) {
        std::map<std::string_view, std::size_t> numbered;
        for (const ir::Member& member : members) {
            if (member.kind != "node" && member.kind != "ensemble") continue;
            for (std::string_view name = member.name; !outer(name).empty(); name = outer(name)) {
                const bool is_new = name == member.name || !networks_.contains(name);
                if (is_numbered(name) && is_new && ++numbered[outer(name)] > longest_listed_array)
                    arrays_.emplace(outer(name));
                if (name != member.name) networks_.emplace(name);
                if (outer(outer(name)).empty()) networks_.emplace(outer(name));
            }
        }
    }

    /// Calls `add` with the member's line, and with those of the networks around it.
    void credit(std::string_view name, const auto& add) {
        for (name = folded(name); !name.empty(); name = parent_of(name)) {
            const auto [line, is_new] = lines_.try_emplace(std::string(name), MemberLine{std::string(name)});
            if (is_new) children_[std::string(parent_of(name))].push_back(&line->second);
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
            line->is_network = networks_.contains(line->name);
            lines.push_back(*line);
            list(line->name, depth + 1, lines);
        }
    }

private:
    /// A connection without a name belongs to the innermost network that holds both its ends.
    std::string_view parent_of(std::string_view name) const {
        const std::size_t arrow = name.find("->");
        const auto holds_post = [&](std::string_view network) {
            return arrow == name.npos || name.substr(arrow + 2).starts_with(std::string(network) + ".");
        };
        std::string_view network = outer(name.substr(0, arrow));
        while (!network.empty() && !(networks_.contains(network) && holds_post(network))) network = outer(network);
        return network;
    }

    std::string_view folded(std::string_view name) const {
        for (std::string_view network = parent_of(name); !network.empty(); network = parent_of(network)) {
            if (arrays_.contains(network)) name = network;
        }
        return name;
    }

    std::set<std::string, std::less<>> networks_, arrays_;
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
    Tree tree(members);
    for (std::size_t id = 0; id < members.size(); ++id) {
        if (members[id].part_of != ir::no_member) continue;
        tree.credit(members[id].name, [&](MemberLine& line) {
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
