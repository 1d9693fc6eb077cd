// In the cache, a bundle's entry is its binary, and a part's entry is the key of a bundle that has it.
#include "run/program_store.hpp"

#include <algorithm>
#include <cstring>

#include "support/threads.hpp"

namespace nefsim::run {

ProgramStore::Bundle ProgramStore::whole(std::string source) {
    const Digest part = Digest().add(source);
    return {std::move(source), {part}};
}

// Oclgrind needs the source to name the lines at fault.
ProgramStore::ProgramStore(device::Context context, const Cache* cache)
    : context_(std::move(context)),
      cache_(cache != nullptr && cache->enabled() && device().driver != device::Driver::oclgrind ? cache : nullptr),
      compiler_(device::compiler_digest(device())) {}

std::optional<std::string> ProgramStore::recall(const Digest& key) const {
    return has_cache() ? cache_->get(Cache::Section::programs, Digest(compiler_).add(key)) : std::nullopt;
}

void ProgramStore::remember(const Digest& key, std::string_view bytes) const {
    if (has_cache()) cache_->put(Cache::Section::programs, Digest(compiler_).add(key), bytes);
}

std::optional<device::Program> ProgramStore::find(const Digest& part) {
    if (const auto known = programs_.find(part); known != programs_.end()) return known->second;
    Digest bundle;
    const std::optional<std::string> entry = recall(part);
    if (!entry || entry->size() != sizeof bundle) return {};
    std::memcpy(&bundle, entry->data(), sizeof bundle);
    if (!programs_.contains(bundle)) {
        const std::optional<std::string> binary = recall(bundle);
        const std::optional<device::Program> loaded = binary ? device::Program::load(context_, *binary) : std::nullopt;
        if (!loaded) return {};
        programs_.emplace(bundle, *loaded);
    }
    return programs_.emplace(part, programs_.at(bundle)).first->second;
}

void ProgramStore::add(const Bundle& bundle, const device::Program& program, const std::string& binary) {
    ++generation_;
    for (const Digest& part : bundle.parts) programs_.emplace(part, program);
    if (binary.empty()) return;
    const Digest key = Digest().add("binary").add(bundle.source);
    remember(key, binary);
    for (const Digest& part : bundle.parts) remember(part, {reinterpret_cast<const char*>(&key), sizeof key});
}

device::Program ProgramStore::compile(const Bundle& bundle) {
    device::Program program(context_, bundle.source);
    add(bundle, program, has_cache() ? program.binary() : "");
    return program;
}

device::Program ProgramStore::find_or_compile(std::string source) {
    const Bundle bundle = whole(std::move(source));
    const std::optional<device::Program> found = find(bundle.parts[0]);
    return found ? *found : compile(bundle);
}

bool ProgramStore::can_start() const { return jobs_.size() < std::clamp<std::size_t>(core_count() / 2, 1, 4); }

void ProgramStore::start(Bundle bundle) {
    if (background_fails_) {
        compile(bundle);
    } else {
        jobs_.emplace_back(device(), std::move(bundle));
    }
}

bool ProgramStore::is_under_way(const Digest& part) const {
    return std::ranges::any_of(jobs_, [&](const Job& job) { return std::ranges::count(job.bundle.parts, part) > 0; });
}

void ProgramStore::collect(bool waits) {
    for (auto job = jobs_.begin(); job != jobs_.end();) {
        const std::optional<std::string> binary = job->compiler.result(waits);
        if (!binary) {
            ++job;
            continue;
        }
        const Bundle bundle = std::move(job->bundle);
        job = jobs_.erase(job);
        if (const auto program = binary->empty() ? std::nullopt : device::Program::load(context_, *binary)) {
            add(bundle, *program, *binary);
        } else {
            // A GPU may admit only one process. If the fault is the program's, this reports it.
            background_fails_ = true;
            compile(bundle);
        }
    }
}

}  // namespace nefsim::run
