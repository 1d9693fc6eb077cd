#include "sweep/stencil.hpp"

#include <cstring>
#include <unordered_map>

namespace nefsim::sweep {
namespace {

model::Seed word_at(const std::vector<std::byte>& tables, std::size_t offset) {
    model::Seed word = 0;
    std::memcpy(&word, &tables[offset], sizeof word);
    return word;
}

}  // namespace

model::Seed Stencil::Source::seed(model::Seed noise_seed) const {
    const model::Seed own = model::derived_seed(noise_seed, member);
    return stage.empty() ? own : model::derived_seed(own, stage);
}

bool Stencil::find_seeds(const Stencil& other, const std::vector<ir::Member>& members) {
    const std::vector<std::byte>& tables = run_.tables;
    if (other.noise_seed_ == noise_seed_ || other.batch_ != batch_) return false;
    if (other.run_.state != run_.state || other.run_.signals != run_.signals) return false;
    std::unordered_map<model::Seed, Source> sources;
    for (const ir::Member& member : members) {
        if (member.kind != "node" && member.kind != "ensemble") continue;
        for (const char* stage : {"", "0", "1"}) {
            const Source source{member.name, stage};
            sources.emplace(source.seed(noise_seed_), source);
        }
    }
    for (std::size_t offset = 0; offset + sizeof(model::Seed) <= tables.size(); offset += sizeof(model::Seed)) {
        if (word_at(tables, offset) == word_at(other.run_.tables, offset)) continue;
        if (const auto source = sources.find(word_at(tables, offset)); source != sources.end())
            seeds_.emplace_back(offset, source->second);
    }
    return stamp(other.noise_seed_).tables == other.run_.tables;
}

run::Batch::Run Stencil::stamp(model::Seed noise_seed) const {
    run::Batch::Run run = run_;
    for (const auto& [offset, source] : seeds_) {
        const model::Seed seed = source.seed(noise_seed);
        std::memcpy(&run.tables[offset], &seed, sizeof seed);
    }
    return run;
}

}  // namespace nefsim::sweep
