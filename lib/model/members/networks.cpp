#include "model/members/networks.hpp"

#include <algorithm>

#include "model/equations.hpp"
#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "model/members/node.hpp"
#include "model/pointers/expression.hpp"
#include "model/pointers/routing.hpp"
#include "model/pointers/vocabulary.hpp"
#include "model/programs.hpp"
#include "model/repetition.hpp"
#include "model/settings.hpp"
#include "model/values.hpp"

namespace nefsim::model {
namespace {

template <class Draft>
void read_defaults(Fields& all, std::string_view kind, const Keys& known, Draft& draft) {
    all.with(kind, [&](const Item& item) {
        Fields fields(item, known, all.scope());
        draft.read(fields);
        fields.require_sound();
    });
    if (all.failed(kind)) draft.is_sound = false;
}

void read_defaults(const Item& item, Scope& scope, Defaults& defaults) {
    Fields fields(item, keys().defaults, scope);
    read_defaults(fields, "ensemble", keys().ensemble_defaults, defaults.ensemble);
    read_defaults(fields, "connection", keys().connection_defaults, defaults.connection);
    read_defaults(fields, "probe", keys().probe_defaults, defaults.probe);
}

using ReadMember = std::function<void(const Item& item, const std::string& name, Scope& scope)>;

/// Reads every turn of every entry of a section. Returns whether all their names were seen.
bool read_section(Fields& fields, std::string_view key, const ReadMember& read) {
    Diagnostics& diagnostics = fields.scope().reading().diagnostics;
    bool complete = true;
    fields.with(key, [&](const Item& section) {
        for (const Item& entry : section.entries()) {
            bool named = false;
            const bool whole = for_each_turn(entry, fields.scope(), [&](Scope& scope) {
                const std::string name = read_name(entry->key, entry, scope);
                named = true;
                diagnostics.attempt([&] { read({entry.json, section.path + "." + name}, name, scope); });
            });
            complete = complete && (whole || (named && entry->find("for") == nullptr));
        }
    });
    return complete && !fields.failed(key);
}

Seed read_seed(Fields& fields, Seed derived) {
    std::optional<Seed> seed;
    fields.read("seed", seed);
    return seed.value_or(derived);
}

/// Roughly how many ensembles a prebuilt network makes, to refuse it before it makes them.
double ensemble_count(const types::Object& network) {
    if (network.has_field("n_ensembles")) return network.number("n_ensembles");
    return network.has_field("dimensions") ? 2 * network.number("dimensions") : 0;
}

Extras read_extras(const types::Object& options, Fields& fields) {
    Scope& scope = fields.scope();
    Extras extras;
    fields.with("outputs", [&](const Item& functions) {
        for (const Item& output : functions.entries()) {
            extras.outputs.emplace_back(read_name(output->key, output, scope),
                                        read_function(output, options.count("ens_dimensions"), scope));
        }
    });
    fields.require_sound();
    if (options.has_field("neurons_per_dimension"))
        extras.pointer_size = Vocabulary::needed_by(fields.item(), scope).dimensions();
    if (options.has_field("mapping")) {
        const Json all_words{.where = fields.item()->where};
        const Item mapping = fields.at("mapping");
        std::tie(extras.keys, extras.values) =
            pointers::read_mapping(fields.has("mapping") ? mapping : Item{&all_words, mapping.path}, scope);
    }
    return extras;
}

std::shared_ptr<Prebuilt> read_prebuilt(const Item& item, const std::string& name, Seed seed, EnsembleDraft draft,
                                        Scope& scope) {
    Reading& reading = scope.reading();
    const Item type_name = item.child(*item->find("type"));
    const types::Type& type = find_builtin(type_name, scope, types::Category::network);
    if (type.category != types::Category::network) {
        fail(type_name, "is {}, which is a {} and not a network", type.name, types::category_name(type.category));
    }
    Fields fields(item, keys_of(type), scope);
    if (type.takes_ensemble_fields) draft.read_tuning(fields);
    auto prebuilt = std::make_shared<Prebuilt>(Prebuilt{name, item->where, read_seed(fields, seed)});
    const ObjectPtr options = read_object(type, fields);
    reading.admit_members(3 * ensemble_count(*options), item);  // each has two connections
    const Extras extras = read_extras(*options, fields);
    if (!draft.is_sound) throw AlreadyReported{};

    const std::size_t first = reading.description.ensembles.size();
    add_prebuilt(*prebuilt, *options, draft.ensemble, extras, reading.description);
    check_generated(first, fields);
    return prebuilt;
}

void read_contents(Fields& fields, const Defaults& defaults, Network& network) {
    fields.scope().seed = [seed = network.seed] { return seed; };
    declare_names(fields);
    fields.scope().evaluate_parameters();
    read_members(fields, defaults, network);
}

const ModelFile& open_included(const Item& item, Scope& scope) {
    Reading& reading = scope.reading();
    const std::string path = read_path(item, scope);
    const ModelFile& file = *on_behalf_of(item, [&] { return &reading.files.model(path); });
    const auto& open = reading.open_files;
    if (auto link = std::ranges::find(open, file.identity, &ModelFile::identity); link != open.end()) {
        std::string cycle;
        for (; link != open.end(); ++link) cycle += (*link)->input.name + " -> ";
        fail(item, "includes a file in itself: {}{}", cycle, path);
    }
    if (open.size() > max_include_depth) fail(item, "includes {} more than {} files deep", path, max_include_depth);
    reading.note_input(file.input);
    check_version(file.root);
    return file;
}

void override_parameters(const Item& overrides, const ModelFile& file, Scope& outer, Scope& inner) {
    const Json* declared = file.root.find("parameters");
    for (const Item& given : overrides.entries()) {
        if (declared == nullptr || declared->find(given->key) == nullptr) {
            fail(given, "is not a parameter of {}{}", file.input.name, suggest(given->key, names_in(declared)));
        }
        const Usage::Defining defining(outer.reading().usage, given);
        inner.bind(given->key, read_parameter(given, outer), given);
    }
}

void read_included(const Item& item, const Defaults& defaults, Network& network, Scope& outer) {
    Reading& reading = outer.reading();
    Fields fields(item, keys().file_network, outer);
    network.seed = read_seed(fields, network.seed);
    const ModelFile& file = open_included(fields.at("file"), outer);
    Scope around(reading, file.input.name);
    if (outer.vocabulary() && file.root.find("vocabulary") == nullptr) {
        around.set_vocabulary(outer.vocabulary());
        outer.vocabulary()->lend_to(around);
    }
    Scope scope = around.inner();
    scope.bind("dt", reading.description.dt);
    fields.with("parameters", [&](const Item& overrides) { override_parameters(overrides, file, outer, scope); });
    fields.require_sound();

    Fields contents({&file.root, item.path}, keys().model, scope);
    reading.open_files.push_back(&file);
    const bool readable = reading.diagnostics.attempt([&] { read_contents(contents, defaults, network); });
    reading.open_files.pop_back();
    if (!readable) throw AlreadyReported{};
}

void read_inner(const Item& item, const std::string& name, const Defaults& defaults, Network& outer, Scope& scope) {
    Named& member = outer.add(name, item);
    const Seed seed = derived_seed(outer.seed, name);
    if (item->find("type") != nullptr) {
        member.prebuilt = read_prebuilt(item, outer.prefix + name, seed, defaults.ensemble, scope);
        return;
    }
    if (outer.depth >= max_network_depth) fail(item, "is nested more than {} networks deep", max_network_depth);
    auto network = std::make_unique<Network>();
    network->prefix = outer.prefix + name + ".";
    network->seed = seed;
    network->depth = outer.depth + 1;
    if (item->find("file") != nullptr) {
        read_included(item, defaults, *network, scope);
    } else {
        Fields own(item, keys().inline_network, scope);
        network->seed = read_seed(own, seed);
        if (!own.is_sound()) network->lacks_names = true;  // perhaps "type" or "file" was meant
        Scope inner = scope.inner();
        Fields fields = own.seen_from(inner);
        read_contents(fields, defaults, *network);
    }
    member.network = std::move(network);
}

void read_probes(Fields& fields, const ProbeDraft& defaults, Network& network) {
    std::set<std::string> names;
    read_section(fields, "probes", [&](const Item& item, const std::string& name, Scope& scope) {
        if (!names.insert(name).second) {
            fail(item,
                 "has the name {}, which another probe has\nwith \"for\", put its variables into the name, "
                 "as in \"cell_{{i}}\"",
                 in_quotes(name));
        }
        Probe probe = read_probe(item, name, defaults, network, scope);
        scope.reading().description.probes.push_back(std::move(probe));
    });
}

}  // namespace

Defaults Defaults::builtin() {
    Defaults defaults;
    defaults.ensemble.ensemble.neuron_type = types::make_object("LIF");
    defaults.connection.connection.synapse = types::lowpass(0.005);
    return defaults;
}

void check_version(const Json& root) {
    const Json* version = root.find("version");
    if (version == nullptr) return;
    const double number = version->is(Json::Kind::text) ? std::strtod(version->text.c_str(), nullptr) : version->number;
    if (number == 1) return;
    fail({version, "version"}, "is {}, but this nefsim reads only version 1 of the format{}", to_json_text(*version),
         number > 1 ? "\nuse a newer nefsim" : "");
}

void declare_names(Fields& fields) {
    Scope& scope = fields.scope();
    Diagnostics& diagnostics = scope.reading().diagnostics;
    fields.with("types", [&](const Item& definitions) {
        for (const Item& definition : definitions.entries()) {
            scope.declare_type(definition);
            diagnostics.attempt([&] { check_definition(definition, scope); });
        }
    });
    fields.with("parameters", [&](const Item& parameters) {
        for (const Item& parameter : parameters.entries()) {
            if (diagnostics.attempt([&] { require_identifier(parameter); })) scope.declare(parameter);
        }
    });
    if (fields.any_failed({"types", "parameters"})) throw AlreadyReported{};
    fields.with("vocabulary", [&](const Item& item) {
        const auto vocabulary = std::make_shared<Vocabulary>(item, scope);
        scope.set_vocabulary(vocabulary);
        vocabulary->declare_words();
    });
    if (fields.failed("vocabulary")) throw AlreadyReported{};
}

void read_members(Fields& fields, Defaults defaults, Network& network) {
    Description& description = fields.scope().reading().description;
    fields.with("defaults", [&](const Item& item) { read_defaults(item, fields.scope(), defaults); });
    if (fields.failed("defaults")) throw AlreadyReported{};

    const bool all_nodes = read_section(fields, "nodes", [&](const Item& item, const std::string& name, Scope& scope) {
        Named& member = network.add(name, item);
        description.nodes.push_back(read_node(item, network.prefix + name, scope));
        member.end = End{End::Kind::node, description.nodes.size() - 1, 0, {}};
    });
    const bool all_ensembles =
        read_section(fields, "ensembles", [&](const Item& item, const std::string& name, Scope& scope) {
            Named& member = network.add(name, item);
            description.ensembles.push_back(
                read_ensemble(item, network.prefix + name, derived_seed(network.seed, name), defaults.ensemble, scope));
            member.end = End{End::Kind::ensemble, description.ensembles.size() - 1, 0, {}};
        });
    const bool all_networks =
        read_section(fields, "networks", [&](const Item& item, const std::string& name, Scope& scope) {
            read_inner(item, name, defaults, network, scope);
        });
    network.lacks_names =
        network.lacks_names || !all_nodes || !all_ensembles || !all_networks || fields.failed("connections");
    pointers::read_routing(fields, defaults.ensemble, network);
    fields.with("connections",
                [&](const Item& list) { read_connections(list, defaults.connection, network, fields.scope()); });
    read_probes(fields, defaults.probe, network);
}

}  // namespace nefsim::model
