#include "model/members/connection.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "model/formats/text.hpp"
#include "model/members/delays.hpp"
#include "model/members/ensemble.hpp"
#include "model/members/weights.hpp"
#include "model/programs.hpp"
#include "model/repetition.hpp"
#include "model/values.hpp"

namespace nefsim::model {
namespace {

std::vector<Rule> read_rules(const Item& item, Scope& scope) {
    std::vector<Rule> rules;
    const auto add = [&](const Item& one, bool nullable) {
        types::Field field;
        field.kind = types::FieldKind::object;
        field.category = types::Category::learning_rule;
        field.nullable = nullable;
        const types::Value rule = scope.remember(one, [&] { return read_field(one, field, scope); });
        if (!rule.is_none()) rules.push_back({rule.object(), 0});
    };
    if (!item->is(Json::Kind::list)) add(item, true);
    for (std::size_t i = 0; item->is(Json::Kind::list) && i < item->items.size(); ++i) add(item.element(i), false);
    return rules;
}

End read_end(const std::string& text, const Item& item, Network& network, Scope& scope) {
    Description& description = scope.reading().description;
    const bool is_pre = item->key == "pre";
    const Reference reference = resolve(text, item, network, description);
    End end = reference.end;
    if (end.kind == End::Kind::connection ||
        (is_pre && (end.kind == End::Kind::rule || end.kind == End::Kind::neuron_input))) {
        fail(item, "is {}, which cannot {} a connection\nuse a node, an ensemble or its neurons{}", in_quotes(text),
             is_pre ? "start" : "end", is_pre ? "" : ", or a connection's learning_rule");
    }
    std::size_t size = 0;
    if (end.kind == End::Kind::node) {
        size = is_pre ? description.nodes[end.index].size_out : description.nodes[end.index].size_in;
        if (size == 0)
            fail(item, "is {}, a node that takes no input\nonly a node with a \"size_in\" does", in_quotes(text));
    } else if (end.kind == End::Kind::rule) {
        const Rule& rule = description.connections[end.index].rules[end.port];
        size = rule.size_in;
        if (size == 0) fail(item, "is {}, but the rule {} takes no input", in_quotes(text), rule.type->name());
    } else {
        const Ensemble& ensemble = description.ensembles[end.index];
        size = end.kind == End::Kind::ensemble ? ensemble.dimensions : ensemble.n_neurons;
    }
    end.slice = reference.slice(size, scope);
    return end;
}

/// The table of targets that a `function` is, if it is one.
ArrayPtr read_targets(const Item& function, const Connection& connection, Scope& scope) {
    const bool has_rows = (function->is(Json::Kind::numbers) && function->numbers->rank() > 1) ||
                          (function->is(Json::Kind::list) && !function->items.empty() && function->items[0].is_list());
    if (has_rows || function->is(Json::Kind::object)) return read_array(function, scope);
    if (!function->is(Json::Kind::text) || !connection.eval_points.array) return nullptr;
    // An expression of constants is a table if it has a row for each point, and a constant function otherwise.
    const auto& names =
        expr::free_names(*on_behalf_of(function, [&] { return scope.reading().syntax(function->text); }));
    if (std::ranges::find(names, "x") != names.end()) return nullptr;
    const ArrayPtr table = read_array(function, scope);
    const bool is_table = table->rank() == 2 && table->rows() == connection.eval_points.array->rows();
    return is_table && table->size() != connection.size_out ? table : nullptr;
}

void set_targets(ArrayPtr targets, Connection& connection, const Item& function, Scope& scope) {
    if (!is_decoded(connection, scope.reading().description) || !connection.eval_points.array) {
        fail(function,
             "is a table of targets\nthat needs \"eval_points\" as a matrix, and an ensemble of neurons as pre");
    }
    const std::size_t points = connection.eval_points.array->rows();
    if (targets->size() == points && (targets->rank() == 1 || scope.reading().files.is_table(targets))) {
        targets = share({{points, 1}, targets->values});
    }
    if (targets->rank() != 2 || targets->rows() != points || targets->size() == 0) {
        fail(function, "is {}, but a table of targets needs a row for each of the {} eval_points",
             describe(targets->shape), points);
    }
    connection.size_mid = targets->columns();
    connection.targets = std::move(targets);
}

void apply_function(ConnectionDraft& draft, const Item& subject) {
    Connection& connection = draft.connection;
    connection.size_mid = connection.size_in;
    if (!draft.function) return;
    Scope& scope = *draft.function_scope;
    const Item function{draft.function->json, subject.path + ".function"};
    if (names_object(function, scope) && read_value(function, scope).is_none()) return;
    if (connection.pre.kind == End::Kind::neurons) {
        fail(function,
             "cannot be applied to neurons\nconnect from the ensemble to decode a function, or use a transform");
    }
    if (connection.pre.kind == End::Kind::node &&
        scope.reading().description.nodes[connection.pre.index].kind == Node::Kind::pass_through) {
        fail(function,
             "cannot be applied to a node that only passes its input on\n"
             "put the function on the connections into that node, or give the node the output \"x\"");
    }
    if (ArrayPtr targets = read_targets(function, connection, scope)) {
        return set_targets(std::move(targets), connection, function, scope);
    }
    connection.function = read_function(function, connection.size_in, scope,
                                        {.is_on_device = !is_decoded(connection, scope.reading().description)});
    connection.size_mid = connection.function->result_size();
}

void check_own_points(const Connection& connection, const Fields& fields) {
    if (!connection.eval_points) return;
    if (connection.pre.kind != End::Kind::ensemble || connection.pre.slice.form != Slice::Form::whole) {
        fail(fields.at("eval_points"), "needs a whole ensemble as pre, without an index");
    }
    const Ensemble& pre = fields.scope().reading().description.ensembles[connection.pre.index];
    check_eval_points(connection.eval_points, pre, fields.at("eval_points"));
}

/// One turn of one entry of the list, with its place in the description.
struct Entry {
    Item item;
    std::string pre;
    std::string post;
    std::string label;  // its name, or what stands for one
    std::size_t index = 0;
    Named* named = nullptr;
};

class ListReader {
public:
    ListReader(const Item& list, const ConnectionDraft& defaults, Network& network, Reading& reading)
        : list_(list), defaults_(defaults), network_(network), reading_(reading) {}

    void read(Scope& scope) {
        for (std::size_t i = 0; i < list_->items.size(); ++i) {
            const Item item = list_.element(i);
            const bool whole = for_each_turn(item, scope, [&](Scope& turn) { read_turn(item, turn); });
            if (!whole && item->find("name") != nullptr) network_.lacks_names = true;
        }
        read_waiting();
    }

private:
    void read_turn(const Item& item, Scope& scope) {
        Entry entry = enter(item, scope);
        // A rule may belong to a later connection.
        if (entry.post.find(".learning_rule") != std::string::npos || !try_read(entry, scope)) {
            waiting_.emplace_back(std::move(entry), scope.kept());
        }
    }

    /// Gives the connection its name and its place.
    Entry enter(const Item& item, Scope& scope) {
        const Json* pre = item->find("pre");
        const Json* post = item->find("post");
        if (pre == nullptr || post == nullptr) {
            Fields(item, keys().connection, scope).require_sound();
            throw AlreadyReported{};
        }
        const auto filled = [&](const Json& end) {
            const Item reference = item.child(end);
            return fill_braces(reference.text(), reference, scope);
        };
        Entry entry{item, filled(*pre), filled(*post), "", reading_.description.connections.size(), nullptr};
        if (const Json* name = item->find("name"); name != nullptr && !name->is(Json::Kind::null)) {
            entry.label = read_name(item.child(*name).text(), item.child(*name), scope);
            entry.named = &network_.add(entry.label, item.child(*name));
            entry.named->is_pending = true;
        } else {
            entry.label = entry.pre + "->" + entry.post;
            std::erase(entry.label, ' ');
        }
        entry.item.path = fmt::format("{}[{}{}{} -> {}]", list_.path, entry.named != nullptr ? entry.label : "",
                                      entry.named != nullptr ? ": " : "", entry.pre, entry.post);
        if (const std::size_t count = ++labels_[entry.label]; count > 1) entry.label += fmt::format("#{}", count);
        reading_.description.connections.emplace_back();
        return entry;
    }

    /// False if it refers to a connection that is still pending.
    bool try_read(const Entry& entry, Scope& scope) {
        try {
            if (reading_.diagnostics.attempt([&] { read_entry(entry, scope); }) && entry.named != nullptr) {
                entry.named->end = End{End::Kind::connection, entry.index, 0, {}};
            }
        } catch (const NotYetRead&) {
            return false;
        }
        if (entry.named != nullptr) entry.named->is_pending = false;
        return true;
    }

    void read_waiting() {
        std::set<const Json*> failed;  // entries whose further turns would repeat a problem
        const auto is_done = [&](std::pair<Entry, Scope>& waiting) {
            const std::size_t failures = reading_.diagnostics.failures();
            if (failed.contains(waiting.first.item.json) && waiting.first.named == nullptr) return true;
            const bool done = try_read(waiting.first, waiting.second);
            if (reading_.diagnostics.failures() > failures) failed.insert(waiting.first.item.json);
            return done;
        };
        while (waiting_.remove_if(is_done) > 0) waiting_.reverse();  // chains may run either way
        for (const auto& [entry, scope] : waiting_) {
            reading_.diagnostics.record(Error(entry.item->where, entry.item.path + " leads to its own learning rule, "
                                                                                   "directly or through others"));
            if (entry.named != nullptr) entry.named->is_pending = false;
        }
    }

    void read_entry(const Entry& entry, Scope& scope) {
        Fields fields(entry.item, keys().connection, scope);
        ConnectionDraft draft = defaults_;
        Connection& connection = draft.connection;
        if (fields.failed("name")) network_.lacks_names = true;
        fields.with("pre", [&](const Item& pre) { connection.pre = read_end(entry.pre, pre, network_, scope); });
        fields.with("post", [&](const Item& post) { connection.post = read_end(entry.post, post, network_, scope); });
        draft.read(fields);
        const bool has_gaps =
            fields.any_failed({"pre", "post", "function", "transform", "solver", "learning_rule_type", "eval_points"});
        if (has_gaps || !draft.is_sound) throw AlreadyReported{};

        connection.name = network_.prefix + entry.label;
        connection.where = entry.item->where;
        connection.named = entry.named != nullptr;
        connection.seed = draft.seed.value_or(derived_seed(network_.seed, entry.label));
        connection.size_in = connection.pre.slice.count;
        connection.size_out = connection.post.slice.count;
        check_own_points(connection, fields);
        apply_function(draft, entry.item);
        apply_transform(draft.transform, connection, fields);
        apply_solver(connection, fields);
        apply_rules(connection, fields);
        apply_delay(draft.delay, connection, fields);
        reading_.description.connections[entry.index] = std::move(connection);
    }

    const Item& list_;
    const ConnectionDraft& defaults_;
    Network& network_;
    Reading& reading_;
    std::unordered_map<std::string, std::size_t> labels_;
    std::list<std::pair<Entry, Scope>> waiting_;
};

}  // namespace

void ConnectionDraft::read(Fields& fields) {
    Scope& scope = fields.scope();
    fields.read("synapse", connection.synapse);
    fields.read("solver", connection.solver);
    fields.read("eval_points", connection.eval_points);
    fields.read("scale_eval_points", connection.scale_eval_points);
    fields.read("delay", delay);
    fields.read("seed", seed);
    fields.with("learning_rule_type", [&](const Item& rules) { connection.rules = read_rules(rules, scope); });
    fields.with("transform", [&](const Item& item) {
        transform = scope.remember(item, [&] { return read_transform(item, scope); });
    });
    fields.with("function", [&](const Item& item) {
        function = item->is(Json::Kind::null) ? std::nullopt : std::optional(item);
        function_scope = &scope;
    });
}

void read_connections(const Item& list, const ConnectionDraft& defaults, Network& network, Scope& scope) {
    if (!list->is(Json::Kind::list)) {
        network.lacks_names = true;
        fail(list, "must be a list, such as [{{\"pre\": \"a\", \"post\": \"b\"}}], but is {}", describe(*list.json));
    }
    ListReader(list, defaults, network, scope.reading()).read(scope);
}

}  // namespace nefsim::model
