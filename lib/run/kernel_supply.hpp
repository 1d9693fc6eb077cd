// Decides when a model's own kernels are compiled, and what runs in their place until then.
#pragma once
#include <functional>
#include <mutex>

#include "codegen/general.hpp"
#include "run/program_store.hpp"

namespace nefsim::run {

/// What the launches of a plan run on.
struct Kernels {
    struct Own {
        device::Program program;
        std::string function;
    };
    std::vector<std::optional<Own>> own;  // as the plan's details number them

    // For those that are missing
    std::optional<device::Program> general;
    std::shared_ptr<const codegen::GeneralRecords> records;

    bool was_cached = true;
};

/// Says something that is neither an error nor a warning. `is_news` is true only once for each cache and device.
using Tell = std::function<void(const std::string& text, bool is_news)>;

/// Compiles the general kernel for both precisions, unless the store has it.
void warm(ProgramStore& store);

/// The kernels of all plans that have one `codegen::program_digest`.
class KernelSupply {
public:
    struct Demand {
        std::size_t runs = 1;        // of the batch
        double planned_seconds = 0;  // the plan's estimate for all that is known to come
        bool needs_own = false;
        Tell tell;
    };

    KernelSupply(ProgramStore& store, const plan::Plan& plan, std::size_t fixed_buffers);

    /// Compiles what cannot wait. `plan` is any with these kernels.
    Kernels supply(const plan::Plan& plan, const Demand& demand);
    /// Steps that the plan estimates at `planned_seconds` have taken `seconds` with the general kernel, and `to_come`
    /// times as many are to follow. Compiles in the background once that pays.
    void note_general_steps(double seconds, double planned_seconds, double to_come);
    /// From now on the kernel of `Plan::whole_step` counts too. It has been `missed` so many more times, and is
    /// compiled in the background once that pays.
    void want_whole_step(std::uint64_t missed);
    /// The same, with those of its own kernels that have been compiled since.
    Kernels renewed(Kernels kernels);
    /// So that later processes know how much the general kernel has cost.
    void save_history();

private:
    struct History {
        double seconds = 0, planned_seconds = 0;
    };

    std::vector<std::size_t> missing() const;
    ProgramStore::Bundle bundle_of(std::span<const std::size_t> kernels) const;
    double compile_seconds(std::span<const std::size_t> kernels) const;
    bool general_can_run(const plan::Plan& plan, std::size_t runs) const;
    void find_general(const Demand& demand, bool is_forced, Kernels& kernels);
    void start_compilers();

    ProgramStore& store_;
    codegen::Code code_;
    std::size_t fixed_buffers_;
    std::vector<Digest> parts_;
    std::vector<double> work_;             // by kernel
    std::optional<std::size_t> unwanted_;  // a kernel that no one has asked for yet
    std::uint64_t misses_ = 0;             // of that one, in all runs
    Digest history_key_;
    Kernels known_;
    History history_;
    bool history_is_saved_ = true;
    bool wants_own_ = true;
};

/// The compiled code of one context, which its engines may share.
struct Programs {
    std::mutex mutex;
    std::optional<ProgramStore> store;
    std::map<Digest, KernelSupply> supplies;
};

}  // namespace nefsim::run
