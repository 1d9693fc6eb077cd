#include "model/values.hpp"

#include <algorithm>
#include <cmath>

#include "model/equations.hpp"
#include "model/formats/text.hpp"
#include "model/pointers/expression.hpp"
#include "model/programs.hpp"
#include "support/letters.hpp"
#include "support/memory.hpp"
#include "support/suggest.hpp"
#include "types/equations.hpp"

namespace nefsim::model {
namespace {

using types::Category;
using types::FieldKind;
using types::Value;
using Wanted = std::optional<Category>;

std::vector<std::string> type_names(const Scope& scope, Wanted wanted) {
    std::vector<std::string> names;
    for (const types::Type* type : types::all_types()) {
        const bool draws_weights = wanted == Category::transform && type->category == Category::distribution;
        if (!wanted || type->category == wanted || draws_weights) names.push_back(type->name);
    }
    if (wanted && wanted != Category::neuron && wanted != Category::learning_rule) return names;
    for (const Item& definition : scope.types()) names.push_back(definition->key);
    return names;
}

std::optional<Item> find_definition(std::string_view name, const Scope& scope) {
    const std::vector<Item> own = scope.types();
    for (const Item& definition : own) {
        if (definition->key == name) return definition;
    }
    const types::Type* builtin = types::find_type(name);
    if (builtin != nullptr && builtin->name == name && builtin->category != Category::network) return {};
    for (const Item& definition : own) {
        if (lower_case(definition->key) == lower_case(name)) return definition;
    }
    return {};
}

/// A row for each entry of an object from times to values.
Array knots_of(const Item& item, Scope& scope, ArrayPtr (*read)(const Item&, Scope&)) {
    Array knots{{0, 2}, {}};
    for (const Item& knot : item.entries()) {
        const ArrayPtr time = scope.evaluate(knot->key, knot);
        const ArrayPtr value = read(knot, scope);
        if (time->size() != 1) fail(knot, "needs one number as its time, but that is {}", describe(time->shape));
        if (knots.rows() == 0) knots.shape[1] = 1 + value->size();
        if (1 + value->size() != knots.columns()) {
            fail(knot, "has size {}, but the value at another time has size {}", value->size(), knots.columns() - 1);
        }
        require_memory(static_cast<double>(knots.size() + value->size()) * 3 * sizeof(double), item->where,
                       [&] { return item.path; });
        knots.values.push_back(time->values[0]);
        knots.values.insert(knots.values.end(), value->values.begin(), value->values.end());
        ++knots.shape[0];
    }
    return knots;
}

ObjectPtr read_pointers(Fields& fields) {
    fields.require_sound();
    const Item data = fields.at("data");
    if (data.entries().empty())
        fail(data, "is empty\ngive times and pointers, as in {{\"0\": \"RED\", \"0.5\": \"BLUE\"}}");
    return finish_object(*types::find_type("Piecewise"),
                         {{"data", knots_of(data, fields.scope(), pointers::read_constant)}}, fields.item());
}

ObjectPtr read_typed(const Item& item, Scope& scope, Wanted wanted) {
    const Item name = item.child(*item->find("type"));
    if (const auto definition = find_definition(trimmed(name.text()), scope)) {
        return read_equations(*definition, item, scope);
    }
    const types::Type& type = find_builtin(name, scope, wanted);
    if (type.category == Category::network) fail(item, "is a {}, which belongs under \"networks\"", type.name);
    Fields fields(item, keys_of(type), scope);
    return type.name == "Pointers" ? read_pointers(fields) : read_object(type, fields);
}

bool is_type_name(const std::string& name, const Scope& scope) {
    return name != "pi" && name != "e" && (types::find_type(name) != nullptr || find_definition(name, scope));
}

Value read_text(const Item& item, Scope& scope, Wanted wanted) {
    const std::string name(trimmed(item->text));
    const bool type_hides = wanted && (name == "subject" || name == "trial") && find_definition(name, scope);
    if (const Value* parameter = scope.find(name); parameter && (!type_hides || parameter->is_object()))
        return *parameter;
    if (is_type_name(name, scope)) {
        const Json type{.kind = Json::Kind::text, .text = name, .where = item->where, .key = "type"};
        const Json object{.kind = Json::Kind::object, .items = {type}, .where = item->where};
        return read_typed({&object, item.path}, scope, wanted);
    }
    const std::string word = lower_case(name);
    if (word == "true" || word == "false") return word == "true";
    if (word == "none" || word == "null") fail(item, "is the text {}\nwrite null, without quotes", in_quotes(name));
    if (wanted && expr::is_identifier(name) && name != "pi" && name != "e") {
        const std::vector<std::string> type_list = type_names(scope, wanted);
        std::vector<std::string> known = scope.names();
        known.insert(known.end(), type_list.begin(), type_list.end());
        const std::string nearest = did_you_mean(name, known);
        fail(item, "is {}, which is neither a parameter nor a {}{}", in_quotes(name), types::category_name(*wanted),
             nearest.empty() ? suggest(name, type_list) : nearest);
    }
    return scope.evaluate(item->text, item);
}

ArrayPtr to_array(const Value& value, const Item& item) {
    if (value.is_flag()) return share(Array::scalar(value.flag() ? 1 : 0));
    if (!value.is_array()) fail(item, "must be a number or an array, but is {}", types::to_text(value));
    return value.array();
}

/// Items of one shape are stacked, and a mixture of numbers and vectors is joined.
Array read_list(const Item& list, Scope& scope) {
    Array array{{list->items.size()}, {}};
    Shape item_shape;
    bool stacks = true;
    bool joins = true;
    for (std::size_t i = 0; i < list->items.size(); ++i) {
        const Item item = list.element(i);
        const ArrayPtr part = to_array(read_value(item, scope), item);
        if (i == 0) item_shape = part->shape;
        stacks = stacks && part->shape == item_shape;
        joins = joins && part->rank() <= 1 && !item->is_list();
        if (!stacks && !joins) {
            fail(item, "is {}, but the first item is {}\nall rows of a matrix need the same length",
                 describe(part->shape), describe(item_shape));
        }
        require_memory(static_cast<double>(array.size() + part->size()) * 3 * sizeof(double), list->where,
                       [&] { return list.path; });
        array.values.insert(array.values.end(), part->values.begin(), part->values.end());
    }
    if (!stacks) return Array::vector(std::move(array.values));
    array.shape.insert(array.shape.end(), item_shape.begin(), item_shape.end());
    return array;
}

ArrayPtr read_array_file(const Item& item, Scope& scope) {
    Fields fields(item, keys().array_file, scope);
    std::string path;
    std::string dataset;
    std::vector<std::string> columns;
    fields.with("file", [&](const Item& file) { path = read_path(file, scope); });
    fields.with("dataset", [&](const Item& name) { dataset = name.text(); });
    fields.with("columns", [&](const Item& names) {
        if (fields.has("dataset")) fail(names, "is for a CSV file, and \"dataset\" for HDF5\ngive only one of them");
        columns = read_distinct_names(names);
    });
    fields.require_sound();
    const ArrayFile* file = on_behalf_of(item, [&] { return &scope.reading().files.array(path, dataset, columns); });
    scope.reading().note_input(file->input);
    for (const Problem& warning : file->warnings) scope.reading().diagnostics.doubt(warning);
    const bool is_one_name = !columns.empty() && !fields.at("columns")->is_list();
    return is_one_name ? flatten_thin(file->array) : file->array;
}

[[noreturn]] void fail_untyped(const Item& item, const Scope& scope, Wanted wanted) {
    if (item->find("sample") != nullptr) {
        fail(item,
             "is a random parameter, which can stand only in \"parameters\"\nname it there and use the name here");
    }
    for (const Json& value : item->items) {
        const std::string nearest = did_you_mean(value.key, {"type", "file", "sample"});
        if (!nearest.empty()) fail(item, "has the unknown key {}{}", in_quotes(value.key), nearest);
    }
    fail(item, "needs a \"type\", or the \"file\" of an array{}", wanted ? suggest("", type_names(scope, wanted)) : "");
}

Value read_states(const Item& item, const types::Field& field, Scope& scope) {
    if (!item->is(Json::Kind::object)) return read_value(item, scope);
    types::ValueMap states;
    for (const Item& state : item.entries()) {
        const auto expression = field.by_position ? read_by_position(state, scope) : std::nullopt;
        const Value start = expression ? *expression : read_value(state, scope, Category::distribution);
        states[state->key] = start.is_array() ? flatten_thin(start.array()) : start;
    }
    return states;
}

Value read_knots(const Item& item, Scope& scope) {
    if (!item->is(Json::Kind::object) || item->find("file") != nullptr) return read_value(item, scope);
    return knots_of(item, scope, read_array);
}

/// Forgives what expressions and files do to a value: rounding errors, 1 for true, and a number in a table of one cell.
Value tidied(const Value& value, FieldKind kind) {
    const bool is_whole = kind == FieldKind::whole || kind == FieldKind::wholes;
    if (!value.is_array() || !(is_whole || kind == FieldKind::number || kind == FieldKind::flag)) return value;
    Array array = *flatten_thin(value.array());
    if (array.size() == 1 && kind != FieldKind::wholes) array.shape.clear();
    if (is_whole) std::ranges::transform(array.values, array.values.begin(), snap_to_whole);
    if (kind == FieldKind::flag && array.rank() == 0 && (array.values[0] == 0 || array.values[0] == 1)) {
        return array.values[0] == 1;
    }
    return array;
}

Value read_unchecked(const Item& item, const types::Field& field, Scope& scope) {
    if (field.by_position && field.kind != FieldKind::states) {
        if (const auto expression = read_by_position(item, scope)) return *expression;
    }
    switch (field.kind) {
        case FieldKind::word: return item->is(Json::Kind::null) ? Value() : Value(item.text());
        case FieldKind::states: return read_states(item, field, scope);
        case FieldKind::knots: return read_knots(item, scope);
        case FieldKind::samples: return read_value(item, scope, Category::distribution);
        case FieldKind::object: return read_value(item, scope, field.category);
        default: return tidied(read_value(item, scope), field.kind);
    }
}

Array read_random(const Item& item, Scope& scope) {
    Fields fields(item, keys().random_parameter, scope);
    ObjectPtr distribution;
    std::optional<Seed> seed;
    fields.read("sample", distribution);
    fields.read("seed", seed);
    const auto lengths = fields.value("shape");
    fields.require_sound();
    const std::vector<double>& sizes = lengths->array()->values;
    if (sizes.empty() || sizes.size() > 2) fail(fields.at("shape"), "must be [N] or [N, d]");
    scope.reading().admit_values(sizes[0] * (sizes.size() == 2 ? sizes[1] : 1), item);
    if (!seed) seed = derived_seed(scope.seed(), item->key);
    return on_behalf_of(item, [&] {
        return scope.reading().options.sampler(*distribution, {sizes.begin(), sizes.end()}, *seed);
    });
}

}  // namespace

Value read_value(const Item& item, Scope& scope, Wanted wanted) {
    switch (item->kind) {
        case Json::Kind::null: return {};
        case Json::Kind::boolean: return item->number != 0;
        case Json::Kind::number: return item->number;
        case Json::Kind::numbers: return item->numbers;
        case Json::Kind::text: return read_text(item, scope, wanted);
        case Json::Kind::list: return read_list(item, scope);
        case Json::Kind::object: break;
    }
    if (item->find("type") != nullptr) return read_typed(item, scope, wanted);
    if (item->find("file") != nullptr) return read_array_file(item, scope);
    fail_untyped(item, scope, wanted);
}

Value read_parameter(const Item& item, Scope& scope) {
    return item->find("sample") != nullptr ? read_random(item, scope) : read_value(item, scope);
}

std::optional<Value> read_by_position(const Item& item, Scope& scope) {
    if (!item->is(Json::Kind::text) || names_object(item, scope)) return {};
    if (item->text.find("row") == std::string::npos && item->text.find("column") == std::string::npos) return {};
    ProgramText text;
    text.read_result(item, scope.reading());
    ProgramText::Signature signature{.is_on_device = false};
    bool uses_any = false;
    for (const std::string name : {"row", "column"}) {
        const bool is_used = text.names().contains(name) && scope.find(name) == nullptr;
        signature.inputs.push_back({is_used ? name : "no " + name, {}});
        uses_any = uses_any || is_used;
    }
    if (!uses_any) return {};
    auto equations = std::make_shared<types::Equations>(types::Equations{.name = item->text});
    equations->step = text.compile(signature, scope);
    if (const std::size_t size = equations->step->result_size(); size != 1)
        fail(item, "must give one number for each row and column, but gives {}", size);
    return finish_object(types::expression_of_position(), {}, item, std::move(equations));
}

Value read_field(const Item& item, const types::Field& field, Scope& scope) {
    Value value = read_unchecked(item, field, scope);
    if (const auto complaint = types::check_field(field, value)) fail(item, "{}", *complaint);
    return value;
}

ArrayPtr read_array(const Item& item, Scope& scope) {
    ArrayPtr array = to_array(read_value(item, scope), item);
    require_finite(*array, item);
    return array;
}

bool names_object(const Item& item, Scope& scope) {
    if (!item->is(Json::Kind::text)) return false;
    const std::string name(trimmed(item->text));
    if (name == "t" || name == "x") return false;
    const Value* parameter = scope.find(name);
    return parameter != nullptr ? parameter->is_object() || parameter->is_none() : is_type_name(name, scope);
}

const types::Type& find_builtin(const Item& name, const Scope& scope, Wanted wanted) {
    if (const types::Type* type = types::find_type(trimmed(name.text()))) return *type;
    fail(name, "is {}, but there is no such {}{}", in_quotes(name->text),
         wanted ? types::category_name(*wanted) : "type", suggest(name->text, type_names(scope, wanted)));
}

types::ValueMap read_given(const types::Type& type, Fields& fields) {
    types::ValueMap given;
    for (const types::Field& field : type.fields) {
        if (field.kind == FieldKind::functions || field.kind == FieldKind::pointers) continue;
        if (const auto value = fields.value(field.name)) given[field.name] = *value;
    }
    fields.require_sound();
    return given;
}

ObjectPtr read_object(const types::Type& type, Fields& fields) {
    return finish_object(type, read_given(type, fields), fields.item());
}

ObjectPtr finish_object(const types::Type& type, types::ValueMap given, const Item& item,
                        std::shared_ptr<const types::Equations> equations) {
    const auto made = types::try_make_object(type, std::move(given), item->where, std::move(equations));
    if (const auto* object = std::get_if<ObjectPtr>(&made)) return *object;
    const auto& complaint = std::get<types::Complaint>(made);
    const Json* value = item->find(complaint.field);
    const std::string path = complaint.field.empty() ? item.path : item.path + "." + complaint.field;
    fail({value != nullptr ? value : item.json, path}, "{}", complaint.message);
}

std::string read_line(const Item& item) {
    if (printable(item.text()) != item->text) fail(item, "is {}, which has a control character", in_quotes(item->text));
    return item->text;
}

std::vector<std::string> read_distinct_names(const Item& item) {
    const bool is_list = item->is(Json::Kind::list) && !item->items.empty();
    if (!is_list && !item->is(Json::Kind::text)) {
        fail(item, "must be a list of names in double quotes, such as [\"left\", \"right\"], but is {}",
             describe(*item.json));
    }
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (std::size_t i = 0; i < (is_list ? item->items.size() : 1); ++i) {
        const Item one = is_list ? item.element(i) : item;
        const std::string& name = names.emplace_back(read_line(one));
        if (trimmed(name).empty()) fail(one, "is empty, but must be a name");
        if (!seen.insert(name).second) fail(item, "has {} twice", in_quotes(name));
    }
    return names;
}

std::string read_path(const Item& item, const Scope& scope) {
    const std::string& name = item.text();
    if (name.empty() || printable(name) != name) {
        fail(item, "is {}, which is not the name of a file\nwrite / between folders, not \\", in_quotes(name));
    }
    return path_beside(scope.path(), name);
}

void require_finite(const Array& array, const Item& item) {
    const auto bad = std::ranges::find_if_not(array.values, [](double value) { return std::isfinite(value); });
    if (bad == array.values.end()) return;
    if (array.size() == 1) fail(item, "must be finite, but is {}", *bad);
    fail(item, "must be finite, but its element {} is {}", bad - array.values.begin(), *bad);
}

void require_identifier(const Item& item) {
    if (item->key == "dt")
        fail(item, "would hide the time step\nchoose another name; \"dt\" at the top level sets the step");
    if (expr::is_identifier(item->key)) return;
    fail(item, "has a name that expressions cannot use\nuse letters, digits and _, and no keyword such as \"if\"");
}

ArrayPtr flatten_thin(const ArrayPtr& array) {
    const bool is_thin = array->rank() == 2 && (array->rows() == 1 || array->columns() == 1);
    return is_thin ? share(Array::vector(array->values)) : array;
}

double snap_to_whole(double number) {
    const double whole = std::nearbyint(number);
    return std::abs(number - whole) <= 1e-13 * std::max(1.0, std::abs(whole)) ? whole : number;
}

}  // namespace nefsim::model
