// Interprets the values of a model file: expressions, arrays, files and typed objects.
#pragma once
#include "model/fields.hpp"

namespace nefsim::model {

/// Null, a flag, numbers or a typed object. `wanted` only guides what an error suggests.
types::Value read_value(const Item& item, Scope& scope, std::optional<types::Category> wanted = std::nullopt);

/// The same, or a random parameter.
types::Value read_parameter(const Item& item, Scope& scope);

/// An expression of a synapse's `row` and `column`, if the item is one.
std::optional<types::Value> read_by_position(const Item& item, Scope& scope);

/// A value that has passed `types::check_field`.
types::Value read_field(const Item& item, const types::Field& field, Scope& scope);

/// Finite numbers of any shape.
ArrayPtr read_array(const Item& item, Scope& scope);

/// Whether the item is just the name of a type, or of a parameter that holds no numbers.
bool names_object(const Item& item, Scope& scope);

/// The built-in type that `name` holds. Throws Error.
const types::Type& find_builtin(const Item& name, const Scope& scope, std::optional<types::Category> wanted);

/// The values given for a type's fields. Throws AlreadyReported unless all was well.
types::ValueMap read_given(const types::Type& type, Fields& fields);

/// Reads the fields of a built-in type. Throws AlreadyReported or Error.
ObjectPtr read_object(const types::Type& type, Fields& fields);

/// Checks the fields together, and blames a complaint on its field in `item`.
ObjectPtr finish_object(const types::Type& type, types::ValueMap given, const Item& item,
                        std::shared_ptr<const types::Equations> equations = nullptr);

/// Text without control characters.
std::string read_line(const Item& item);

/// A list of such texts, none of them empty or there twice. One text alone is a list of one.
std::vector<std::string> read_distinct_names(const Item& item);

/// The path of the file that `item` names.
std::string read_path(const Item& item, const Scope& scope);

void require_finite(const Array& array, const Item& item);

/// Throws Error unless expressions can use the key of `item` as a name.
void require_identifier(const Item& item);

/// A matrix of one row or one column as a vector, and any other array as it is.
ArrayPtr flatten_thin(const ArrayPtr& array);

/// The whole number that `number` is but for rounding errors, or else `number`.
double snap_to_whole(double number);

}  // namespace nefsim::model
