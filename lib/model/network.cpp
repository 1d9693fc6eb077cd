#include "model/network.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "model/formats/text.hpp"
#include "types/neurons.hpp"

namespace nefsim::model {
namespace {

/// Follows the dotted parts of a reference. At any time it stands at a network, a prebuilt network or an end.
class Walk {
public:
    Walk(const std::string& text, const Item& item, Network& start, Description& description)
        : text_(text), item_(item), description_(description), network_(&start) {}

    void step(const std::string& part) {
        if (network_ != nullptr) {
            enter_member(part);
        } else if (prebuilt_ != nullptr) {
            enter_prebuilt(part);
        } else {
            enter_port(part);
        }
        so_far_ += (so_far_.empty() ? "" : ".") + part;
    }

    bool is_at_network() const { return network_ != nullptr || prebuilt_ != nullptr; }

    End finish() {
        if (is_at_network()) {
            fail(item_, "is {}, which is a whole network\nname something inside it, as in \"{}.NAME\"{}",
                 in_quotes(text_), so_far_, suggest("", names()));
        }
        if (at_rules_ && rule_count() > 1) {
            fail(item_, "is {}, but that connection has {} rules\nchoose one, as in \"{}.0\"", in_quotes(text_),
                 rule_count(), so_far_);
        }
        return end_;
    }

private:
    std::size_t rule_count() const { return description_.connections[end_.index].rules.size(); }
    const types::Object& neuron_type() const { return *description_.ensembles[end_.index].neuron_type; }

    /// What could come next.
    std::vector<std::string> names() const {
        if (prebuilt_ != nullptr) return prebuilt_->names();
        std::vector<std::string> known;
        if (network_ != nullptr) {
            for (const auto& [name, member] : network_->members) known.push_back(name);
            std::ranges::sort(known);
        } else if (at_rules_) {
            for (std::size_t i = 0; i < rule_count(); ++i) known.push_back(std::to_string(i));
        } else if (end_.kind == End::Kind::ensemble) {
            known = {"neurons"};
        } else if (end_.kind == End::Kind::neurons) {
            known = types::further_input_names(neuron_type());
            for (const std::string& state :
                 item_->key == "pre" ? types::state_names(neuron_type()) : std::vector<std::string>())
                known.push_back(state);
        } else if (end_.kind == End::Kind::connection && rule_count() > 0) {
            known = {"learning_rule"};
        }
        return known;
    }

    [[noreturn]] void fail_unknown(const std::string& part) const {
        const std::string owner = so_far_.empty() ? "this network" : so_far_;
        const bool could_be_attr = !is_at_network() && item_->key == "target";
        fail(item_, "is {}, but {} has no {}{}{}", in_quotes(text_), owner, in_quotes(part), suggest(part, names()),
             could_be_attr ? "\na probe chooses what to record with \"attr\"" : "");
    }

    void enter_member(const std::string& part) {
        auto found = network_->members.find(part);
        if (found == network_->members.end()) found = network_->members.find(std::string(trimmed(part)));
        if (found == network_->members.end()) {
            if (network_->lacks_names || !network_->missed.insert(part).second) throw AlreadyReported{};
            fail_unknown(part);
        }
        const Named& member = found->second;
        if (member.is_pending) throw NotYetRead{};
        if (!member.end && !member.network && !member.prebuilt) throw AlreadyReported{};
        network_ = member.network.get();
        prebuilt_ = member.prebuilt.get();
        if (member.end) end_ = *member.end;
    }

    void enter_prebuilt(const std::string& part) {
        const auto found =
            on_behalf_of(item_, [&] { return prebuilt_->find(std::string(trimmed(part)), description_); });
        if (!found) fail_unknown(part);
        prebuilt_ = found->network;
        if (found->end) end_ = *found->end;
    }

    void enter_port(const std::string& part) {
        const std::vector<std::string> ports = names();
        const auto port = std::ranges::find(ports, trimmed(part));
        if (port == ports.end()) fail_unknown(part);
        end_.port = static_cast<std::size_t>(port - ports.begin());
        at_rules_ = end_.kind == End::Kind::connection;
        if (end_.kind == End::Kind::ensemble && types::is_direct(neuron_type())) {
            fail(item_, "is {}, but {} is Direct and so has no neurons", in_quotes(text_), so_far_);
        }
        if (end_.kind == End::Kind::neurons && end_.port >= types::further_input_names(neuron_type()).size()) {
            end_.port -= types::further_input_names(neuron_type()).size();
            end_.kind = End::Kind::neuron_state;
            return;
        }
        end_.kind = end_.kind == End::Kind::ensemble  ? End::Kind::neurons
                    : end_.kind == End::Kind::neurons ? End::Kind::neuron_input
                                                      : End::Kind::rule;
    }

    const std::string& text_;
    const Item& item_;
    Description& description_;
    Network* network_;
    Prebuilt* prebuilt_ = nullptr;
    End end_;
    bool at_rules_ = false;  // after "learning_rule", where a number may follow
    std::string so_far_;
};

bool has_outer_colon(std::string_view index) {
    int depth = 0;
    for (const char letter : index) {
        if (letter == ':' && depth == 0) return true;
        depth += letter == '[' || letter == '(' ? 1 : letter == ']' || letter == ')' ? -1 : 0;
    }
    return false;
}

}  // namespace

Named& Network::add(const std::string& name, const Item& item) {
    const auto [entry, is_new] = members.try_emplace(name);
    Named& member = entry->second;
    if (is_new) {
        member.where = item->where;
        return member;
    }
    const Location& first = member.where;
    const bool by_loop = first.line == item->where.line && first.column == item->where.column;
    member.end.reset();  // references to it could mean either
    fail(item, "has the name {}, which is taken{}", in_quotes(name),
         by_loop ? " by an earlier turn of its \"for\"\nput the loop's variables into the name, as in \"cell_{i}\""
                 : fmt::format(" in line {}\nnodes, ensembles, networks and connections share one set of names",
                               first.line));
}

Reference resolve(const std::string& text, const Item& item, Network& network, Description& description,
                  const char* port) {
    const std::size_t bracket = text.find('[');
    Reference reference{{}, text.substr(0, bracket), "", item};
    if (bracket != std::string::npos) {
        const std::string_view index = trimmed(std::string_view(text).substr(bracket + 1));
        if (!index.ends_with(']') || trimmed(index).size() == 1) {
            fail(item, "is {}, but a reference must end with its index, as in \"memory.neurons[:5]\"", in_quotes(text));
        }
        reference.index = trimmed(index.substr(0, index.size() - 1));
    }
    Walk walk(text, item, network, description);
    for (std::size_t start = 0; start <= reference.name.size();) {
        const std::size_t dot = std::min(reference.name.find('.', start), reference.name.size());
        walk.step(reference.name.substr(start, dot - start));
        start = dot + 1;
    }
    while (port != nullptr && walk.is_at_network()) walk.step(port);
    reference.end = walk.finish();
    return reference;
}

Slice Reference::slice(std::size_t size, Scope& scope) const {
    if (index.empty()) return Slice::whole(size);
    std::vector<std::size_t> indices;
    try {
        indices = expr::resolve_index(*scope.reading().index_syntax(index), size, scope.constants());
    } catch (const Error& error) {
        blame(item, Error(error.code(), fmt::format("{}\n{} has size {}", error.problems()[0].message, name, size)));
    }
    if (indices.empty())
        fail(item, "selects nothing: the index is {}, and {} has size {}", in_quotes(index), name, size);
    if (indices.size() == 1 && (!index.starts_with('[') || has_outer_colon(index))) return Slice::range(indices[0], 1);
    if (has_outer_colon(index)) {
        return Slice::range(indices[0], indices.size(), static_cast<std::ptrdiff_t>(indices[1] - indices[0]));
    }
    scope.reading().admit_values(static_cast<double>(indices.size()), item);
    const std::size_t count = indices.size();
    return {Slice::Form::list, count, 0, 1, std::make_shared<const std::vector<std::size_t>>(std::move(indices))};
}

}  // namespace nefsim::model
