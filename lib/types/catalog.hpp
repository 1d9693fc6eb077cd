// The words in which the registry's entries are written. Only this folder includes it.
#pragma once
#include <functional>

#include "ir/device_function.hpp"
#include "types/registry.hpp"

namespace nefsim::types {

/// The registry while it is being filled. An entry's defaults may be objects of the types before it.
class Catalog {
public:
    void add(Category category, Type type);
    const Type* find(std::string_view name) const;
    ObjectPtr make(std::string_view name, ValueMap given = {}, Location where = {}) const;
    const std::vector<const Type*>& all() const { return by_category_; }

private:
    std::map<std::string, Type> types_;  // by the name in lower case
    std::vector<const Type*> by_category_;
};

void add_distributions(Catalog& catalog);
void add_synapses(Catalog& catalog);
void add_neuron_types(Catalog& catalog);
void add_solvers(Catalog& catalog);
void add_processes(Catalog& catalog);
void add_transforms(Catalog& catalog);
void add_learning_rules(Catalog& catalog);
void add_networks(Catalog& catalog);

/// A part that every entry of a category must give: it has no default, so an entry without it does not compile.
template <class Part>
struct Required : Part {
    using Part::Part;
    Required() = delete;
};

template <class Signature>
using Behaviour = Required<std::function<Signature>>;

using Verdict = std::optional<Complaint>;

namespace fields {

/// A field's default: a value, `none` (and then null may be written too), or `required`.
using Fallback = std::optional<Value>;
inline constexpr std::nullopt_t required = std::nullopt;
inline constexpr struct None {
    operator Value() const { return {}; }
} none;

inline constexpr Range any{};
constexpr Range above(double low) { return {.low = low}; }
constexpr Range at_least(double low) { return {.low = low, .low_included = true}; }
constexpr Range at_most(double high) { return {.high = high, .high_included = true}; }
constexpr Range from_to(double low, double high) { return {low, high, true, true}; }
inline constexpr double largest_count = INT32_MAX;
inline constexpr Range positive_count = from_to(1, largest_count);

struct Ranks {
    std::size_t min = 0;
    std::size_t max = 0;
};

Field flag(const char* name, bool fallback, const char* description);
/// The first word is the default.
Field word(const char* name, std::vector<std::string> words, const char* description);
Field number(const char* name, const Fallback& fallback, Range range, const char* description);
Field whole(const char* name, const Fallback& fallback, Range range, const char* description);
Field wholes(const char* name, const Fallback& fallback, const char* description);
Field array(const char* name, const Fallback& fallback, Ranks ranks, const char* description, Range range = any);
Field samples(const char* name, const Fallback& fallback, Ranks ranks, const char* description);
Field object(const char* name, const Fallback& fallback, Category category, const char* description);
inline Field by_position(Field field) {
    field.by_position = true;
    return field;
}
/// May be null whatever its default is.
Field synapse(const char* name, const Fallback& fallback, const char* description);
Field of_kind(FieldKind kind, const char* name, const Fallback& fallback, const char* description);

}  // namespace fields

/// "adaptive_lif" as the names of its structs begin: "AdaptiveLif".
std::string struct_prefix(std::string_view stem);

/// The fields of kind `number`, which for neuron types and rules are the device function's parameters.
std::vector<ir::NamedValues> numbers_of(const Object& object);
/// The same without values.
std::vector<ir::NamedValues> number_fields(const std::vector<Field>& fields);

}  // namespace nefsim::types
