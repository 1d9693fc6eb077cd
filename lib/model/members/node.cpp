#include "model/members/node.hpp"

#include "model/limits.hpp"
#include "model/programs.hpp"
#include "model/values.hpp"
#include "support/memory.hpp"

namespace nefsim::model {
namespace {

struct Sizes {
    std::optional<std::size_t> in;
    std::optional<std::size_t> out;
};

void set_constant(Node& node, const Array& values, const Item& output) {
    require_finite(values, output);
    node.kind = Node::Kind::constant;
    node.constant = share(Array::vector(values.values));
    node.size_out = values.size();
}

void set_object(Node& node, const ObjectPtr& object, const Sizes& sizes, const Item& output) {
    node.object = object;
    if (object->type->category == types::Category::synapse) {
        node.kind = Node::Kind::synapse;
        node.size_in = node.size_out = sizes.in.value_or(sizes.out.value_or(1));
        if (node.size_in == 0) fail(output, "is a synapse, which filters the node's input\nset \"size_in\" above 0");
    } else if (object->type->category == types::Category::process) {
        node.kind = Node::Kind::process;
        node.size_out = types::process_size(*object).value_or(sizes.out.value_or(1));
        if (object->is_set("seed")) node.noise_seed = static_cast<Seed>(object->number("seed"));
    } else {
        fail(output, "must be numbers, an expression, a process or a synapse, but {} is a {}", object->name(),
             types::category_name(object->type->category));
    }
}

void read_state(const Item& state, Scope& scope, Node& node) {
    for (const Item& variable : state.entries()) {
        require_identifier(variable);
        if (variable->key == "t" || variable->key == "x" || variable->key == "output") {
            fail(variable, "has a name that is taken\nchoose another");
        }
        ArrayPtr start = read_array(variable, scope);
        if (scope.reading().files.is_table(start)) start = flatten_thin(start);
        if (start->size() == 0 || start->rank() > 2) fail(variable, "must be a number, a vector or a matrix");
        node.state.emplace_back(variable->key, start);
    }
}

void read_expression(Fields& fields, Node& node) {
    Scope& scope = fields.scope();
    ProgramText text;
    fields.with("state", [&](const Item& state) { read_state(state, scope, node); });
    fields.with("step", [&](const Item& steps) { text.read_steps(steps, scope.reading()); });
    fields.with("output", [&](const Item& output) { text.read_result(output, scope.reading()); });
    if (!fields.has("output")) fields.report_missing({"output"});
    if (fields.any_failed({"size_in", "state", "step", "output"})) return;

    const Item output = fields.at("output");
    ProgramText::Signature signature;
    signature.has_time = true;
    if (node.size_in > 0) signature.inputs = {{"x", {node.size_in}}};
    for (const auto& [name, start] : node.state) signature.state.push_back({name, start->shape});
    if (node.size_in == 0 && !fields.has("step") && text.names().contains("x") && scope.find("x") == nullptr) {
        fail(output, "uses x, but the node has no input\ngive it a \"size_in\"");
    }
    const ProgramPtr program = text.compile(signature, scope);
    if (program->variables().empty() && program->is_constant()) {
        return set_constant(node, on_behalf_of(output, [&] { return program->evaluate(); })[0], output);
    }
    for (std::size_t k = 0; k < node.state.size(); ++k) {  // a single number serves a state that turned out wider
        ArrayPtr& start = node.state[k].second;
        const Shape& shape = program->variables()[signature.inputs.size() + k].shape;
        if (shape != start->shape) start = share(Array::filled(shape, start->values[0]));
    }
    node.kind = Node::Kind::expression;
    node.program = program;
    node.size_out = program->result_size();
}

bool is_expression(const Fields& fields) {
    if (fields.has("state") || fields.has("step")) return true;
    const Json* output = fields.item()->find("output");
    if (output == nullptr) return false;
    return output->is(Json::Kind::list) ||
           (output->is(Json::Kind::text) && !names_object(fields.at("output"), fields.scope()));
}

void check_sizes(const Node& node, const Sizes& sizes, const Fields& fields) {
    if (node.size_in > 0 && (node.kind == Node::Kind::constant || node.kind == Node::Kind::process)) {
        fail(fields.at("size_in"), "is {}, but a node whose output is a {} takes no input\nremove \"size_in\"",
             node.size_in, node.kind == Node::Kind::constant ? "constant" : "process");
    }
    if (node.size_out == 0 && node.kind == Node::Kind::pass_through) {
        fail(fields.item(), "needs an \"output\", or a \"size_in\" to pass its input on");
    }
    if (node.size_out == 0) fail(fields.at("output"), "gives no values");
    if (sizes.out && sizes.out != node.size_out) {
        fail(fields.at("size_out"), "is {}, but the output has size {}", *sizes.out, node.size_out);
    }
    fields.scope().reading().admit_values(static_cast<double>(node.size_in + node.size_out), fields.item());
    require_size(node.size_out, fields.at("size_out"));
}

}  // namespace

void require_size(std::size_t size, const Item& item) {
    if (static_cast<double>(size) > max_size) fail(item, "is {}, but can be {:.0f} at most", size, max_size);
}

Node read_node(const Item& item, const std::string& name, Scope& scope) {
    Fields fields(item, keys().node, scope);
    Node node;
    node.name = name;
    node.where = item->where;
    node.noise_seed = derived_seed(scope.reading().description.noise_seed, name);
    Sizes sizes;
    fields.read("size_in", sizes.in);
    fields.read("size_out", sizes.out);
    node.size_in = node.size_out = sizes.in.value_or(0);
    require_memory(static_cast<double>(node.size_in) * 4 * sizeof(double), item->where, [&] { return item.path; });
    require_size(node.size_in, fields.at("size_in"));
    if (is_expression(fields)) {
        read_expression(fields, node);
    } else {
        fields.with("output", [&](const Item& output) {
            const types::Value value =
                scope.remember(output, [&] { return read_value(output, scope, types::Category::process); });
            if (value.is_object()) set_object(node, value.object(), sizes, output);
            if (value.is_array()) set_constant(node, *value.array(), output);
            if (value.is_flag()) set_constant(node, Array::scalar(value.flag() ? 1 : 0), output);
        });
    }
    if (fields.any_failed({"size_in", "size_out", "state", "step", "output"})) throw AlreadyReported{};
    check_sizes(node, sizes, fields);
    return node;
}

}  // namespace nefsim::model
