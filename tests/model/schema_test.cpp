// schemas/model.schema.json (draft 7) is generated from the key tables and the registry. The target `generate` rewrites
// it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch.hpp>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "model/formats/json.hpp"
#include "model/keys.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"

using namespace nefsim;
using namespace nefsim::model;

namespace {

using types::Category;
using types::FieldKind;
using Texts = std::vector<std::string>;  // pieces of JSON

/// The forms that neither a table of keys nor the registry describes. "#name" is short for a reference.
constexpr std::pair<const char*, const char*> plain_forms[] = {
    {"note", "{}"},
    {"text", R"({"type": "string"})"},
    {"names", R"({"type": "array", "items": #text})"},
    {"expression", R"({"type": ["string", "number", "boolean", "array"], "items": #expression})"},
    {"name_or_names", R"({"type": ["string", "array"], "items": #text, "minItems": 1, "uniqueItems": true})"},
    {"assignments", R"({"type": ["string", "array"], "items": #text})"},
    {"array", R"({"anyOf": [{"type": ["string", "number", "boolean", "array"], "items": #array}, #array_file]})"},
    {"samples", R"({"anyOf": [#array, #distribution]})"},
    {"function", R"({"anyOf": [#array, {"type": "null"}]})"},
    {"output", R"({"anyOf": [#array, #process, #synapse, {"type": "null"}]})"},
    {"weights", R"({"anyOf": [#samples, #transform, {"type": "null"}]})"},
    {"rules", R"({"anyOf": [#learning_rule, {"type": ["array", "null"], "items": #learning_rule}]})"},
    {"rule_input", R"({"anyOf": [{"enum": [0, 1, "post"]}, #text]})"},
    {"knots", R"({"anyOf": [#array, #arrays]})"},
    {"value", R"({"anyOf": [#output, #weights, #neuron, #solver, #linear_solver, #learning_rule, #random_parameter]})"},
    {"equations", R"({"anyOf": [#neuron_equations, #spiking_equations, #rule_equations, #event_rule]})"},
    {"event_rule",
     R"({"allOf": [#event_rule_equations], "anyOf": [{"required": ["on_pre"]}, {"required": ["on_post"]}]})"},
    {"delay", R"({"allOf": [#samples], "minimum": 0})"},
    {"inner_network", R"({"anyOf": [#inline_network, #file_network, #network]})"},
    {"pointer", R"({"type": ["string", "number"]})"},
    {"pointer_list", R"({"type": ["string", "array"], "items": #pointer, "minItems": 1})"},
    {"mapping", R"({"anyOf": [#pointer_list, #pointer_map]})"},
    {"similarity", R"({"anyOf": [#pointer_list, {"type": "boolean"}]})"},
    {"word_list",
     R"({"type": "array", "items": {"type": "string", "pattern": "^[A-Z]|^[^ -~]"}, "uniqueItems": true})"},
    {"words", R"({"anyOf": [#word_list, {"type": ["integer", "string"], "minimum": 0}]})"},
    {"connections", R"({"type": "array", "items": #connection})"},
};

/// Objects from names to one form.
constexpr std::pair<const char*, const char*> maps[] = {
    {"parameters", "value"}, {"types", "equations"}, {"arrays", "array"},         {"for", "array"},
    {"states", "samples"},   {"traces", "trace"},    {"functions", "expression"}, {"pointer_map", "pointer"},
};
constexpr std::pair<const char*, const char*> member_maps[] = {{"nodes", "node"},
                                                               {"ensembles", "ensemble"},
                                                               {"networks", "inner_network"},
                                                               {"probes", "probe"},
                                                               {"action_rules", "action_rule"}};

constexpr std::pair<const char*, Category> categories[] = {
    {"neuron", Category::neuron},       {"synapse", Category::synapse},
    {"solver", Category::solver},       {"linear_solver", Category::linear_solver},
    {"process", Category::process},     {"distribution", Category::distribution},
    {"transform", Category::transform}, {"learning_rule", Category::learning_rule},
    {"network", Category::network},
};

std::string text(const std::string& words) { return to_json_text(Json::of(words, {})); }
std::string list(const Texts& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }
std::string reference(std::string_view name) { return fmt::format(R"({{"$ref": "#/definitions/{}"}})", name); }

std::string with_references(std::string_view form) {
    std::string expanded;
    for (std::size_t mark = form.find('#'); mark != std::string_view::npos; mark = form.find('#')) {
        const std::size_t end = form.find_first_of(",]}", mark);
        expanded += std::string(form.substr(0, mark)) + reference(form.substr(mark + 1, end - mark - 1));
        form.remove_prefix(end);
    }
    return expanded + std::string(form);
}

std::string map_of(const char* form, bool of_members) {
    const char* names = R"(, "propertyNames": {"pattern": "^([^./\\[\\]{}]|\\{[^{}]*\\})+$"})";
    return fmt::format(R"({{"type": "object", "properties": {{"description": {{"anyOf": [{0}, {1}]}}}}, )"
                       R"("additionalProperties": {1}{2}}})",
                       reference("text"), reference(form), of_members ? names : "");
}

std::string number_in(const types::Range& range, const char* type) {
    std::string bounds;
    if (std::isfinite(range.low)) {
        bounds += fmt::format(R"(, "{}": {})", range.low_included ? "minimum" : "exclusiveMinimum", range.low);
    }
    if (std::isfinite(range.high)) {
        bounds += fmt::format(R"(, "{}": {})", range.high_included ? "maximum" : "exclusiveMaximum", range.high);
    }
    return fmt::format(R"({{"type": ["{}", "string"]{}}})", type, bounds);
}

Texts alternatives(const Key& key) {
    if (!key.form.empty()) return {reference(key.form)};
    Texts forms;
    switch (key.kind) {
        case FieldKind::flag: return {R"({"type": ["boolean", "string"]})"};
        case FieldKind::number: return {number_in(key.range, "number")};
        case FieldKind::whole: return {number_in(key.range, "integer")};
        case FieldKind::wholes:
        case FieldKind::array: return {reference("array")};
        case FieldKind::samples: return {reference("samples")};
        case FieldKind::states: return {reference("states")};
        case FieldKind::knots: return {reference("knots")};
        case FieldKind::functions: return {reference("functions")};
        case FieldKind::pointers: return {reference(key.required ? "pointer_map" : "mapping")};
        case FieldKind::word:
            for (const std::string& word : key.words) forms.push_back(text(word));
            return {fmt::format(R"({{"enum": {}}})", list(forms))};
        case FieldKind::object: break;
    }
    for (const auto& [name, category] : categories) {
        if (category == key.category) forms.push_back(reference(name));
    }
    return forms;
}

/// A pattern for the name in any letter case.
std::string any_case(const std::string& name) {
    std::string pattern;
    for (const char letter : name) {
        pattern += std::isalpha(letter) != 0 ? fmt::format("[{:c}{:c}]", std::toupper(letter), std::tolower(letter))
                                             : std::string(1, letter);
    }
    return pattern;
}

std::string object_of(const Keys& table, const types::Type* type = nullptr) {
    Texts properties;
    Texts required;
    for (const Key& key : table) {
        Texts forms = alternatives(key);
        std::string description = key.description;
        if (key.nullable) forms.emplace_back(R"({"type": "null"})");
        if (!key.fallback.is_none()) description += fmt::format(". Default: {}.", types::to_text(key.fallback));
        if (key.name == "type" && type != nullptr) {
            forms = {fmt::format(R"({{"const": "{}"}})", type->name),
                     fmt::format(R"({{"type": "string", "pattern": "^{}$"}})", any_case(type->name))};
            description = type->description;
        }
        properties.push_back(
            fmt::format(R"({}: {{"description": {}, "anyOf": {}}})", text(key.name), text(description), list(forms)));
        if (key.required) required.push_back(text(key.name));
    }
    return fmt::format(R"({{"type": "object", "additionalProperties": false, "required": {}, "properties": {{{}}}}})",
                       list(required), fmt::join(properties, ", "));
}

std::string category_of(Category category) {
    Texts forms;
    Texts names;
    Texts patterns;
    for (const types::Type* type : types::all_types()) {
        patterns.push_back(any_case(type->name));
        if (type->category != category) continue;
        forms.push_back(reference(type->name));
        names.push_back(text(type->name));
    }
    if (category != Category::network)
        forms.push_back(fmt::format(R"({{"type": "string", "examples": {}}})", list(names)));
    if (category == Category::synapse) forms.emplace_back(R"({"type": "number", "minimum": 0})");
    if (category == Category::neuron || category == Category::learning_rule) {  // one of the model's own types
        forms.push_back(fmt::format(R"({{"type": "object", "required": ["type"], "properties": )"
                                    R"({{"type": {{"type": "string", "not": {{"pattern": "^({})$"}}}}}}}})",
                                    fmt::join(patterns, "|")));
    }
    return fmt::format(R"({{"anyOf": {}}})", list(forms));
}

Texts definitions() {
    Texts all;
    const auto add = [&all](const std::string& name, const std::string& form) {
        all.push_back(text(name) + ": " + form);
    };
    for (const auto& [name, form] : plain_forms) add(name, with_references(form));
    for (const auto& [name, form] : maps) add(name, map_of(form, false));
    for (const auto& [name, form] : member_maps) add(name, map_of(form, true));
    for (const auto& [name, category] : categories) add(name, category_of(category));
    for (const types::Type* type : types::all_types()) add(type->name, object_of(keys_of(*type), type));
    for_each_field(keys(), [&](std::string_view name, const Keys& table) {
        if (&table != &keys().model) add(std::string(name), object_of(table));
    });
    return all;
}

std::string make_schema() {
    constexpr std::size_t line_depth = 4;  // a line for each key of each definition
    const std::string schema = fmt::format(
        R"({{"$schema": "http://json-schema.org/draft-07/schema#", "title": "nefsim model", "definitions": {{{}}}, {})",
        fmt::join(definitions(), ", "), object_of(keys().model).substr(1));
    return to_json_text(parse_json(schema, {}), line_depth) + "\n";
}

}  // namespace

TEST_CASE("The committed schema is current", "[generated]") {
    const std::string path = NEFSIM_SOURCE_DIR "/schemas/model.schema.json";
    if (std::getenv("NEFSIM_GENERATE") != nullptr) write_file(path, make_schema());
    INFO("to write the file anew: cmake --build build --target generate");
    CHECK((read_file(path) == make_schema()));
}
