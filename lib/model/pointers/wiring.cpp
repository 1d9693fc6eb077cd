#include "model/pointers/wiring.hpp"

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/pointers/vectors.hpp"
#include "model/pointers/vocabulary.hpp"
#include "model/prebuilt/recipes.hpp"
#include "types/neurons.hpp"

namespace nefsim::model::pointers {
namespace {

using namespace prebuilt;
using types::lowpass;
using types::make_object;

ArrayPtr as_column(const Array& vector) { return share({{vector.size(), 1}, vector.values}); }

/// The matrix that binds a pointer, or else its inverse, to `factor`.
ArrayPtr binding_matrix(const Array& factor, bool of_inverse) {
    const std::size_t size = factor.size();
    Array matrix = Array::filled({size, size});
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column < size; ++column) {
            matrix(row, column) = factor.values[(row + (of_inverse ? column : size - column)) % size];
        }
    }
    return share(std::move(matrix));
}

Slice inverting_slice(std::size_t size) {
    std::vector<std::size_t> indices(size);
    for (std::size_t i = 1; i < size; ++i) indices[i] = size - i;
    return {Slice::Form::list, size, 0, 1, std::make_shared<const std::vector<std::size_t>>(std::move(indices))};
}

/// A Bind inverts at no cost, and its neurons get the same input.
bool take_out_inverse(Sum& sum) {
    const bool is_inverted = std::ranges::all_of(sum.terms, &Term::is_inverted);
    if (is_inverted) sum.invert();
    return is_inverted;
}

}  // namespace

Wiring::Wiring(const Item& item, const std::string& name, Network& network, const Ensemble& settings, Scope& scope)
    : item_(item),
      network_(network),
      settings_(settings),
      scope_(scope),
      description_(scope.reading().description),
      own_{network.prefix + name, item->where, derived_seed(network.seed, name), item.path},
      maker_(own_, description_) {}

bool Wiring::has_member(const std::string& reference) const {
    return network_.members.contains(reference.substr(0, reference.find('.')));
}

std::vector<std::string> Wiring::member_names() const {
    std::vector<std::string> names;
    for (const auto& [name, member] : network_.members) names.push_back(name);
    return names;
}

End Wiring::end_of(const Reference& reference, bool is_source) {
    End end = reference.end;
    if (end.kind != End::Kind::node && end.kind != End::Kind::ensemble) {
        fail(item_,
             "names {}, but needs a node, an ensemble or a port\nonly \"connections\" reach neurons and learning rules",
             in_quotes(reference.name));
    }
    const std::size_t size = end.kind == End::Kind::ensemble ? description_.ensembles[end.index].dimensions
                             : is_source                     ? description_.nodes[end.index].size_out
                                                             : description_.nodes[end.index].size_in;
    if (size == 0) {
        fail(item_, "leads to {}, a node that takes no input\nthe key is the target, and the value what it gets",
             in_quotes(reference.name));
    }
    end.slice = reference.slice(size, scope_);
    return end;
}

End Wiring::source(const std::string& reference) {
    return end_of(resolve(reference, item_, network_, description_, "output"), true);
}

End Wiring::target(const std::string& reference) {
    End end = end_of(resolve(reference, item_, network_, description_, "input"), false);
    if (end.slice.count == 1) return end;
    const std::size_t size = Vocabulary::needed_by(item_, scope_).dimensions();
    if (end.slice.count == size) return end;
    fail(item_, "leads to {}, which takes {} values, but a scalar has 1 and a pointer of this vocabulary {}",
         in_quotes(reference), end.slice.count, size);
}

End Wiring::feed(Maker& net, const Sum& a, const Sum& b) {
    deliver(a, net.port("input_a"));
    deliver(b, net.port("input_b"));
    return net.port("output");
}

End Wiring::bind(Sum a, Sum b) {
    const ObjectPtr options =
        make_object("Bind", {{"unbind_left", take_out_inverse(a)}, {"unbind_right", take_out_inverse(b)}});
    Maker net = maker_.add_network(numbered("bind"));
    make_bind(net, *options, settings_, scope_.vocabulary()->dimensions());
    return feed(net, a, b);
}

End Wiring::compare(const Sum& a, const Sum& b) {
    Maker net = maker_.add_network(numbered("compare"));
    make_compare(net, *make_object("Compare"), settings_, scope_.vocabulary()->dimensions());
    return feed(net, a, b);
}

End Wiring::multiply(const Sum& a, const Sum& b) {
    Maker net = maker_.add_network(numbered("product"));
    make_product(net, *make_object("Product", {{"n_neurons", 200}, {"dimensions", 1}}), settings_);
    return feed(net, a, b);
}

void Wiring::deliver(const Sum& sum, const End& target) {
    for (const Term& term : sum.terms) deliver(term, target);
    if (!sum.constant) return;
    const End constant = maker_.add_constant(numbered("constant"), sum.constant->values);
    maker_.connect(constant, target, {.synapse = usual_synapse(), .name = numbered("term")});
}

void Wiring::deliver(const Term& term, const End& target) {
    End source = term.source;
    ArrayPtr transform = times(term.scale);
    const auto as_row = [](const Array& vector) { return share({{1, vector.size()}, vector.values}); };
    if (term.factor && !term.is_scalar_inside()) {
        scope_.reading().admit_values(static_cast<double>(source.slice.count) * static_cast<double>(source.slice.count),
                                      item_);
        transform = binding_matrix(scaled(*term.factor, term.scale), term.is_inverted);
    } else if (term.factor) {
        if (term.row) {  // a row and then a column cost far less than their product
            source = maker_.add_port(numbered("similarity"), 1);
            maker_.connect(term.source, source, {.transform = as_row(*term.row), .name = numbered("dot")});
        }
        transform = as_column(scaled(*term.factor, term.scale));
    } else if (term.row) {
        transform = as_row(scaled(*term.row, term.scale));
    } else if (term.is_inverted) {
        source.slice = inverting_slice(source.slice.count);
    }
    maker_.connect(source, target, {.transform = transform, .synapse = usual_synapse(), .name = numbered("term")});
}

void Wiring::deliver_if(const End& activity, const Sum& sum, const End& target) {
    Link effect{.synapse = lowpass(0.01), .name = "effect"};
    if (sum.is_constant()) {
        effect.transform = as_column(*sum.constant);
        return maker_.connect(activity, target, effect);
    }
    if (types::is_direct(*settings_.neuron_type)) {
        fail(item_,
             "passes a changing value, which a rule shuts off by inhibiting neurons\n"
             "the default neuron type here is Direct, which has none");
    }
    const std::size_t first = description_.ensembles.size();
    Maker channel = maker_.add_network("channel");
    if (sum.is_pointer) {
        make_state(channel, *make_object("State"), settings_, target.slice.count);
    } else {
        make_scalar(channel, *make_object("Scalar"), settings_);
    }
    deliver(sum, channel.port("input"));
    maker_.connect(channel.port("output"), target, effect);
    add_gate(activity, first);
}

/// It silences the ensembles from `first_ensemble` on, unless `activity` silences it.
void Wiring::add_gate(const End& activity, std::size_t first_ensemble) {
    constexpr std::size_t gate_neurons = 40;
    const End gate = maker_.add_ensemble(responding_upwards(settings_, uniform(0.3, 1)), gate_neurons, 1, "gate");
    maker_.connect(maker_.add_constant("bias", {1}), gate);
    maker_.connect(activity, gate, {.transform = times(-1), .synapse = lowpass(0.002), .name = "opening"});
    const End inhibition = maker_.add_port("inhibition", 1);
    maker_.connect(gate, inhibition, {.synapse = lowpass(0.008)});
    for (std::size_t i = first_ensemble; i < gate.index; ++i) {
        const std::size_t n = description_.ensembles[i].n_neurons;
        maker_.connect(inhibition, {End::Kind::neurons, i, 0, Slice::whole(n)}, {share(Array::filled({n, 1}, -3))});
    }
}

}  // namespace nefsim::model::pointers
