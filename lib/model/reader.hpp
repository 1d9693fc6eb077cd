// Reads a model file into a checked description.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/description.hpp"
#include "types/distributions.hpp"

namespace nefsim::model {

/// Draws an array of `shape` (N, or N x d) from a distribution. Throws Error if the two do not fit.
using Sampler = std::function<Array(const types::Object& distribution, const Shape& shape, Seed seed)>;

struct ReadOptions {
    /// `--set KEY=VALUE`, in order. KEY is a parameter or a dotted path, and VALUE is JSON or an expression.
    std::vector<std::pair<std::string, std::string>> settings;
    /// The option that messages name for a key of `settings`, where that is not --set.
    std::function<std::string(const std::string& key)> option_of{};
    std::optional<double> dt;
    std::optional<double> duration;
    std::optional<std::uint64_t> steps;  // instead of `duration`
    std::optional<Seed> seed;
    std::optional<Seed> noise_seed;
    /// What expressions see under these two names, unless the model hides them. They change no seed.
    std::uint64_t subject = 0;
    std::uint64_t trial = 0;
    Sampler sampler = types::sample_parameter;
};

/// A parsed model file, which can be read many times with different options. Copies share the files read so far.
class Document {
public:
    /// Throws Error if the file cannot be read or is not JSON.
    explicit Document(const std::string& path);
    /// A model held in memory. `path` names it in messages, and files that it names are looked for beside it.
    Document(const std::string& path, std::string text);

    /// Makes `array` stand for the file that the model calls `name`, which then need not exist.
    void provide_array(const std::string& name, ArrayPtr array);

    /// `word` as a KEY of --set, in the model's own letter case. Empty if its first part is no parameter or key.
    std::string key_for(const std::string& word) const;
    std::vector<std::string> parameter_names() const;

    /// Throws one Error with all the problems found.
    Description read(const ReadOptions& options = {}) const;

private:
    struct Contents;
    std::shared_ptr<Contents> contents_;
};

}  // namespace nefsim::model
