#include "run/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace nefsim::run {
namespace {

/// `name` with * for each number, which is all that the members of an array differ in.
std::string family_of(const std::string& name) {
    std::string family;
    for (const char c : name) {
        const bool is_digit = c >= '0' && c <= '9';
        if (!is_digit || !family.ends_with('*')) family += is_digit ? '*' : c;
    }
    return family;
}

struct Family {
    std::string pattern;
    std::vector<ir::MemberId> members;
    double cost = 0;
};

std::vector<Family> families_of(std::span<const plan::MemberCost> costs, const std::vector<ir::Member>& members) {
    std::map<ir::MemberId, double> distinct;
    for (const auto& [id, cost] : costs) distinct[id] += cost;
    std::vector<Family> families;
    std::unordered_map<std::string, std::size_t> places;
    for (const auto& [id, cost] : distinct) {
        const auto [place, is_new] = places.try_emplace(family_of(members[id].name), families.size());
        if (is_new) families.push_back({place->first, {}});
        families[place->second].members.push_back(id);
        families[place->second].cost += cost;
    }
    std::ranges::stable_sort(families, std::greater(), &Family::cost);
    return families;
}

std::string family_text(const Family& family, const std::vector<ir::Member>& members) {
    constexpr std::size_t most_named = 3;
    if (family.members.size() > most_named) return fmt::format("{} ({})", family.pattern, family.members.size());
    std::string text;
    for (const ir::MemberId id : family.members) text += (text.empty() ? "" : ", ") + members[id].name;
    return text;
}

}  // namespace

void Phases::add(const std::string& name, double seconds) {
    const auto known = std::ranges::find(phases_, name, &Phase::name);
    if (known == phases_.end()) {
        phases_.push_back({name, seconds});
    } else {
        known->seconds += seconds;
    }
}

double Phases::total() const {
    double seconds = 0;
    for (const Phase& phase : phases_) seconds += phase.seconds;
    return seconds;
}

std::vector<KernelProfile> merge_by_name(std::vector<KernelProfile> kernels) {
    std::vector<KernelProfile> merged;
    std::unordered_map<std::string, std::size_t> places;
    for (KernelProfile& kernel : kernels) {
        const auto [place, is_new] = places.try_emplace(kernel.name, merged.size());
        if (is_new) {
            merged.push_back(std::move(kernel));
            continue;
        }
        KernelProfile& total = merged[place->second];
        total.launches += kernel.launches;
        total.seconds += kernel.seconds;
        total.flops += kernel.flops;
        total.bytes += kernel.bytes;
        total.members.insert(total.members.end(), kernel.members.begin(), kernel.members.end());
    }
    std::ranges::stable_sort(merged, std::greater(), &KernelProfile::seconds);
    return merged;
}

std::string summarize_members(std::span<const plan::MemberCost> costs, const std::vector<ir::Member>& members) {
    constexpr std::size_t enough_characters = 60;
    std::string text;
    std::size_t left_out = 0;
    for (const Family& family : families_of(costs, members)) {
        if (text.size() < enough_characters) {
            text += (text.empty() ? "" : ", ") + family_text(family, members);
        } else {
            left_out += family.members.size();
        }
    }
    return printable(left_out == 0 ? text : fmt::format("{}, and {} more", text, left_out));
}

}  // namespace nefsim::run
