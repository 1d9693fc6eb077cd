#include "builder/saved_build.hpp"

#include "builder/sparse_numbers.hpp"
#include "builder/tuning.hpp"
#include "numerics/jobs.hpp"

namespace nefsim::builder {
namespace {

Array index_pairs(const ir::Pattern& sparse) {
    Array pairs = Array::filled({sparse.columns.size(), 2});
    for (std::size_t row = 0; row + 1 < sparse.row_starts.size(); ++row) {
        for (std::size_t i = sparse.row_starts[row]; i < sparse.row_starts[row + 1]; ++i) {
            pairs(i, 0) = static_cast<double>(row);
            pairs(i, 1) = sparse.columns[i];
        }
    }
    return pairs;
}

}  // namespace

std::vector<SavedArray> saved_ensemble(const model::Ensemble& ensemble) {
    SampledEnsemble sampled = sample_ensemble(ensemble);
    const types::Tuning tuning = sampled.max_rates.empty()
                                     ? types::tuning(*ensemble.neuron_type, sampled.gain, sampled.bias)
                                     : types::Tuning{sampled.max_rates, sampled.intercepts};
    const auto saved = [&](const char* name, Array array) {
        return SavedArray{{"ensembles", ensemble.name, name}, share(std::move(array))};
    };
    return {
        saved("encoders", std::move(sampled.encoders)),        saved("gain", Array::vector(std::move(sampled.gain))),
        saved("bias", Array::vector(std::move(sampled.bias))), saved("max_rates", Array::vector(tuning.max_rates)),
        saved("intercepts", Array::vector(tuning.intercepts)), saved("eval_points", std::move(sampled.eval_points))};
}

std::vector<SavedArray> saved_connection(const model::Description& description, const Numbers& numbers,
                                         std::size_t index) {
    const std::string& name = description.connections[index].name;
    std::vector<SavedArray> saved;
    const auto add = [&](const std::string& part, ArrayPtr values) {
        if (values) saved.push_back({{"connections", name, part}, std::move(values)});
    };
    if (!is_sparse(description.connections[index])) {
        add("weights", connection_weights(description, numbers, index));
        return saved;
    }
    const types::Synapses synapses = listed_synapses(description, numbers, index);
    const ir::Weights matrix = types::by_rows(synapses, description.connections[index].size_out);
    add("weights", matrix.values);
    add("indices", share(index_pairs(*matrix.pattern)));
    add("synapses/weight", synapses.weights);
    for (auto& [part, values] : synapses.listing->arrays())
        add(std::string("synapses/") + part, share(std::move(values)));
    return saved;
}

std::vector<SavedArray> saved_build(const model::Description& description, const Numbers& numbers) {
    std::vector<std::vector<SavedArray>> ensembles(description.ensembles.size());
    numerics::for_each_index(ensembles.size(), [&](std::size_t i) {
        if (numbers.ensembles[i].gain) ensembles[i] = saved_ensemble(description.ensembles[i]);
    });
    std::vector<SavedArray> saved;
    for (const auto& arrays : ensembles) saved.insert(saved.end(), arrays.begin(), arrays.end());
    for (std::size_t i = 0; i < description.connections.size(); ++i) {
        if (!description.connections[i].named) continue;
        const std::vector<SavedArray> arrays = saved_connection(description, numbers, i);
        saved.insert(saved.end(), arrays.begin(), arrays.end());
    }
    return saved;
}

}  // namespace nefsim::builder
