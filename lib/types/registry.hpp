// Every type that a model file can name, with its fields. Validation, the schema and types.md all come from here.
#pragma once
#include <limits>
#include <optional>

#include "types/value.hpp"

namespace nefsim::types {

enum class Category {
    neuron,
    synapse,
    solver,
    linear_solver,  // a solver's own `solver`
    distribution,
    process,
    transform,
    learning_rule,
    network,
};

/// "neuron type", "synapse" and so on.
const char* category_name(Category category);

enum class FieldKind {
    flag,
    word,       // one of `words`; never an expression
    number,     //
    whole,      // a whole number
    wholes,     // a vector of whole numbers; one number becomes a vector of one
    array,      // of a rank from `min_rank` to `max_rank`
    samples,    // such an array, or a distribution
    object,     // of `category`; where that is a synapse, a number becomes a Lowpass
    states,     // a map from the names of states to a number, a vector or a distribution
    knots,      // a matrix with a row for each knot: its time, then its value. `make_object` sorts the rows
    functions,  // a map from names to functions of x, which the reader keeps itself: the object holds None
    pointers,   // a list or map of pointer expressions, which the reader keeps likewise
};

/// What every number of a field must lie in.
struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool low_included = false;
    bool high_included = false;

    bool contains(double x) const {
        return (x > low || (low_included && x == low)) && (x < high || (high_included && x == high));
    }
    /// "above 0", "at least 0 and below 1", or "finite".
    std::string text() const;
};

struct Field {
    std::string name;
    FieldKind kind = FieldKind::number;
    std::string description;
    bool required = false;
    bool nullable = false;
    Value fallback;             // the default
    std::string fallback_from;  // if not empty, the default is the value of this earlier field
    Range range;
    std::size_t min_rank = 0;
    std::size_t max_rank = 0;  // a field with a `max_rank` of 1 also takes a matrix of one row or one column
    Category category = Category::distribution;
    std::vector<std::string> words;
    bool by_position = false;  // it may also be an expression of a synapse's `row` and `column`
};

/// What is wrong with an object. `message` goes after the path of the field: "must be above 0, but is -1".
struct Complaint {
    std::string field;
    std::string message;
};

struct NeuronModel;
struct SynapseModel;
struct SolverModel;
struct DistributionModel;
struct ProcessModel;
struct TransformModel;
struct RuleModel;

struct Type {
    std::string name;
    Category category = Category::neuron;
    std::string description;
    std::vector<Field> fields;
    /// Looks across fields that have each passed `check_field`. May be null.
    std::optional<Complaint> (*check)(const Object&) = nullptr;
    /// A prebuilt network that also takes the fields of an ensemble. The reader keeps those itself.
    bool takes_ensemble_fields = false;

    // How the type behaves. Only that of its category is set, and only the category's own files look inside.
    std::shared_ptr<const NeuronModel> neuron;
    std::shared_ptr<const SynapseModel> synapse;
    std::shared_ptr<const SolverModel> solver;
    std::shared_ptr<const DistributionModel> distribution;
    std::shared_ptr<const ProcessModel> process;
    std::shared_ptr<const TransformModel> transform;
    std::shared_ptr<const RuleModel> rule;

    const Field* find_field(std::string_view field) const;
};

/// All built-in types, by category.
const std::vector<const Type*>& all_types();

/// In any letter case; null if there is none.
const Type* find_type(std::string_view name);

/// Why `value` does not suit `field`, in the form of a complaint's message. If it does, `value` is brought into the
/// form that FieldKind describes.
std::optional<std::string> check_field(const Field& field, Value& value);

/// Checks the given fields, fills in the others, and checks them together. A name that `type` lacks is a bug.
/// `equations` goes with the types of types/equations.hpp.
std::variant<ObjectPtr, Complaint> try_make_object(const Type& type, ValueMap given, Location where = {},
                                                   std::shared_ptr<const Equations> equations = nullptr);

/// The same for objects made in code: `make_object("Uniform", {{"low", 0.2}, {"high", 1}})`. Throws Error.
ObjectPtr make_object(std::string_view type_name, ValueMap given = {}, Location where = {});

ObjectPtr lowpass(double tau);

/// What a probe can ask of neurons of this type, or of this rule. The first is the default.
std::vector<std::string> probeable(const Object& neuron_or_rule);

/// Whether it is such an expression. That is a distribution whose `equations->step` is (row, column) -> value.
bool is_by_position(const Value& value);

/// Whether each value of a process is a whole multiple of 1 / dt.
bool gives_spikes(const Object& process);

/// The size that a process's data give it: as those of PresentInput do. Without one, any size suits it.
std::optional<std::size_t> process_size(const Object& process);

}  // namespace nefsim::types
