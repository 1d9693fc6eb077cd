#pragma once
#include "ir/device_function.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// Where an operand of a rule comes from.
enum class RuleSource {
    pre,            // the pre activities: one for each column
    post,           // the post activities: one for each row
    error,          // the rule's input: one for each row (encoded, for PES into neurons or weights), or one for all
    post_input,     // the post ensemble's whole vector input: one for each column
    encoder_scale,  // gain / radius of the post ensemble: one for each row
};

struct RuleOperand {
    RuleSource source = RuleSource::pre;
    ObjectPtr synapse;      // filters the source without delay; may be null
    std::string attribute;  // the name under which the filtered value can be probed, or empty
};

/// The size of a rule's input.
enum class RuleInput {
    none,
    one,
    per_row,
    error_vector,  // PES and RLS: the connection's size_out, or the dimensions of the ensemble whose neurons it feeds
};

/// The matrix that a rule changes.
enum class RuleTarget {
    any_weights,   // decoders or weights
    full_weights,  // one row for each post neuron
    encoders,      // the scaled encoders of the post ensemble
};

/// How a rule finds its change.
enum class RuleMethod {
    function,       // of one weight and the operands
    gradient,       // PES: an outer product, with the error encoded where the rows are neurons
    least_squares,  // RLS: with a second matrix, of columns x columns
    events,         // assignments that a synapse runs for each spike
};

RuleMethod rule_method(const Object& rule);
RuleInput rule_input(const Object& rule);
RuleTarget rule_target(const Object& rule);

/// What a probe can ask of it. The first is the default.
std::vector<std::string> rule_attributes(const Object& rule);

/// In the order in which `rule_function` takes them. For RLS these are only the error and the filtered activities,
/// from which the builder derives the operands of two `outer_product_rule`s.
std::vector<RuleOperand> rule_operands(const Object& rule);

/// One weight's change, for a matrix of `columns` columns. Not for RLS.
ir::DeviceFunction rule_function(const Object& rule, std::size_t columns, double dt);

/// scale * row * column, with the operands in that order.
ir::DeviceFunction outer_product_rule(double scale);

}  // namespace nefsim::types
