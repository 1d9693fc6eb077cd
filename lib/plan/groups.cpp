#include <map>

#include "plan/work.hpp"

namespace nefsim::plan {

std::vector<Group> make_groups(const Work& work, std::vector<Form>& forms) {
    std::map<Digest, std::uint32_t> form_numbers;
    std::map<std::pair<Place, std::uint32_t>, std::vector<ir::OperatorId>> members;
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        Form form = work.lowering_of(id).form(id);
        if (form.templates.empty()) continue;
        const Digest key = form.digest().add(work.graph.operators[id].kind.index());
        const auto [found, is_new] = form_numbers.try_emplace(key, forms.size());
        if (is_new) forms.push_back(std::move(form));
        members[{work.schedule.places[id], found->second}].push_back(id);
    }
    std::vector<Group> groups;
    groups.reserve(members.size());
    for (auto& [key, operators] : members) groups.push_back({key.first, key.second, std::move(operators)});
    return groups;
}

}  // namespace nefsim::plan
