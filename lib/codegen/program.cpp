#include "codegen/program.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "plan/details.hpp"
#include "support/embedded.hpp"

namespace nefsim::codegen {
namespace {

using Defines = std::vector<std::pair<std::string, std::string>>;

/// The Taylor terms of expm1 and log1p that are exact to float32 for arguments up to a bound; 0 for the built-ins.
/// There are few classes, so that changing a time constant seldom means compiling again.
std::pair<int, int> series_terms(const plan::Details& details) {
    if (details.machine.real_bytes == 8) return {0, 0};
    if (details.small_argument_bound <= 0.0525) return {4, 5};
    return details.small_argument_bound <= 0.21 ? std::pair(6, 10) : std::pair(0, 0);
}

class Source {
public:
    void define(const Defines& defines) {
        for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
    }
    void undefine(const Defines& defines) {
        for (const auto& [name, value] : defines) text += fmt::format("#undef {}\n", name.substr(0, name.find('(')));
    }
    void include(const std::string& path) { text += fmt::format("\n// ---- {}\n{}", path, embedded_file(path)); }
    void include_once(const std::string& path) {
        if (included_.insert(path).second) include(path);
    }

    std::string text;

private:
    std::set<std::string> included_;
};

std::string suffixed(std::size_t form) { return fmt::format("name##_{}", form); }

std::string flag(bool set) { return set ? "1" : "0"; }

Defines buffer_defines(const char* kind, std::size_t count) {
    std::string each;
    for (std::size_t i = 0; i < count; ++i) each += fmt::format(" DO({})", i);
    return {{fmt::format("{}_BUFFERS", kind), std::to_string(count)}, {fmt::format("EACH_{}(DO)", kind), each}};
}

void add_common(Source& source, const plan::Details& details) {
    const plan::Machine& machine = details.machine;
    const auto [expm1_terms, log1p_terms] = series_terms(details);
    source.define({{"FLOAT64", flag(machine.real_bytes == 8)},
                   {"HAS_FLOAT64", flag(machine.has_float64)},
                   {"HAS_PTX", flag(machine.has_ptx)},
                   {"VECTOR", std::to_string(machine.vector)},
                   {"LANES", std::to_string(machine.tuning.lanes)},
                   {"EXPM1_TERMS", std::to_string(expm1_terms)},
                   {"LOG1P_TERMS", std::to_string(log1p_terms)}});
    for (const char* name : {"numbers", "division", "rows", "context", "packs", "exchanges", "scatter", "gather"}) {
        source.include(fmt::format("kernels/common/{}.cl", name));
    }
}

void add_form(Source& source, const plan::Form& form, std::size_t number) {
    for (const std::string& library : form.libraries) source.include_once(library);
    Defines defines{{"NAME(name)", suffixed(number)}};
    for (const auto& [name, value] : form.switches) defines.emplace_back(name, std::to_string(value));
    source.text += fmt::format("\n// ======== Form {}: {}\n", number, form.name);
    source.define(defines);
    if (form.calls) source.text += form.calls();
    for (const std::string& file : form.templates) source.include(file);
    source.undefine(defines);
}

void add_kernel(Source& source, const plan::Kernel& kernel, const plan::Details& details) {
    Defines defines{{"KERNEL", kernel.name}, {"TEAMS", std::to_string(kernel.teams)}};
    std::uint32_t sums = 1;
    for (const auto* forms : {&kernel.forms, &kernel.held_forms}) {
        for (const std::uint32_t form : *forms) sums = std::max(sums, details.forms[form].sums);
    }
    defines.emplace_back("SUMS", std::to_string(details.machine.exchanges_at_barriers() ? sums : 1));
    using enum plan::Kernel::Kind;
    if (kernel.kind != stage) {
        std::string cases;
        for (const std::uint32_t form : kernel.forms)
            cases += fmt::format(" case {0}: run_{0}(c, task, 1); if (TEAMS == 1) end_task(); break;", form);
        if (!cases.empty()) defines.emplace_back("RUN_TASK(c, task)", fmt::format("switch (*(task)) {{{} }}", cases));
        std::string held;
        for (std::size_t i = 0; i < kernel.held_forms.size(); ++i)
            held += fmt::format(" DO({}, {})", i, kernel.held_forms[i]);
        defines.emplace_back("EACH_HELD(DO)", held);
        defines.emplace_back("RESIDENT", flag(kernel.resident));
        defines.emplace_back("BARRIER_POLLS", fmt::format("{}u", details.machine.tuning.barrier_polls));
    } else {
        defines.emplace_back("NAME(name)", suffixed(kernel.forms[0]));
        defines.emplace_back("TILE_STEPS", std::to_string(details.forms[kernel.forms[0]].tile_steps));
    }
    source.text += fmt::format("\n// ======== Kernel {}\n", kernel.name);
    source.define(defines);
    if (kernel.resident) source.include_once("kernels/drivers/grid_barrier.cl");
    if (kernel.kind == threads) source.include_once("kernels/drivers/claims.cl");
    const char* const driver = kernel.kind == stage ? "stage" : kernel.kind == loop ? "loop" : "threads";
    source.include(fmt::format("kernels/drivers/{}.cl", driver));
    source.undefine(defines);
}

}  // namespace

std::string program_source(const plan::Plan& plan, std::size_t fixed_buffers) {
    const plan::Details& details = *plan.details;
    Source source;
    source.define(buffer_defines("FIXED", fixed_buffers));
    source.define(buffer_defines("LEARNED", plan.learned_weights.sizes.size()));
    add_common(source, details);
    for (std::size_t i = 0; i < details.forms.size(); ++i) add_form(source, details.forms[i], i);
    for (const plan::Kernel& kernel : details.kernels) add_kernel(source, kernel, details);
    return source.text;
}

Digest program_digest(const plan::Plan& plan) {
    const plan::Details& details = *plan.details;
    Digest digest =
        Digest().add(series_terms(details).first).add(plan.real_bytes()).add(plan.learned_weights.sizes.size());
    for (const plan::Form& form : details.forms) digest.add(form.digest());
    for (const plan::Kernel& kernel : details.kernels) {
        digest.add(kernel.name).add(kernel.kind).add(kernel.teams).add_all(kernel.forms).add(kernel.resident);
        digest.add_all(kernel.held_forms);
    }
    return digest;
}

}  // namespace nefsim::codegen
