// What the prebuilt networks are made with.
#pragma once
#include "model/prebuilt/prebuilt.hpp"

namespace nefsim::model::prebuilt {

/// How a connection inside a prebuilt network differs from a plain copy.
struct Link {
    ArrayPtr transform;
    ObjectPtr synapse;
    ProgramPtr function;
    ObjectPtr solver;
    std::string name;  // needed if post lies outside the network
};

ArrayPtr times(double factor);

/// `diagonal` on the diagonal and `elsewhere` off it.
ArrayPtr square_matrix(std::size_t size, double diagonal, double elsewhere);

/// Adds members to a network, and so to the description. Its methods throw Error.
class Maker {
public:
    Maker(Prebuilt& network, Description& description) : network_(&network), description_(&description) {}

    /// A pass-through node.
    End add_port(const std::string& name, std::size_t size);
    /// Makes an inner network's port one of this network's own.
    void adopt_port(const std::string& name, const End& port) { network_->ports[name] = port; }
    End add_constant(const std::string& name, std::vector<double> values);
    /// Without a name, it is known by its position.
    End add_ensemble(Ensemble settings, std::size_t n_neurons, std::size_t dimensions, const std::string& name = "");
    Maker add_network(const std::string& name);
    void connect(const End& pre, const End& post, Link link = {});

    /// Makes this network an EnsembleArray: its ensembles, and the port `input`.
    void make_array(const Ensemble& settings, std::size_t n_neurons, std::size_t count, std::size_t dimensions = 1);
    /// A port of an array that joins what each ensemble decodes. A null `function` is the identity.
    End add_output(const std::string& name, const ProgramPtr& function);
    void use_solver(ObjectPtr solver) { network_->solver = std::move(solver); }

    /// A port that the network has, or as an array can be given.
    End port(const std::string& name);

    /// Refuses a network whose `count` further members, or further matrix, would not fit in memory.
    void require_room_for_members(double count) const;
    void require_room_for_weights(std::size_t rows, std::size_t columns) const;

    [[noreturn]] void fail(const std::string& message) const;

private:
    std::string subject() const { return network_->subject.empty() ? "networks." + network_->name : network_->subject; }
    End add_node(Node node, const std::string& name);
    End add_neuron_port(const std::string& name, bool is_input);
    void require_room(double bytes) const;

    Prebuilt* network_;
    Description* description_;
};

/// `count` elements of a whole end, from `start`.
End part_of(End whole, std::size_t start, std::size_t count = 1);

/// Settings for one-dimensional ensembles whose neurons all respond to rising values.
Ensemble responding_upwards(Ensemble settings, ObjectPtr intercepts);

ObjectPtr uniform(double low, double high);

}  // namespace nefsim::model::prebuilt
