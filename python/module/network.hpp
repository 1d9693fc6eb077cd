#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "builder/numbers.hpp"
#include "model/reader.hpp"
#include "run/device_solver.hpp"
#include "run/kernel_supply.hpp"
#include "run/prepare.hpp"
#include "support/cache.hpp"

namespace nefsim::python {

using NamedArrays = std::map<std::string, ArrayPtr>;
/// The nodes whose output Python computes: each one's name, and whether it is evaluated ahead.
using HostNodes = std::vector<std::pair<std::string, bool>>;

/// A model held in memory, built and optimised.
class Network {
public:
    Network(bool optimize, const device::Context& context);

    /// For the next build. `arrays` join those given before. `hosts[i]` gets the host function number i, and
    /// `changeable` is as in `builder::Options`.
    void describe(std::string json, const NamedArrays& arrays, const HostNodes& hosts,
                  std::set<std::string> changeable);

    /// Builds it with this seed for its noise, and with `seeds` as the values of those parameters. Returns the
    /// warnings.
    std::vector<Problem> build(model::Seed noise_seed, const std::map<std::string, model::Seed>& seeds);

    const run::PreparedModel& prepared() const { return prepared_; }

    /// The compiled kernels, which a run hands on to one that is made while it lives, as at a reset.
    struct Kernels {
        Cache cache = Cache::standard();
        run::Programs programs;
    };
    std::shared_ptr<Kernels> kernels() const;

    /// What was drawn for an ensemble that has neurons.
    NamedArrays ensemble(const std::string& name) const;
    /// Those of "weights", "eval_points", "activities", "targets" and "decoders" that it has. Sparse weights come with
    /// "indices".
    NamedArrays connection(const std::string& name);

private:
    device::Context context_;
    NamedArrays arrays_;
    std::optional<model::Document> document_;
    run::ModelRequest request_;
    model::Description description_;
    std::map<std::string, std::size_t> ensembles_, connections_;  // places in the description
    run::PreparedModel prepared_;
    mutable std::weak_ptr<Kernels> kernels_;
    std::optional<builder::Numbers> numbers_;  // made again when first asked for, since few runs need them
};

}  // namespace nefsim::python
