#include "model/census.hpp"

#include <algorithm>
#include <cmath>

#include "model/limits.hpp"
#include "model/repetition.hpp"
#include "model/values.hpp"

namespace nefsim::model {
namespace {

/// Every count is a lower bound: what is unknown or wrong counts as nothing, and is left to the reader.
class Census {
public:
    explicit Census(Scope& scope) : scope_(scope) {}

    /// Calls `visit` with each entry of a network and the members that it makes.
    void for_each_entry(const Json& network, const std::function<void(const Item&, double)>& visit) {
        for (const std::string_view key : {"nodes", "ensembles", "networks", "connections", "probes"}) {
            const Json* section = network.find(key);
            for (std::size_t i = 0; section != nullptr && i < section->items.size(); ++i) {
                const Json& entry = section->items[i];
                if (!entry.is(Json::Kind::object)) continue;
                const double count = turns(entry) * (1 + (key == "networks" ? inside(entry) : 0));
                const Item list{section, std::string(key)};
                visit(section->is_list() ? list.element(i) : list.child(entry), std::min(count, max_steps));
            }
        }
    }

private:
    double members(const Json& network) {
        double total = 0;
        for_each_entry(network, [&](const Item&, double count) { total += count; });
        return total;
    }

    double turns(const Json& entry) {
        const Json* loop = entry.find("for");
        double count = 1;
        for (std::size_t i = 0; loop != nullptr && i < loop->items.size(); ++i) {
            if (loop->items[i].key != "description") count = std::min(count * length(loop->items[i]), max_steps);
        }
        return count;
    }

    double length(const Json& variable) {
        if (variable.is(Json::Kind::numbers)) return static_cast<double>(variable.numbers->rows());
        return or_nothing([&] {
            const auto& names = expr::free_names(*scope_.reading().syntax(variable.text));
            if (std::ranges::any_of(names, [&](const std::string& name) { return is_hidden(name); })) return 0.0;
            const double count = std::floor(range_length({&variable, ""}, scope_));
            return std::isfinite(count) ? std::max(count, 0.0) : 0;
        });
    }

    bool is_hidden(const std::string& name) const {
        return !files_.empty() || std::ranges::any_of(around_, [&](const Json* network) {
            const auto declares = [&](const Json* names) { return names != nullptr && names->find(name) != nullptr; };
            return declares(network->find("for")) || declares(network->find("parameters"));
        });
    }

    double inside(const Json& network) {
        if (network.find("type") != nullptr) return 0;
        if (const Json* name = network.find("file")) return included(*name);
        around_.push_back(&network);
        const double count = members(network);
        around_.pop_back();
        return count;
    }

    double included(const Json& name) {
        if (files_.size() >= max_include_depth) return 0;
        return or_nothing([&] {
            const Scope folder(scope_.reading(), files_.empty() ? scope_.path() : files_.back()->input.name);
            const ModelFile& file = scope_.reading().files.model(read_path({&name, ""}, folder));
            if (const auto [known, is_new] = counts_.try_emplace(file.identity); !is_new) return known->second;
            files_.push_back(&file);
            const double count = members(file.root);
            files_.pop_back();
            return counts_[file.identity] = count;
        });
    }

    static double or_nothing(const std::function<double()>& count) {
        double result = 0;
        Diagnostics().attempt([&] { result = count(); });
        return result;
    }

    Scope& scope_;
    std::vector<const Json*> around_;       // the inline networks that are being counted
    std::vector<const ModelFile*> files_;   // each includes the next
    std::map<std::string, double> counts_;  // of files, and 0 for those in `files_`
};

}  // namespace

void require_few_enough_members(const Json& root, Scope& scope) {
    double total = 0;
    Census(scope).for_each_entry(root, [&](const Item& entry, double count) {
        total += count;
        if (total > max_members) scope.reading().admit_members(total, entry);
    });
}

}  // namespace nefsim::model
