#include "run/loaded_plan.hpp"

#include <future>

#include "codegen/program.hpp"

namespace nefsim::run {
namespace {

device::Buffer upload(const device::Context& context, device::Queue& queue, plan::Arena& arena) {
    const std::vector<std::byte> head = std::move(arena.head);
    device::Buffer buffer(context, arena.bytes);
    queue.fill(buffer, head.size(), buffer.size() - head.size(), 0);
    queue.write(buffer, 0, head);
    queue.finish();
    return buffer;
}

}  // namespace

LoadedPlan load_plan(const device::Context& context, device::Queue& queue, plan::Plan& plan, const Cache* cache,
                     Phases& phases, const Arenas* running) {
    const std::string source = codegen::program_source(plan);
    const std::string options = codegen::build_options;
    phases.end("generate");

    const bool allows_threads = context.device().driver != device::Driver::oclgrind;
    std::future<device::Program> program = std::async(allows_threads ? std::launch::async : std::launch::deferred,
                                                      [&] { return device::Program(context, source, options, cache); });
    plan::Arena feed{{}, plan.feed_bytes};
    const Arenas arenas{.constants = upload(context, queue, plan.constants),
                        .tables = upload(context, queue, plan.tables),
                        .state = running != nullptr ? running->state : upload(context, queue, plan.state),
                        .signals = running != nullptr ? running->signals : upload(context, queue, plan.signals),
                        .feed = upload(context, queue, feed)};
    phases.end("upload");

    LoadedPlan loaded{arenas, program.get()};
    phases.end("compile");
    return loaded;
}

}  // namespace nefsim::run
