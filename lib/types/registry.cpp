#include "types/registry.hpp"

#include <algorithm>

#include "expr/program.hpp"
#include "types/catalog.hpp"
#include "types/equations.hpp"
#include "types/neurons.hpp"

namespace nefsim::types {
namespace {

struct BuiltInTypes : Catalog {
    BuiltInTypes() {
        add_distributions(*this);
        add_synapses(*this);
        add_neuron_types(*this);
        add_solvers(*this);
        add_processes(*this);
        add_transforms(*this);
        add_learning_rules(*this);
        add_networks(*this);
    }
};

const Catalog& catalog() {
    static const BuiltInTypes types;
    return types;
}

Digest digest_of(const Equations& equations) {
    Digest digest;
    for (const auto& program : {equations.step, equations.rate, equations.measuring_step, equations.learning.on_pre,
                                equations.learning.on_post}) {
        digest.add(program ? program->digest() : Digest{});
    }
    for (const auto* list : {&equations.parameters, &equations.state}) {
        for (const ir::NamedValues& entry : *list) digest.add(entry.name).add(*entry.values);
    }
    for (const RuleOperand& operand : equations.operands) {
        const Value synapse(operand.synapse);
        digest.add(operand.source).add(synapse.digest());
    }
    for (const auto& [name, value] : equations.synapse_parameters) digest.add(value.digest());
    return digest.add(equations.size_in).add(equations.only_sends);
}

Digest digest_of(const Object& object) {
    Digest digest = object.equations ? digest_of(*object.equations) : Digest{}.add(object.type->name);
    for (const Value& value : object.values) digest.add(value.digest());
    return digest;
}

}  // namespace

const char* category_name(Category category) {
    switch (category) {
        case Category::neuron: return "neuron type";
        case Category::synapse: return "synapse";
        case Category::solver: return "solver";
        case Category::linear_solver: return "linear solver";
        case Category::distribution: return "distribution";
        case Category::process: return "process";
        case Category::transform: return "transform";
        case Category::learning_rule: return "learning rule";
        case Category::network: return "prebuilt network";
    }
    return "";
}

const Field* Type::find_field(std::string_view field) const {
    const auto found = std::ranges::find(fields, field, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

const std::vector<const Type*>& all_types() { return catalog().all(); }

const Type* find_type(std::string_view name) { return catalog().find(name); }

std::variant<ObjectPtr, Complaint> try_make_object(const Type& type, ValueMap given, Location where,
                                                   std::shared_ptr<const Equations> equations) {
    Object object{.type = &type, .where = std::move(where), .equations = std::move(equations)};
    object.values.reserve(type.fields.size());
    for (const Field& field : type.fields) {
        if (auto entry = given.extract(field.name)) {
            if (auto message = check_field(field, entry.mapped())) return Complaint{field.name, std::move(*message)};
            object.values.push_back(std::move(entry.mapped()));
        } else if (field.required) {
            return Complaint{field.name, "is missing\n" + object.name() + " has no default for it"};
        } else {
            object.values.push_back(field.fallback_from.empty() ? field.fallback : object[field.fallback_from]);
        }
    }
    if (!given.empty()) throw std::logic_error(type.name + " has no field " + given.begin()->first);
    if (type.check) {
        if (Verdict complaint = type.check(object)) return std::move(*complaint);
    }
    object.digest = digest_of(object);
    return std::make_shared<const Object>(std::move(object));
}

ObjectPtr make_object(std::string_view type_name, ValueMap given, Location where) {
    return catalog().make(type_name, std::move(given), std::move(where));
}

const Type& expression_of_position() {
    static const Type type{.name = "expression of row and column", .category = Category::distribution};
    return type;
}

bool is_by_position(const Value& value) {
    return value.is_object() && value.object()->type == &expression_of_position();
}

ObjectPtr lowpass(double tau) { return make_object("Lowpass", {{"tau", tau}}); }

std::vector<std::string> probeable(const Object& neuron_or_rule) {
    if (neuron_or_rule.type->category == Category::learning_rule) return rule_attributes(neuron_or_rule);
    if (is_direct(neuron_or_rule)) return {};
    std::vector<std::string> names{"output", "input"};
    for (std::string& state : state_names(neuron_or_rule)) names.push_back(std::move(state));
    return names;
}

}  // namespace nefsim::types
