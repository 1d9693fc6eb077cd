#include "model/settings.hpp"

#include <algorithm>

#include "model/fields.hpp"
#include "model/formats/text.hpp"
#include "support/letters.hpp"
#include "support/parse_number.hpp"

namespace nefsim::model {
namespace {

Location option_location(const std::string& option) { return {std::make_shared<const std::string>(option)}; }

void relocate(Json& value, const Location& where) {
    value.where = value.key_where = where;
    for (Json& item : value.items) relocate(item, where);
}

Json parse_setting(const std::string& text, const Location& where) {
    if (trimmed(text).empty()) throw Error(where, "the value is missing\nwrite --set KEY=VALUE");
    const bool divides = text.find("//") != std::string::npos && text.find('"') == std::string::npos;
    if (divides) return Json::of(text, where);  // and does not start a comment
    try {
        Json value = parse_json(text, where);
        relocate(value, where);
        return value;
    } catch (const Error&) {
        if (trimmed(text).starts_with('{')) throw;
        return Json::of(text, where);
    }
}

void replace(Json& target, Json value) {
    value.key = target.key;
    target = std::move(value);
}

/// Whether the keys inside are the model's own names, so that a new one would be a mistake.
bool holds_names(std::string_view key) {
    constexpr std::string_view sections[] = {"parameters", "nodes", "ensembles", "networks", "probes",
                                             "types",      "state", "traces",    "outputs",  "for"};
    return std::ranges::find(sections, key) != std::end(sections);
}

/// The parameters and the model's own keys.
std::vector<std::string> first_parts(const Json& root) {
    std::vector<std::string> known = names_in(root.find("parameters"));
    for (const Key& key : keys().model) known.push_back(key.name);
    return known;
}

/// Up to the next dot, unless `here` has a longer key, such as the time "0.5" or the target "motor.input".
std::size_t first_key_length(const Json* here, std::string_view path) {
    for (std::size_t end = path.size(); end > path.find('.'); end = path.rfind('.', end - 1)) {
        if (here != nullptr && here->find(path.substr(0, end)) != nullptr) return end;
    }
    return std::min(path.find('.'), path.size());
}

/// Follows a dotted path. Unknown fields are added, to be judged by the reader, which knows the fields of each object.
class PathWalk {
public:
    PathWalk(Json& root, Location where) : root_(root), here_(&root), where_(std::move(where)) {}

    void step(const std::string& part, bool is_last) {
        if (here_->is(Json::Kind::text) && !in_section_) spell_out_type();
        Json& next = here_->is_list() ? element(part) : field(part, is_last);
        const bool overrides_file = here_->find("file") != nullptr && part == "parameters";
        in_section_ = !in_section_ && holds_names(part) && !overrides_file;
        here_ = &next;
        path_ += (path_.empty() ? "" : ".") + part;
    }

    Json& here() const { return *here_; }

private:
    [[noreturn]] void fail_unknown(const std::string& part) const {
        throw Error(where_,
                    fmt::format("{} has no {}{}{}", path_.empty() ? "the model" : path_,
                                path_.empty() ? "parameter or key " : "", in_quotes(part), suggest(part, known_keys())),
                    Fault::unknown_key, path_.empty() ? part : path_ + "." + part);
    }

    /// Turns "LIF" into {"type": "LIF"}, so that one of its fields can be set.
    void spell_out_type() {
        const Json* parameters = root_.find("parameters");
        if (parameters != nullptr && parameters->find(here_->text) != nullptr) {
            throw Error(where_, fmt::format("{0} is the parameter {1}\nset a field of parameters.{1} instead", path_,
                                            here_->text));
        }
        replace(here_->at("type", here_->where), Json::of(here_->text, here_->where));
        here_->kind = Json::Kind::object;
        here_->text.clear();
    }

    Json& element(const std::string& part) {
        here_->unpack();
        for (Json& item : here_->items) {
            const Json* name = item.find("name");
            if (name != nullptr && name->text == part) return item;
        }
        const auto position = parse_number<std::size_t>(part);
        if (!position) fail_unknown(part);
        if (*position < here_->items.size()) return here_->items[*position];
        throw Error(where_, fmt::format("{} has no position {}\nit has {} entries, counted from 0", path_, *position,
                                        here_->items.size()));
    }

    std::vector<std::string> known_keys() const { return path_.empty() ? first_parts(root_) : names_in(here_); }

    Json& field(const std::string& part, bool is_last) {
        if (!here_->is(Json::Kind::object)) {
            throw Error(where_, fmt::format("{} is {}, which has no {}\nset it as a whole", path_, describe(*here_),
                                            in_quotes(part)));
        }
        if (here_->find(part) != nullptr) return here_->at(part, where_);
        const bool is_optional_object =
            part == "defaults" || here_->key == "defaults" || part == "parameters" || part == "initial_state";
        const bool is_known = !path_.empty() || std::ranges::find(keys().model, part, &Key::name) != keys().model.end();
        if (in_section_ || !is_known) fail_unknown(part);
        if (!is_last && !is_optional_object) {
            throw Error(where_,
                        fmt::format("{} has no {}{}\nto add it, set it as a whole", path_.empty() ? "the model" : path_,
                                    in_quotes(part), suggest(part, known_keys())),
                        Fault::unknown_key, path_ + "." + part);
        }
        Json& added = here_->at(part, where_);
        added.kind = Json::Kind::object;
        return added;
    }

    Json& root_;
    Json* here_;
    Location where_;
    std::string path_;
    bool in_section_ = false;
};

void apply_setting(Json& root, const std::string& key, const std::string& text, const std::string& option) {
    const Location where = option_location((option.empty() ? "--set" : option) + " " + key);
    Json value = parse_setting(text, where);
    const Json* parameters = root.find("parameters");
    const std::string path = parameters != nullptr && parameters->find(key) != nullptr ? "parameters." + key : key;
    PathWalk walk(root, where);
    for (std::size_t start = 0; start <= path.size();) {
        const std::size_t dot = start + first_key_length(&walk.here(), std::string_view(path).substr(start));
        walk.step(path.substr(start, dot - start), dot == path.size());
        start = dot + 1;
    }
    replace(walk.here(), std::move(value));
}

}  // namespace

std::vector<std::string> names_in(const Json* json) {
    std::vector<std::string> names;
    if (json == nullptr) return names;
    for (const Json& item : json->items) {
        const Json* name = item.find("name");
        if (!json->is_list() || name != nullptr) names.push_back(json->is_list() ? name->text : item.key);
    }
    return names;
}

std::string respelt_key(const Json& root, const std::string& word) {
    std::string key;
    const Json* here = &root;
    for (std::size_t start = 0, dot = 0; start <= word.size(); start = dot + 1) {
        dot = start + first_key_length(here, std::string_view(word).substr(start));
        const std::string written = word.substr(start, dot - start);
        std::vector<std::string> alike = start == 0 ? first_parts(root) : names_in(here);
        const bool is_exact = std::ranges::count(alike, written) > 0;
        std::erase_if(alike, [&](const std::string& name) { return lower_case(name) != lower_case(written); });
        // A field that the file leaves out is most likely a built-in one, and those are in lower case.
        const std::string part = is_exact || alike.size() > 1 ? written
                                 : alike.empty()              ? lower_case(written)
                                                              : alike[0];
        if (start == 0 && alike.empty()) return "";
        key += (start == 0 ? "" : ".") + part;
        if (here == nullptr) continue;
        const auto named = std::ranges::find_if(here->items, [&](const Json& item) {
            const Json* name = item.find("name");
            return here->is_list() ? name != nullptr && name->text == part : item.key == part;
        });
        here = named == here->items.end() ? nullptr : &*named;
    }
    return key;
}

void set_number(Json& root, const std::string& key, double number, const std::string& option) {
    replace(root.at(key, option_location(option)), Json::of(number, option_location(option)));
}

void apply_settings(Json& root, const ReadOptions& options, Diagnostics& diagnostics) {
    for (const auto& setting : options.settings) {
        const std::string option = options.option_of ? options.option_of(setting.first) : "";
        diagnostics.attempt([&] { apply_setting(root, setting.first, setting.second, option); });
    }
    if (options.dt) set_number(root, "dt", *options.dt, "--dt");
    if (options.duration) set_number(root, "duration", *options.duration, "--duration");
    if (options.seed) set_number(root, "seed", *options.seed, "--seed");
    if (options.noise_seed) set_number(root, "noise_seed", *options.noise_seed, "--noise-seed");
}

}  // namespace nefsim::model
