#pragma once
#include <list>
#include <map>

#include "device/compiler.hpp"
#include "device/program.hpp"
#include "support/cache.hpp"

namespace nefsim::run {

/// The compiled code of one context, in memory and in the cache. It is found by its parts, so a kernel that was
/// compiled together with others serves any model that has it.
class ProgramStore {
public:
    struct Bundle {
        std::string source;
        std::vector<Digest> parts;
    };
    /// A program that is its own only part.
    static Bundle whole(std::string source);

    /// `cache` may be null.
    ProgramStore(device::Context context, const Cache* cache);

    const device::Device& device() const { return context_.device(); }
    bool has_cache() const { return cache_ != nullptr; }

    std::optional<device::Program> find(const Digest& part);
    device::Program compile(const Bundle& bundle);
    device::Program find_or_compile(std::string source);

    /// Compiles in the background, or at once where that has failed before.
    void start(Bundle bundle);
    bool can_start() const;
    bool is_under_way(const Digest& part) const;
    /// Takes in what the background has finished.
    void collect(bool waits = false);
    /// Grows whenever something has been compiled.
    std::size_t generation() const { return generation_; }

    /// Small entries of the caller's own, for this device.
    std::optional<std::string> recall(const Digest& key) const;
    void remember(const Digest& key, std::string_view bytes) const;

private:
    struct Job {
        Job(const device::Device& device, Bundle given) : bundle(std::move(given)), compiler(device, bundle.source) {}
        Bundle bundle;
        device::Compiler compiler;
    };

    void add(const Bundle& bundle, const device::Program& program, const std::string& binary);

    device::Context context_;
    const Cache* cache_;
    Digest compiler_;
    std::map<Digest, device::Program> programs_;  // by part, and by bundle
    std::list<Job> jobs_;
    bool background_fails_ = false;
    std::size_t generation_ = 0;
};

}  // namespace nefsim::run
