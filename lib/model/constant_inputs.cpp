#include "model/constant_inputs.hpp"

#include <algorithm>
#include <numeric>

#include "expr/program.hpp"
#include "types/value.hpp"

namespace nefsim::model {
namespace {

using Vector = std::vector<double>;

bool has_known_gain(const Connection& connection) {
    const Transform& transform = connection.transform;
    return (transform.kind == Transform::Kind::none || transform.values.array) &&
           !(connection.synapse && connection.synapse->is("LinearFilter"));
}

void add_carried(const Connection& connection, const Vector& source, Vector& target) {
    Vector value(connection.size_in);
    for (std::size_t i = 0; i < value.size(); ++i) value[i] = source[connection.pre.slice[i]];
    if (connection.function) {
        try {
            value = connection.function->evaluate({Array::vector(value)})[0].values;
        } catch (const Error&) {
            return;  // an index out of range, which the run reports
        }
    }
    const ArrayPtr& weights = connection.transform.values.array;
    for (std::size_t i = 0; i < connection.size_out; ++i) {
        double& sum = target[connection.post.slice[i]];
        if (weights && weights->rank() == 2) {
            sum += std::inner_product(value.begin(), value.end(), &weights->values[i * value.size()], 0.0);
        } else {
            sum += value[i] * (weights ? weights->values[i % weights->size()] : 1);
        }
    }
}

}  // namespace

std::map<std::size_t, Vector> constant_inputs(const Description& description) {
    const std::vector<Node>& nodes = description.nodes;
    if (std::ranges::count(nodes, Node::Kind::constant, &Node::kind) == 0) return {};
    const auto is = [&](const End& end, Node::Kind kind) {
        return end.kind == End::Kind::node && nodes[end.index].kind == kind;
    };
    std::vector<std::vector<const Connection*>> leaving(nodes.size());
    std::vector<std::size_t> awaited(nodes.size());  // connections into each node
    for (const Connection& connection : description.connections) {
        const bool may_carry = is(connection.pre, Node::Kind::constant) || is(connection.pre, Node::Kind::pass_through);
        const bool may_take =
            connection.post.kind == End::Kind::ensemble || is(connection.post, Node::Kind::pass_through);
        if (!may_carry || !may_take || !has_known_gain(connection)) continue;
        leaving[connection.pre.index].push_back(&connection);
        if (connection.post.kind == End::Kind::node) ++awaited[connection.post.index];
    }

    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (awaited[i] == 0) ready.push_back(i);
    }
    std::vector<Vector> of_nodes(nodes.size());  // empty where no constant arrives
    std::map<std::size_t, Vector> of_ensembles;
    while (!ready.empty()) {
        const std::size_t node = ready.back();
        ready.pop_back();
        const Vector& source = nodes[node].constant ? nodes[node].constant->values : of_nodes[node];
        for (const Connection* connection : leaving[node]) {
            const std::size_t post = connection->post.index;
            const bool is_node = connection->post.kind == End::Kind::node;
            if (is_node && --awaited[post] == 0) ready.push_back(post);
            if (source.empty()) continue;
            Vector& target = is_node ? of_nodes[post] : of_ensembles[post];
            target.resize(is_node ? nodes[post].size_in : description.ensembles[post].dimensions);
            add_carried(*connection, source, target);
        }
    }
    return of_ensembles;
}

}  // namespace nefsim::model
