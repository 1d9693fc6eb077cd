#include "codegen/general.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "codegen/calls.hpp"
#include "codegen/expression_values.hpp"
#include "codegen/general_forms.hpp"
#include "support/rounding.hpp"

namespace nefsim::codegen {
namespace {

using expr::Op;
using Equations = GeneralForm::Equations;

/// Without shuffles, only a team that has a work-group to itself can exchange values in any task.
std::uint32_t general_teams(const target::Machine& machine) { return std::min(machine.group_teams(true), 8U); }

/// Defines apply_TYPE(op, a, b, c).
std::string apply_function(const std::string& type) {
    const std::string choice = type == "real" ? "where({}, {}, {})" : "{} ? {} : {}";
    std::string cases;
    for (unsigned number = 0; number <= static_cast<unsigned>(Op::hypot); ++number) {
        const auto op = static_cast<Op>(number);
        const bool takes_truths = op >= Op::logical_and && op <= Op::logical_not;
        std::string value = op == Op::select ? fmt::format(fmt::runtime(choice), "a != 0", "b", "c")
                            : takes_truths   ? spelled(op, false, "(a != 0)", "(b != 0)")
                                             : spelled(op, type == "exact", "a", "b");
        if (expr::is_logical(op)) value = fmt::format(fmt::runtime(choice), value, "1", "0");
        cases += fmt::format("        case {}: return {};\n", number, value);
    }
    return fmt::format(
        "SHARED_FN {0} apply_{0}(uint op, {0} a, {0} b, {0} c) {{\n    switch (op) {{\n{1}    }}\n"
        "    return op == OP_COPY ? a : 0;\n}}\n",
        type, cases);
}

/// Each function gets SERIES as a further argument, through a macro of its own name.
void include_built_in(Source& source, const ir::DeviceFunction& function) {
    std::vector<std::string> names(1 + function.further_inputs + (function.parameters.empty() ? 0 : 1) +
                                   (function.state.empty() ? 0 : 1) + (function.takes_dt ? 1 : 0));
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("a{}", i);
    const std::string head = fmt::format("{}({}", function.name, fmt::join(names, ", "));
    const Defines declaration{{head + ")", head + ", uint series)"}};
    source.define(declaration);
    for (const std::string& file : function.files) source.include_once(file);
    source.undefine(declaration);
    source.define({{head + ")", head + ", series)"}});
}

void add_calls(Source& source, std::vector<ir::DeviceFunction> built_in) {
    source.include("kernels/general/calls.cl");
    std::ranges::stable_sort(built_in, {}, [](const ir::DeviceFunction& function) { return function.files.size(); });
    std::string cases;
    for (const ir::DeviceFunction& function : built_in) {
        include_built_in(source, function);
        Elements operands{"OPERAND({})", 0, 3};
        const Names parameters = operands.take(function.parameters.size());
        const Names state = Elements{"r[call[{}]]", 0, operands.next}.take(function.state.size());
        operands.next += state.size();
        cases += fmt::format(
            "case {}:\n{}    return result;\n", operation_of(function),
            call_built_in(function, parameters, state, operands.take(1 + function.further_inputs), "result ="));
    }
    source.text += fmt::format(
        "DEVICE_FN real apply_call(global const uint* call, global const scalar* constants, real* r, scalar dt,\n"
        "        uint series) {{\nreal result = OPERAND(3);\nswitch (call[0]) {{\n{}"
        "case OP_EXPM1_OFTEN_SMALL: return expm1_often_small(result);\n"
        "default: return apply_real(call[0], result, OPERAND(4), OPERAND(5));\n}}\n}}\n",
        cases);
}

void add_equations(Source& source, Equations equations, const std::vector<ir::DeviceFunction>& built_in) {
    if (equations == Equations::none) return;
    source.include_once("kernels/expressions.cl");
    if (source.is_new("apply")) {
        for (const char* type : {"real", "scalar", "exact"}) source.text += apply_function(type);
    }
    if (equations != Equations::expression) {
        if (source.is_new("calls")) add_calls(source, built_in);
        return;
    }
    const auto number = [](Op op) { return std::to_string(static_cast<unsigned>(op)); };
    source.define({{"OP_MULTIPLY", number(Op::multiply)},
                   {"OP_MINIMUM", number(Op::minimum)},
                   {"OP_MAXIMUM", number(Op::maximum)}});
    source.include("kernels/operators/expression_input.cl");
    source.include("kernels/general/expressions.cl");
}

void add_form(Source& source, const GeneralForm& form, std::size_t number) {
    for (const std::string& library : form.libraries) source.include_once(library);
    Defines defines{{"NAME(name)", fmt::format("name##_{}", number)}};
    std::size_t word = 1;
    for (const auto& [name, use, value] : form.switches) {
        const bool is_data = use == GeneralForm::Switch::Use::up_to;
        defines.emplace_back(name, is_data ? fmt::format("((int)c->form[{}])", word++) : std::to_string(value));
        defines.emplace_back("MOST_" + name, std::to_string(value));
    }
    defines.emplace_back("INSTRUCTIONS", fmt::format("(c->form + {})", word));
    source.define(defines);
    if (form.equations == Equations::of_neurons) source.include("kernels/general/respond.cl");
    if (form.equations == Equations::of_rules) source.include("kernels/general/change.cl");
    for (const std::string& file : form.templates) source.include(file);
    source.undefine(defines);
    source.text += fmt::format(
        "SHARED_FN void task_{0}(Context c, global const uint* task) {{ run_{0}(&c, task, 1); end_task(); }}\n",
        number);
}

}  // namespace

std::optional<GeneralRecords> general_records(const Code& code) {
    const std::vector<plan::Form>& own = code.details().forms;
    const std::vector<GeneralForm> forms = general_forms(code.details().machine);
    GeneralRecords records{std::vector<std::uint32_t>(1 + own.size(), code.series())};
    std::vector<std::uint32_t>& words = records.words;
    for (std::size_t i = 0; i < own.size(); ++i) {
        std::optional<std::vector<std::uint32_t>> switches;
        std::size_t number = 0;
        while (number < forms.size() && !(switches = forms[number].switches_for(own[i]))) ++number;
        const plan::Calls& calls = code.calls(i);
        if (!switches || (own[i].calls && calls.instructions.empty())) return {};
        words[1 + i] = static_cast<std::uint32_t>(words.size());
        words.push_back(static_cast<std::uint32_t>(number));
        for (const auto* part : {&std::as_const(*switches), &calls.instructions})
            words.insert(words.end(), part->begin(), part->end());
        records.workspaces.push_back(calls.workspace);
        records.used.insert(number);
    }
    return records;
}

std::string general_source(const target::Machine& machine, std::vector<ir::DeviceFunction> built_in,
                           const std::set<std::size_t>* only) {
    Source source;
    source.add_common(machine, true, machine.real_bytes == 8 ? "0" : "series", 1, 1);
    source.include("kernels/general/instructions.cl");
    const std::vector<GeneralForm> forms = general_forms(machine);
    std::string cases;
    for (std::size_t i = 0; i < forms.size(); ++i) {
        if (only != nullptr && !only->contains(i)) continue;
        add_equations(source, forms[i].equations, built_in);
        add_form(source, forms[i], i);
        cases += fmt::format("        case {0}: task_{0}(c, task); break;\n", i);
    }
    source.text += fmt::format(
        "SHARED_FN void run_task(Context c, global const uint* task) {{\n"
        "    c.form = c.forms + c.forms[1 + task[FORM_WORD]];\n    switch (c.form[0]) {{\n{}    }}\n}}\n",
        cases);
    source.define({{"KERNEL", general_function},
                   {"TEAMS", std::to_string(general_teams(machine))},
                   {"SUMS", machine.exchanges_at_barriers() ? "64" : "1"},
                   {"RUN_TASK(c, task)", "run_task(*(c), task)"}});
    if (machine.tuning.lanes == 1) {
        source.include("kernels/drivers/claims.cl");
        source.include("kernels/drivers/threads.cl");
        source.include("kernels/drivers/mailbox.cl");
        source.include("kernels/drivers/served.cl");
    }
    source.include("kernels/drivers/general.cl");
    return source.text;
}

GeneralLaunch as_general(const plan::Plan& plan, const plan::Launch& launch, const GeneralRecords& records) {
    constexpr std::uint32_t most_tiles = 16;  // each needs a workspace
    const target::Machine& machine = plan.details->machine;
    const plan::Kernel& kernel = plan.details->kernels[launch.kernel];
    const std::uint32_t teams = general_teams(machine);
    GeneralLaunch general{.launch = launch,
                          .driver = static_cast<std::uint32_t>(kernel.kind),
                          .held = static_cast<std::uint32_t>(kernel.held_forms.size()) * kernel.teams};
    general.launch.group_size = teams * machine.tuning.lanes;
    if (kernel.kind == plan::Kernel::Kind::stage)
        general.launch.groups = divide_up(launch.groups * kernel.teams, teams);
    if (launch.tile_steps > 0)
        general.launch.tile_steps = std::max<std::uint32_t>(launch.tile_steps, divide_up(plan.block_steps, most_tiles));
    for (const std::uint32_t form : kernel.forms)
        general.workspace_stride = std::max(general.workspace_stride, records.workspaces[form]);
    general.workspace_bytes =
        general.launch.groups_for(plan.block_steps) * teams * general.workspace_stride * sizeof(double);
    return general;
}

}  // namespace nefsim::codegen
