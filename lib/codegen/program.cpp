#include "codegen/program.hpp"

#include <fmt/format.h>

#include <numeric>

namespace nefsim::codegen {
namespace {

using enum plan::Kernel::Kind;

/// Which Taylor series of expm1 and log1p are exact to float32, as in kernels/common/numbers.cl. There are few
/// classes, so that changing a time constant seldom means compiling again.
std::uint32_t series_of(const plan::Details& details) {
    if (details.machine.real_bytes == 8) return 0;
    if (details.small_argument_bound <= 0.0525) return 1;
    return details.small_argument_bound <= 0.21 ? 2 : 0;
}

std::vector<std::uint32_t> all_forms(const plan::Kernel& kernel) {
    std::vector<std::uint32_t> forms = kernel.forms;
    forms.insert(forms.end(), kernel.held_forms.begin(), kernel.held_forms.end());
    return forms;
}

const char* driver_of(const plan::Kernel& kernel) {
    return kernel.kind == stage ? "stage" : kernel.kind == loop ? "loop" : kernel.kind == served ? "served" : "threads";
}

Digest shape_of(const plan::Kernel& kernel) {
    Digest digest = Digest().add(kernel.kind).add(kernel.teams).add(kernel.resident).add(kernel.meets_host);
    return digest.add(kernel.held_forms.size());
}

std::string short_name(const Digest& digest) { return digest.hex().substr(0, 12); }

}  // namespace

Code::Code(const plan::Plan& plan, std::size_t fixed_buffers) : details_(plan.details) {
    common_.add_common(details_->machine, false, std::to_string(series()), fixed_buffers,
                       plan.learned_weights.sizes.size());
    common_digest_.add(common_.text);
    for (const plan::Form& form : details_->forms) {
        calls_.push_back(form.calls ? form.calls() : plan::Calls{});
        suffixes_.push_back(short_name(form.digest()));
    }
}

std::uint32_t Code::series() const { return series_of(*details_); }

std::string Code::function(std::size_t kernel) const {
    const plan::Kernel& own = details_->kernels[kernel];
    Digest digest = shape_of(own);
    for (const std::uint32_t form : all_forms(own)) digest.add(suffixes_[form]);
    return fmt::format("{}_{}", driver_of(own), short_name(digest));
}

void Code::add_form(Source& source, std::uint32_t form) const {
    if (!source.is_new(suffixes_[form])) return;
    const plan::Form& own = details_->forms[form];
    for (const std::string& library : own.libraries) source.include_once(library);
    Defines defines{{"NAME(name)", "name##_" + suffixes_[form]}};
    for (const auto& [name, value] : own.switches) defines.emplace_back(name, std::to_string(value));
    source.text += fmt::format("\n// ======== Form: {}\n", own.name);
    source.define(defines);
    source.text += calls_[form].text;
    for (const std::string& file : own.templates) source.include(file);
    source.undefine(defines);
}

void Code::add_kernel(Source& source, std::size_t kernel) const {
    const plan::Kernel& own = details_->kernels[kernel];
    if (!source.is_new(function(kernel))) return;
    std::uint32_t sums = 1;
    for (const std::uint32_t form : all_forms(own)) {
        add_form(source, form);
        if (details_->machine.exchanges_at_barriers()) sums = std::max(sums, details_->forms[form].sums);
    }
    Defines defines{{"KERNEL", function(kernel)}, {"TEAMS", std::to_string(own.teams)}, {"SUMS", std::to_string(sums)}};
    if (own.kind == stage) {
        defines.emplace_back("NAME(name)", "name##_" + suffixes_[own.forms[0]]);
        defines.emplace_back("TILE_STEPS", std::to_string(details_->forms[own.forms[0]].tile_steps));
    } else {
        std::string cases, held;
        for (std::size_t i = 0; i < own.forms.size(); ++i) {
            cases += fmt::format(" case {}: run_{}(c, task, 1); if (TEAMS == 1) end_task(); break;", i,
                                 suffixes_[own.forms[i]]);
        }
        if (!cases.empty()) defines.emplace_back("RUN_TASK(c, task)", fmt::format("switch (*(task)) {{{} }}", cases));
        for (std::size_t i = 0; i < own.held_forms.size(); ++i)
            held += fmt::format(" DO({}, _{})", i, suffixes_[own.held_forms[i]]);
        defines.emplace_back("EACH_HELD(DO)", held);
        defines.emplace_back("RESIDENT", own.resident ? "1" : "0");
        defines.emplace_back("MEETS_HOST", own.meets_host ? "1" : "0");
    }
    source.text += "\n// ======== Kernel\n";
    source.define(defines);
    if (own.resident) source.include_once("kernels/drivers/grid_barrier.cl");
    if (own.meets_host) source.include_once("kernels/drivers/desk.cl");
    if (own.meets_host) source.include_once("kernels/drivers/meetings.cl");
    if (own.kind == threads || own.kind == served) source.include_once("kernels/drivers/claims.cl");
    if (own.kind == served) source.include_once("kernels/drivers/mailbox.cl");
    source.include(fmt::format("kernels/drivers/{}.cl", driver_of(own)));
    source.undefine(defines);
}

Digest Code::digest(std::size_t kernel) const {
    Source own;
    add_kernel(own, kernel);
    return Digest(common_digest_).add(own.text);
}

std::string Code::source(std::span<const std::size_t> kernels) const {
    Source source = common_;
    for (const std::size_t kernel : kernels) add_kernel(source, kernel);
    return source.text;
}

std::string Code::source() const {
    std::vector<std::size_t> all(details_->kernels.size());
    std::iota(all.begin(), all.end(), 0);
    return source(all);
}

double Code::compile_seconds(std::size_t kernel) const {
    double seconds = 0.05;
    for (const std::uint32_t form : all_forms(details_->kernels[kernel])) {
        seconds += 0.1 + 0.01 * static_cast<double>(std::ranges::count(calls_[form].text, '\n'));
    }
    return seconds;
}

Digest program_digest(const plan::Plan& plan) {
    const plan::Details& details = *plan.details;
    Digest digest = Digest().add(series_of(details)).add(plan.real_bytes()).add(plan.learned_weights.sizes.size());
    for (const plan::Form& form : details.forms) digest.add(form.digest());
    for (const plan::Kernel& kernel : details.kernels) {
        digest.add(shape_of(kernel)).add_all(all_forms(kernel));
    }
    return digest;
}

}  // namespace nefsim::codegen
