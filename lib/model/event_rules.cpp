#include "model/event_rules.hpp"

#include <algorithm>

#include "model/equations.hpp"
#include "model/formats/text.hpp"
#include "model/programs.hpp"
#include "model/values.hpp"
#include "types/equations.hpp"

namespace nefsim::model {
namespace {

using Names = std::set<std::string>;
using Parameters = std::vector<std::pair<std::string, types::Value>>;

Names names_used_by(const Item& item, Reading& reading) {
    ProgramText text;
    if (item->is(Json::Kind::text)) text.read_result(item, reading);
    return text.names();
}

class EventRule {
public:
    EventRule(const Item& item, Scope& scope) : item_(item) {
        for (const char* key : {"delta", "traces"}) {
            if (item->find(key) == nullptr) continue;
            fail(
                item.child(*item->find(key)), "cannot go with \"on_pre\" or \"on_post\"\n{}",
                "a rule acts either in every step or on spikes; one that acts on spikes keeps its traces in \"state\"");
        }
        Reading& reading = scope.reading();
        Fields fields(item, keys().event_rule_equations, scope);
        fields.with("state", [&](const Item& state) { state_ = claim(state, {"row", "column", "weight", "delay"}); });
        fields.with("parameters", [&](const Item& all) { parameters_ = claim(all, {"type", "initial_state"}); });
        fields.with("on_pre", [&](const Item& steps) { on_pre_.read_steps(steps, reading); });
        fields.with("on_post", [&](const Item& steps) { on_post_.read_steps(steps, reading); });
        fields.with("output", [&](const Item& output) { output_.read_result(output, reading); });
        fields.require_sound();
        for (const ProgramText* text : {&on_pre_, &on_post_, &output_}) {
            used_.merge(text->names());
            taken_.merge(text->assigned_names());
        }
    }

    ObjectPtr read(const Item& use, Scope& scope) {
        const types::Type& type = types::event_rule_from_equations();
        const Keys known = keys_of_use(type, parameters_);
        Fields fields(use, known, scope);
        Scope inner = scope.inside(item_);
        bind_parameters(fields, inner);
        types::ValueMap given = read_given(type, fields);
        inner.evaluate_parameters();

        auto equations = std::make_shared<types::Equations>();
        equations->name = item_->key;
        equations->only_sends = item_->find("on_pre") == nullptr;
        equations->size_in = read_rule_input(item_, used_.contains("error"), inner);
        equations->state = read_starts(state_, "synapse", inner);
        // A vector may be one value for each synapse, or a table that the equations index.
        try {
            compile(varying(inner, true), inner, *equations);
        } catch (const Error& error) {
            try {
                compile(varying(inner, false), inner, *equations);
            } catch (const Error&) {
                throw error;
            }
        }
        return finish_object(type, std::move(given), use, std::move(equations));
    }

private:
    std::vector<Item> claim(const Item& object, const Names& also_taken) {
        std::vector<Item> entries = object.entries();
        for (const Item& entry : entries) {
            require_identifier(entry);
            if (also_taken.contains(entry->key) || !taken_.insert(entry->key).second)
                fail(entry, "has a name that is taken\nchoose another");
        }
        return entries;
    }

    /// What differs between synapses and is no array stays out of the scope.
    void bind_parameters(Fields& fields, Scope& inner) {
        std::vector<Item> defaults;
        for (const Item& parameter : parameters_) {
            if (!fields.has(parameter->key)) defaults.push_back(parameter);
            fields.with(parameter->key, [&](const Item& given) {
                const auto by_position = read_by_position(given, fields.scope());
                bind(given,
                     by_position ? *by_position : read_value(given, fields.scope(), types::Category::distribution),
                     inner);
            });
        }
        std::erase_if(defaults, [&](const Item& parameter) {
            if (parameter->find("type") != nullptr) bind(parameter, read_value(parameter, inner), inner);
            return drawn_.contains(parameter->key);
        });
        std::vector<Item> by_position;
        for (const Item& parameter : defaults) {
            const auto is_place = [&](const std::string& name) {
                return (name == "row" || name == "column") && !taken_.contains(name) && inner.find(name) == nullptr;
            };
            if (std::ranges::none_of(names_used_by(parameter, inner.reading()), is_place)) continue;
            by_position.push_back(parameter);
            drawn_[parameter->key];
        }
        std::erase_if(defaults, [&](const Item& parameter) { return drawn_.contains(parameter->key); });
        derive(defaults, inner.reading());
        for (const Item& parameter : defaults) inner.declare(parameter);
        for (const Item& parameter : by_position) drawn_[parameter->key] = read_by_position(parameter, inner).value();
    }

    void bind(const Item& item, const types::Value& value, Scope& inner) {
        if (!value.is_object()) return inner.bind(item->key, value);
        if (value.object()->type->category != types::Category::distribution)
            fail(item, "must be numbers or a distribution, but is {}", types::to_text(value));
        drawn_[item->key] = value;
    }

    /// Takes the defaults that depend on what is drawn. Each synapse computes those for itself.
    void derive(std::vector<Item>& defaults, Reading& reading) {
        std::map<std::string, Item> found;
        const auto depends = [&](const Item& parameter, const auto& others) {
            return std::ranges::any_of(names_used_by(parameter, reading), [&](const std::string& name) {
                return name != parameter->key && others.contains(name);
            });
        };
        const auto take = [&](const Item& parameter) {
            return (depends(parameter, drawn_) || depends(parameter, found)) &&
                   found.emplace(parameter->key, parameter).second;
        };
        while (std::erase_if(defaults, take) > 0) {
        }
        while (!found.empty()) {
            const auto next =
                std::ranges::find_if(found, [&](const auto& entry) { return !depends(entry.second, found); });
            if (next == found.end()) fail(found.begin()->second, "depends on itself\ngive it a value of its own");
            derived_.assign(next->first, next->second, reading);
            found.erase(next);
        }
        used_.merge(derived_.names());
    }

    Parameters varying(Scope& inner, bool with_vectors) const {
        Parameters found;
        const Names derived = derived_.assigned_names();
        for (const Item& parameter : parameters_) {
            const std::string& name = parameter->key;
            if (!used_.contains(name) || derived.contains(name)) continue;
            const types::Value value = drawn_.contains(name) ? drawn_.at(name) : *inner.find(name);
            if (value.is_array()) require_finite(*value.array(), parameter);
            if (value.is_object() && value.object()->type->category == types::Category::distribution) {
                found.emplace_back(name, value);
            } else if (with_vectors && value.is_array() && value.array()->size() > 1 &&
                       flatten_thin(value.array())->rank() == 1) {
                found.emplace_back(name, flatten_thin(value.array()));
            }
        }
        return found;
    }

    void compile(Parameters parameters, Scope& inner, types::Equations& equations) const {
        const char* error = equations.size_in == types::RuleInput::none ? "no error" : "error";
        ProgramText::Signature signature{{}, {{"w", {}}}, {{"t", {}}, {"elapsed", {}}, {error, {}}}, false, false};
        for (const auto& [name, value] : parameters) signature.inputs.push_back({name, {}});
        for (const ir::NamedValues& state : equations.state) signature.state.push_back({state.name, {}});
        equations.synapse_parameters = std::move(parameters);
        std::string sent = "sent";
        while (used_.contains(sent) || taken_.contains(sent)) sent += "_";
        for (const auto& [programs, skipped] : {std::pair(&equations.learning, ""), {&equations.frozen, "w"}}) {
            ProgramText pre = derived_, post = derived_;
            pre.add_step(sent + " = w", item_);
            pre.add_steps(on_pre_, skipped);
            if (const Json* output = item_->find("output")) pre.assign(sent, item_.child(*output), inner.reading());
            pre.set_result(sent, item_);
            programs->on_pre = compile_scalar(pre, signature, inner, item_);
            post.add_steps(on_post_, skipped);
            post.set_result("w", item_);
            if (item_->find("on_post") != nullptr) programs->on_post = compile_scalar(post, signature, inner, item_);
        }
    }

    Item item_;
    std::vector<Item> parameters_, state_;
    ProgramText on_pre_, on_post_, output_, derived_;
    Names taken_{"w", "t", "elapsed", "error"}, used_;
    std::map<std::string, types::Value> drawn_;
};

}  // namespace

bool defines_event_rule(const Item& definition) {
    if (!definition->is(Json::Kind::object)) return false;
    const Json* kind = definition->find("kind");
    return (kind == nullptr || kind->text == "learning_rule") &&
           (definition->find("on_pre") != nullptr || definition->find("on_post") != nullptr);
}

void check_event_rule(const Item& definition, Scope& scope) {
    [[maybe_unused]] const EventRule rule(definition, scope);
}

ObjectPtr read_event_rule(const Item& definition, const Item& use, Scope& scope) {
    return EventRule(definition, scope).read(use, scope);
}

}  // namespace nefsim::model
