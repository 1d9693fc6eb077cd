#include "run/kernel_supply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "support/environment.hpp"
#include "types/built_in.hpp"

namespace nefsim::run {
namespace {

// Rough times of a compiler.
constexpr double seconds_a_program = 1;
constexpr double seconds_a_general_program = 3, seconds_a_general_form = 0.2;
constexpr double seconds_a_bundle = 2;  // so that the dearest kernels come first, and several compilers share the rest

constexpr std::uint64_t largest_workspace = 256 << 20;

std::string general_source(const target::Machine& machine, const std::set<std::size_t>* only = nullptr) {
    return codegen::general_source(machine, types::built_in_functions(), only);
}

std::string forced_kernels() {
    std::string wish = environment("NEFSIM_KERNELS");
    if (wish.empty() || wish == "general" || wish == "own") return wish;
    throw Error(Exit::bad_input, fmt::format("NEFSIM_KERNELS is '{}'\nset it to general or own, or unset it", wish));
}

}  // namespace

void warm(ProgramStore& store) {
    const target::Target& target = store.device().target;
    if (target.has_float64) {
        ProgramStore::Bundle doubles = ProgramStore::whole(general_source({target, Precision::float64}));
        if (!store.find(doubles.parts[0])) store.start(std::move(doubles));
    }
    store.find_or_compile(general_source({target, Precision::float32}));
    store.collect(true);
}

KernelSupply::KernelSupply(ProgramStore& store, const plan::Plan& plan, std::size_t fixed_buffers)
    : store_(store), code_(plan, fixed_buffers), fixed_buffers_(fixed_buffers) {
    for (std::size_t i = 0; i < plan.details->kernels.size(); ++i) parts_.push_back(code_.digest(i));
    work_.resize(parts_.size());
    for (const plan::Region& region : plan.regions) {
        for (const plan::Launch& launch : region.launches) work_[launch.kernel] += launch.flops + launch.bytes;
    }
    history_key_.add("history").add_all(parts_);
    known_.own.resize(parts_.size());
}

std::vector<std::size_t> KernelSupply::missing() const {
    std::vector<std::size_t> kernels;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (!known_.own[i] && i != unwanted_) kernels.push_back(i);
    }
    return kernels;
}

ProgramStore::Bundle KernelSupply::bundle_of(std::span<const std::size_t> kernels) const {
    ProgramStore::Bundle bundle{code_.source(kernels)};
    for (const std::size_t kernel : kernels) bundle.parts.push_back(parts_[kernel]);
    return bundle;
}

double KernelSupply::compile_seconds(std::span<const std::size_t> kernels) const {
    std::map<Digest, double> distinct;
    for (const std::size_t kernel : kernels) distinct[parts_[kernel]] = code_.compile_seconds(kernel);
    double seconds = seconds_a_program;
    for (const auto& [part, own] : distinct) seconds += own;
    return seconds;
}

Kernels KernelSupply::renewed(Kernels kernels) {
    for (const std::size_t i : wants_own_ ? missing() : std::vector<std::size_t>()) {
        if (const auto program = store_.find(parts_[i])) known_.own[i] = {*program, code_.function(i)};
    }
    kernels.own = known_.own;
    if (missing().empty()) kernels.general.reset();
    return kernels;
}

bool KernelSupply::general_can_run(const plan::Plan& plan, std::size_t runs) const {
    // A GPU sets memory aside for the general kernel's large stack.
    if (!known_.records || fixed_buffers_ != 1 || plan.learned_weights.sizes.size() != 1 ||
        plan.device_bytes() > store_.device().target.memory_bytes / 2) {
        return false;
    }
    const auto fits = [&](const plan::Launch& launch) {
        return codegen::as_general(plan, launch, *known_.records).workspace_bytes <= largest_workspace / runs;
    };
    return std::ranges::all_of(plan.regions,
                               [&](const plan::Region& region) { return std::ranges::all_of(region.launches, fits); });
}

/// Without the whole general kernel, the part of it that this plan needs may still be the quicker to compile.
void KernelSupply::find_general(const Demand& demand, bool is_forced, Kernels& kernels) {
    const target::Machine& machine = code_.details().machine;
    if (!known_.general) known_.general = store_.find(ProgramStore::whole(general_source(machine)).parts[0]);
    if (known_.general) return;
    if (demand.tell && store_.has_cache() && !is_forced) {
        const Digest told = Digest().add("told");
        demand.tell("Compiling kernels for this model. Run `nefsim cache --warm` once, and new models start at once.",
                    !store_.recall(told));
        store_.remember(told, "");
    }
    const std::set<std::size_t>& used = known_.records->used;
    const ProgramStore::Bundle part = ProgramStore::whole(general_source(machine, &used));
    known_.general = store_.find(part.parts[0]);
    const double seconds = seconds_a_general_program + seconds_a_general_form * static_cast<double>(used.size());
    if (known_.general || !(is_forced || 2 * seconds + demand.planned_seconds < compile_seconds(missing()))) return;
    known_.general = store_.compile(part);
    kernels.was_cached = false;
}

Kernels KernelSupply::supply(const plan::Plan& plan, const Demand& demand) {
    const std::string forced = forced_kernels();
    wants_own_ = forced != "general";
    if (plan.whole_step) unwanted_ = plan.whole_step->kernel;
    store_.collect();
    Kernels kernels = renewed({});
    if (missing().empty()) return kernels;

    if (const auto entry = store_.recall(history_key_); entry && entry->size() == sizeof history_ && history_is_saved_)
        std::memcpy(&history_, entry->data(), sizeof history_);
    // Once runs of this structure are known to take longer than the compiler, it is better to wait for that.
    const double expected = history_.seconds * (1 + demand.planned_seconds / std::max(history_.planned_seconds, 1e-9));
    const bool waits = demand.needs_own || forced == "own" ||
                       (history_is_saved_ && expected > compile_seconds(missing()) && history_.seconds > 0);
    if (!waits || !wants_own_) {
        if (auto records = known_.records ? std::nullopt : codegen::general_records(code_))
            known_.records = std::make_shared<const codegen::GeneralRecords>(std::move(*records));
        if (general_can_run(plan, demand.runs)) {
            find_general(demand, !wants_own_, kernels);
            kernels.general = known_.general;
            kernels.records = known_.records;
        }
    }
    if (kernels.general) return kernels;
    if (!wants_own_) throw Error(Exit::no_resources, "the general kernel cannot run this model\nunset NEFSIM_KERNELS");
    store_.compile(bundle_of(missing()));
    kernels.was_cached = false;
    return renewed(kernels);
}

void KernelSupply::start_compilers() {
    std::vector<std::size_t> left = missing();
    std::ranges::stable_sort(left, std::greater{}, [&](std::size_t kernel) { return work_[kernel]; });
    while (store_.can_start()) {
        std::erase_if(left, [&](std::size_t i) { return store_.is_under_way(parts_[i]) || store_.find(parts_[i]); });
        std::size_t count = 0;
        for (double seconds = 0; count < left.size() && seconds < seconds_a_bundle; ++count)
            seconds += code_.compile_seconds(left[count]);
        if (count == 0) return;
        store_.start(bundle_of(std::span(left).first(count)));
    }
}

void KernelSupply::note_general_steps(double seconds, double planned_seconds, double to_come) {
    history_.seconds += seconds;
    history_.planned_seconds += planned_seconds;
    history_is_saved_ = false;
    store_.collect();
    // The first blocks are short, and say little about the others.
    constexpr double least_sample_seconds = 0.02;
    if (wants_own_ && history_.seconds > least_sample_seconds &&
        history_.seconds + seconds * to_come > seconds_a_program)
        start_compilers();
}

void KernelSupply::want_whole_step(std::uint64_t missed) {
    constexpr std::uint64_t misses_a_compiler = 2048;
    misses_ += missed;
    unwanted_.reset();
    store_.collect();
    if (forced_kernels() == "own" && !renewed({}).own.back()) store_.compile(bundle_of(missing()));
    if (missed > 0 && misses_ >= misses_a_compiler && wants_own_) start_compilers();
}

void KernelSupply::save_history() {
    if (std::exchange(history_is_saved_, true) || !wants_own_) return;
    store_.remember(history_key_, {reinterpret_cast<const char*>(&history_), sizeof history_});
}

}  // namespace nefsim::run
