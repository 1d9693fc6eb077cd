#include "model/pointers/routing.hpp"

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/pointers/expression.hpp"
#include "model/pointers/wiring.hpp"
#include "model/prebuilt/recipes.hpp"
#include "model/repetition.hpp"

namespace nefsim::model::pointers {
namespace {

using namespace prebuilt;

class Router {
public:
    Router(const Ensemble& settings, Network& network, Reading& reading)
        : settings_(settings), network_(network), reading_(reading) {}

    void read_rules(const Item& section, Scope& scope) {
        Named& member = network_.add("rules", section);
        std::map<std::string, std::pair<Item, Scope>> rules;
        bool complete = true;
        for (const Item& entry : section.entries()) {
            complete &= for_each_turn(entry, scope, [&](Scope& turn) {
                const std::string name = read_name(entry->key, entry, turn);
                if (rules.try_emplace(name, Item{entry.json, section.path + "." + name}, turn.kept()).second) return;
                fail(entry,
                     "has the name {}, which another rule has\n"
                     "with \"for\", put its variables into the name, as in \"step_{{i}}\"",
                     in_quotes(name));
            });
        }
        if (!complete) throw AlreadyReported{};
        std::vector<std::string> names;
        for (const auto& rule : rules) names.push_back(rule.first);
        member.prebuilt = make_selection(section, names, scope);

        std::set<const Json*> failed;  // entries whose further turns would repeat a problem
        std::size_t index = 0;
        for (auto& entry : rules) {
            const Item& rule = entry.second.first;
            const std::size_t failures = reading_.diagnostics.failures();
            const auto own = [&](const char* port) { return part_of(member.prebuilt->ports.at(port), index); };
            if (!failed.contains(rule.json)) {
                reading_.diagnostics.attempt([&] {
                    read_rule(rule, "rules." + entry.first, own("utilities"), own("activities"), entry.second.second);
                });
            }
            if (reading_.diagnostics.failures() > failures) failed.insert(rule.json);
            ++index;
        }
    }

    /// `group` is "routes", or a rule's "then" with the `activity` that lets it through.
    void read_entries(const Item& entries, const std::string& group, const End* activity, Scope& scope) {
        std::map<std::string, std::size_t> uses;
        for (const Item& entry : entries.entries()) {
            reading_.diagnostics.attempt([&] {
                const std::string reference = fill_braces(entry->key, entry, scope);
                // A name in the file has no brackets, and a dot would start an inner network.
                std::string name = fmt::format("{}[{}]", group, reference);
                std::replace(name.begin() + std::ssize(group), name.end(), '.', '/');
                if (const std::size_t count = ++uses[name]; count > 1) name += fmt::format("#{}", count);
                wire(entry, name, scope, [&](Wiring& wiring) {
                    const End target = wiring.target(reference);
                    const Sum sum =
                        read_sum(entry, target.slice.count == 1 ? Wanted::scalar : Wanted::pointer, scope, &wiring);
                    activity != nullptr ? wiring.deliver_if(*activity, sum, target) : wiring.deliver(sum, target);
                });
            });
        }
    }

private:
    void wire(const Item& item, const std::string& name, Scope& scope, const std::function<void(Wiring&)>& work) {
        const std::size_t first = reading_.description.ensembles.size();
        Wiring wiring(item, name, network_, settings_, scope);
        work(wiring);
        check_generated(first, item, scope);
    }

    std::shared_ptr<Prebuilt> make_selection(const Item& section, const std::vector<std::string>& names, Scope& scope) {
        auto selection = std::make_shared<Prebuilt>(
            Prebuilt{network_.prefix + "rules", section->where, derived_seed(network_.seed, "rules"), section.path});
        if (names.empty()) return selection;
        const std::size_t first = reading_.description.ensembles.size();
        const auto count = static_cast<double>(names.size());
        Maker net(*selection, reading_.description);
        Maker ganglia = net.add_network("bg");
        Maker thalamus = net.add_network("thalamus");
        make_basal_ganglia(ganglia, *types::make_object("BasalGanglia", {{"dimensions", count}}), settings_);
        make_thalamus(thalamus, *types::make_object("Thalamus", {{"dimensions", count}, {"threshold", 0.2}}),
                      settings_);
        net.connect(net.add_port("utilities", names.size()), ganglia.port("input"), {.synapse = types::lowpass(0.002)});
        net.connect(ganglia.port("output"), thalamus.port("input"), {.synapse = types::lowpass(0.008)});
        net.adopt_port("activities", thalamus.port("output"));
        for (const auto& port : selection->ports) reading_.node_labels[port.second.index] = names;
        check_generated(first, section, scope);
        return selection;
    }

    void read_rule(const Item& rule, const std::string& name, const End& utility, const End& activity, Scope& scope) {
        Fields fields(rule, keys().action_rule, scope);
        fields.with("if", [&](const Item& condition) {
            wire(condition, name + ".if", scope,
                 [&](Wiring& wiring) { wiring.deliver(read_sum(condition, Wanted::scalar, scope, &wiring), utility); });
        });
        fields.with("then", [&](const Item& effects) { read_entries(effects, name + ".then", &activity, scope); });
    }

    const Ensemble& settings_;
    Network& network_;
    Reading& reading_;
};

}  // namespace

void read_routing(Fields& fields, const EnsembleDraft& defaults, Network& network) {
    if (!defaults.is_sound) {
        network.lacks_names = network.lacks_names || fields.has("rules");
        return;
    }
    Router router(defaults.ensemble, network, fields.scope().reading());
    fields.with("rules", [&](const Item& rules) { router.read_rules(rules, fields.scope()); });
    fields.with("routes", [&](const Item& routes) { router.read_entries(routes, "routes", nullptr, fields.scope()); });
}

}  // namespace nefsim::model::pointers
