// docs/reference/types.md is generated from the registry. The target `generate` rewrites it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <map>

#include "support/files.hpp"
#include "support/letters.hpp"
#include "types/neuron_model.hpp"

using namespace nefsim;
using namespace nefsim::types;

namespace {

constexpr const char* introduction = R"(# Types

Everything that a model file can name as a `type`. Write `{"type": "Alpha", "tau": 0.01}`, or just the name, as in
`"LIFRate"`, to take all defaults. Letter case is free. Times are in seconds and rates in Hz. The names, defaults and
numbers are Nengo's. [The model format](model-format.md) says where each may stand, and you can
[define your own](../guides/equations.md). `Pointers`, `State`, `Scalar`, `Bind`, `Compare` and `Cleanup` belong to
[semantic pointers](../guides/semantic-pointers.md).

This page is generated from `lib/types` by `cmake --build build --target generate`.
)";

const char* heading(Category category) {
    switch (category) {
        case Category::neuron:
            return "Neuron types\n\nJ is a neuron's input current. A spike has the height `amplitude` / dt.";
        case Category::synapse:
            return "Synapses\n\nA number stands for a Lowpass. On a connection or a probe, any synapse adds one step "
                   "of "
                   "delay.";
        case Category::solver: return "Solvers\n\nA solver finds the decoders that turn activities into a function.";
        case Category::linear_solver: return "Linear solvers";
        case Category::distribution:
            return "Distributions\n\nThe same seed gives the same values as in Nengo. Only the statistics agree for "
                   "noise that is drawn in every\nstep, and for ScatteredHypersphere's default method above 27 "
                   "dimensions.";
        case Category::process: return "Processes\n\nA process is a node's `output` or an ensemble's `noise`.";
        case Category::transform: return "Transforms";
        case Category::learning_rule:
            return "Learning rules\n\nA change takes effect in the next step. A rule's own filters add no delay.";
        case Category::network: return "Prebuilt networks";
    }
    return "";
}

std::string array_kind(const Field& field) {
    std::vector<std::string> forms;
    const std::vector<std::string> by_rank{"number", "vector", "matrix", "array"};
    for (std::size_t rank = field.min_rank; rank <= std::min<std::size_t>(field.max_rank, 3); ++rank) {
        forms.push_back(by_rank[rank]);
    }
    if (field.kind == FieldKind::samples) forms.emplace_back("distribution");
    return fmt::format("{}", fmt::join(forms, ", "));
}

std::string kind_text(const Field& field) {
    Range range = field.range;
    if (range.high == fields::largest_count) range.high = fields::any.high;
    const std::string bounds = range.text() == "finite" ? "" : ", " + range.text();
    switch (field.kind) {
        case FieldKind::flag: return "true or false";
        case FieldKind::word: return fmt::format("`{}`", fmt::join(field.words, "`, `"));
        case FieldKind::whole: return "whole number" + bounds;
        case FieldKind::wholes: return "whole numbers" + bounds;
        case FieldKind::object: return category_name(field.category);
        case FieldKind::knots: return "object, matrix";
        case FieldKind::pointers: return field.required ? "object" : "list, object";
        case FieldKind::states:
        case FieldKind::functions: return "object";
        default: return array_kind(field) + bounds;
    }
}

std::string default_text(const Field& field) {
    if (field.required) return "required";
    return field.fallback_from.empty() ? "`" + to_text(field.fallback) + "`" : "as `" + field.fallback_from + "`";
}

std::vector<std::string> attributes_of(const Type& type) {
    if (!type.neuron && !type.rule) return {};
    ValueMap given;
    if (type.find_field("base_type")) given["base_type"] = make_object("LIFRate");
    return probeable(*make_object(type.name, given));
}

std::string starts_text(const NeuronModel& neuron) {
    std::vector<std::string> starts;
    for (const auto& [name, start] : neuron.state) {
        if (!start.is_none()) starts.push_back(fmt::format("`{}` at `{}`", name, to_text(start)));
    }
    return starts.empty() ? "" : fmt::format("Starts with {}.\n", fmt::join(starts, ", "));
}

std::string row(const Field& field) {
    return fmt::format("| `{}` | {} | {} | {} |\n", field.name, kind_text(field), default_text(field),
                       field.description);
}

/// For each row of a table of fields, the type under which it is written out.
using FirstUses = std::map<std::string, std::string>;

std::string fields_text(const Type& type, FirstUses& first_uses) {
    std::string rows;
    std::map<std::string, std::vector<std::string>> borrowed;
    for (const Field& field : type.fields) {
        if (const auto [first, is_new] = first_uses.emplace(row(field), type.name); is_new) {
            rows += first->first;
        } else {
            borrowed[first->second].emplace_back(field.name);
        }
    }
    std::string text;
    for (const auto& [owner, names] : borrowed) {
        text += fmt::format("Takes `{}` as [{}](#{}) does.\n", fmt::join(names, "`, `"), owner, lower_case(owner));
    }
    return rows.empty() ? text : text + "\n| Field | Takes | Default | Meaning |\n|---|---|---|---|\n" + rows;
}

std::string section(const Type& type, FirstUses& first_uses) {
    std::string text = fmt::format("\n### {}\n\n{}\n", type.name, type.description);
    if (type.neuron) text += starts_text(*type.neuron);
    if (const auto attributes = attributes_of(type); !attributes.empty()) {
        text += fmt::format("Can be probed: `{}`.\n", fmt::join(attributes, "`, `"));
    }
    return text + fields_text(type, first_uses);
}

std::string page() {
    std::string text = introduction;
    std::optional<Category> category;
    FirstUses first_uses;
    for (const Type* type : all_types()) {
        if (type->category != category) {
            text += fmt::format("\n## {}\n", heading(type->category));
            first_uses.clear();
        }
        category = type->category;
        text += section(*type, first_uses);
    }
    return text;
}

}  // namespace

TEST_CASE("docs/reference/types.md lists the registry as it is now", "[generated]") {
    const std::string path = NEFSIM_SOURCE_DIR "/docs/reference/types.md";
    if (std::getenv("NEFSIM_GENERATE")) std::ofstream(path) << page();
    INFO("to rewrite the page: cmake --build build --target generate");
    const bool is_current = read_file(path) == page();
    CHECK(is_current);
}
