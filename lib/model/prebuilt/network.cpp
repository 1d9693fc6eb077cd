#include "model/prebuilt/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "expr/program.hpp"
#include "model/limits.hpp"
#include "support/memory.hpp"
#include "types/neurons.hpp"
#include "types/registry.hpp"

namespace nefsim::model {
namespace {

constexpr std::array<std::string_view, 3> ports_on_first_use{"output", "neuron_input", "neuron_output"};

std::optional<std::size_t> as_position(const std::string& text) {
    std::size_t position = 0;
    std::from_chars(text.data(), text.data() + text.size(), position);
    return std::to_string(position) == text ? std::optional(position) : std::nullopt;
}

End ensemble_end(const Description& description, std::size_t index) {
    return {End::Kind::ensemble, index, 0, Slice::whole(description.ensembles[index].dimensions)};
}

}  // namespace

std::optional<Prebuilt::Part> Prebuilt::find(const std::string& part, Description& description) {
    if (const auto found = inner.find(part); found != inner.end()) return Part{{}, found->second.get()};
    if (ports.contains(part) || (is_array && std::ranges::count(ports_on_first_use, part) > 0)) {
        return Part{prebuilt::Maker(*this, description).port(part)};
    }
    const std::optional<std::size_t> position = as_position(part);
    if (!position || *position >= ensembles.size()) return std::nullopt;
    return Part{ensemble_end(description, ensembles[*position])};
}

std::vector<std::string> Prebuilt::names() const {
    std::vector<std::string> known;
    for (const auto& entry : ports) known.push_back(entry.first);
    for (const auto& entry : inner) known.push_back(entry.first);
    if (is_array) known.insert(known.end(), ports_on_first_use.begin(), ports_on_first_use.end());
    if (!ensembles.empty()) known.insert(known.end(), {"0", std::to_string(ensembles.size() - 1)});
    std::ranges::sort(known);
    known.erase(std::ranges::unique(known).begin(), known.end());
    return known;
}

namespace prebuilt {

ArrayPtr times(double factor) { return share(Array::scalar(factor)); }

ArrayPtr square_matrix(std::size_t size, double diagonal, double elsewhere) {
    Array matrix = Array::filled({size, size}, elsewhere);
    for (std::size_t i = 0; i < size; ++i) matrix(i, i) = diagonal;
    return share(std::move(matrix));
}

End Maker::add_node(Node node, const std::string& name) {
    if (node.size_out > INT32_MAX) fail(fmt::format("{} would have {} values, which is too many", name, node.size_out));
    node.name = network_->name + "." + name;
    node.where = network_->where;
    const End end{End::Kind::node, description_->nodes.size(), 0, Slice::whole(node.size_out)};
    description_->nodes.push_back(std::move(node));
    return end;
}

End Maker::add_port(const std::string& name, std::size_t size) {
    Node node;
    node.size_in = node.size_out = size;
    return network_->ports[name] = add_node(std::move(node), name);
}

End Maker::add_constant(const std::string& name, std::vector<double> values) {
    Node node;
    node.kind = Node::Kind::constant;
    node.size_out = values.size();
    node.constant = share(Array::vector(std::move(values)));
    return add_node(std::move(node), name);
}

End Maker::add_ensemble(Ensemble settings, std::size_t n_neurons, std::size_t dimensions, const std::string& name) {
    const std::string own = name.empty() ? std::to_string(network_->ensembles.size()) : name;
    settings.name = network_->name + "." + own;
    settings.where = network_->where;
    settings.made_for = subject();
    settings.n_neurons = n_neurons;
    settings.dimensions = dimensions;
    settings.seed = derived_seed(network_->seed, own);
    settings.noise_seed = derived_seed(description_->noise_seed, settings.name);
    description_->ensembles.push_back(std::move(settings));
    End end = ensemble_end(*description_, description_->ensembles.size() - 1);
    if (!name.empty()) return network_->ports[name] = end;
    network_->ensembles.push_back(end.index);
    return end;
}

Maker Maker::add_network(const std::string& name) {
    Prebuilt added{network_->name + "." + name, network_->where, derived_seed(network_->seed, name), subject()};
    return {*(network_->inner[name] = std::make_unique<Prebuilt>(std::move(added))), *description_};
}

void Maker::connect(const End& pre, const End& post, Link link) {
    Connection connection;
    connection.name = link.name.empty() ? description_->name_of(pre) + "->" +
                                              description_->name_of(post).substr(network_->name.size() + 1)
                                        : network_->name + "." + link.name;
    connection.where = network_->where;
    connection.pre = pre;
    connection.post = post;
    connection.size_in = pre.slice.count;
    connection.size_mid = link.function ? link.function->result_size() : connection.size_in;
    connection.size_out = post.slice.count;
    connection.function = std::move(link.function);
    if (link.transform) connection.transform = {Transform::Kind::dense, {std::move(link.transform), nullptr}, nullptr};
    connection.synapse = std::move(link.synapse);
    connection.solver = std::move(link.solver);
    description_->connections.push_back(std::move(connection));
}

void Maker::make_array(const Ensemble& settings, std::size_t n_neurons, std::size_t count, std::size_t dimensions) {
    require_room_for_members(3 * static_cast<double>(count));
    require_room(static_cast<double>(count) * static_cast<double>(n_neurons) * static_cast<double>(dimensions) *
                 sizeof(double));
    network_->is_array = true;
    const End input = add_port("input", count * dimensions);
    for (std::size_t i = 0; i < count; ++i) {
        connect(part_of(input, i * dimensions, dimensions), add_ensemble(settings, n_neurons, dimensions));
    }
}

End Maker::add_output(const std::string& name, const ProgramPtr& function) {
    if (network_->ports.contains(name) || as_position(name)) {
        fail(fmt::format("outputs cannot add a port '{}'\nthe array already uses that name", name));
    }
    const std::vector<std::size_t>& ensembles = network_->ensembles;
    require_room_for_members(static_cast<double>(ensembles.size()));
    const std::size_t size = function ? function->result_size() : description_->ensembles[ensembles[0]].dimensions;
    const End output = add_port(name, ensembles.size() * size);
    for (std::size_t i = 0; i < ensembles.size(); ++i) {
        connect(ensemble_end(*description_, ensembles[i]), part_of(output, i * size, size),
                {.function = function, .solver = network_->solver});
    }
    return output;
}

End Maker::add_neuron_port(const std::string& name, bool is_input) {
    const std::vector<std::size_t>& ensembles = network_->ensembles;
    const Ensemble& first = description_->ensembles[ensembles[0]];
    if (types::is_direct(*first.neuron_type)) {
        fail(fmt::format("there can be no {}\nits ensembles are Direct, and so have no neurons", name));
    }
    const std::size_t n = first.n_neurons;
    const End port = add_port(name, ensembles.size() * n);
    for (std::size_t i = 0; i < ensembles.size(); ++i) {
        const End neurons{End::Kind::neurons, ensembles[i], 0, Slice::whole(n)};
        const End block = part_of(port, i * n, n);
        connect(is_input ? block : neurons, is_input ? neurons : block);
    }
    return port;
}

End Maker::port(const std::string& name) {
    if (const auto found = network_->ports.find(name); found != network_->ports.end()) return found->second;
    return name == "output" ? add_output(name, nullptr) : add_neuron_port(name, name == "neuron_input");
}

void Maker::require_room_for_members(double count) const {
    const Description& all = *description_;
    const double total = count + static_cast<double>(all.nodes.size() + all.ensembles.size() + all.connections.size());
    if (total > max_members) {
        fail(fmt::format("it would bring the model to {:.0f} members\nthe limit is {:.0f}", total, max_members));
    }
    require_room(total * 2 * sizeof(Connection));
}

void Maker::require_room_for_weights(std::size_t rows, std::size_t columns) const {
    require_room(static_cast<double>(rows) * static_cast<double>(columns) * sizeof(double));
}

void Maker::require_room(double bytes) const {
    require_memory(bytes, network_->where, [&] { return subject(); });
}

void Maker::fail(const std::string& message) const {
    throw Error(network_->where, fmt::format("{}: {}", subject(), message));
}

End part_of(End whole, std::size_t start, std::size_t count) {
    whole.slice = Slice::range(start, count);
    return whole;
}

Ensemble responding_upwards(Ensemble settings, ObjectPtr intercepts) {
    // Drawn rather than given, since the draws move the stream on as they do in Nengo.
    settings.encoders = {nullptr, types::make_object("Choice", {{"options", Array::filled({1, 1}, 1)}})};
    settings.intercepts = {nullptr, std::move(intercepts)};
    return settings;
}

ObjectPtr uniform(double low, double high) { return types::make_object("Uniform", {{"low", low}, {"high", high}}); }

}  // namespace prebuilt
}  // namespace nefsim::model
