#include "device/program.hpp"

#include "device/drivers.hpp"
#include "device/opencl.hpp"
#include "device/pocl_files.hpp"
#include "support/cache.hpp"

namespace nefsim::device {
namespace {

Digest key_of(const Device& device, const std::string& source, const std::string& options) {
    Digest key;
    key.add(source).add(options).add(device.name).add(device.platform);
    return key.add(device.opencl_version).add(device.driver_version);
}

cl::Program compile(const Context& context, const std::string& source, const std::string& options) {
    const cl::Device& device = context.device().handle->device;
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle().context, source, false, &status);
    check(context, status, "creating a program");
    // Warnings about generated code are of no use to the user, and PoCL prints their number.
    std::string all_options = options + " -w";
    // Inlining a function with restrict parameters leaves an intrinsic that Oclgrind does not know.
    if (context.device().driver == Driver::oclgrind) all_options += " -Drestrict=";
    status = program.build({device}, all_options.c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
        blame(context.device(),
              "the generated OpenCL does not compile\n" + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    }
    check(context, status, "compiling kernels");
    return program;
}

std::optional<cl::Program> load_binary(const Context& context, const std::string& binary, const std::string& options) {
    const cl::Device& device = context.device().handle->device;
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle().context, {device}, {{binary.begin(), binary.end()}}, nullptr, &status);
    if (status != CL_SUCCESS || program.build({device}, options.c_str()) != CL_SUCCESS) return std::nullopt;
    return program;
}

std::string binary_of(const cl::Program& program) {
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    return binaries.size() == 1 ? std::string(binaries[0].begin(), binaries[0].end()) : "";
}

}  // namespace

struct Program::State {
    Context context;
    Driver driver = context.device().driver;
    cl::Program program;
    const Cache* cache = nullptr;
    Digest key;
    bool was_cached = false;
    FileNames earlier_files;  // PoCL's files of other programs
    FileNames cached_files;

    std::string new_pocl_entry() const {
        FileNames own = list_pocl_files();
        std::erase_if(own, [&](const std::string& name) { return earlier_files.contains(name); });
        return own.size() > cached_files.size() ? pack_pocl_files(own) : "";
    }
};

Program::Program(const Context& context, const std::string& source, const std::string& options, const Cache* cache)
    : state_(std::make_shared<State>(State{context})) {
    State& state = *state_;
    if (state.driver == Driver::pocl) {
        require_pocl_tools(source.size());
        state.earlier_files = list_pocl_files();
    }
    // Oclgrind needs the source to name the lines at fault.
    if (cache != nullptr && cache->enabled() && state.driver != Driver::oclgrind) state.cache = cache;
    state.key = key_of(context.device(), source, options);

    std::optional<cl::Program> loaded;
    if (const auto entry = state.cache != nullptr ? cache->get(Cache::Section::programs, state.key) : std::nullopt) {
        if (state.driver == Driver::pocl) {
            state.cached_files = unpack_pocl_files(*entry);
        } else {
            loaded = load_binary(context, *entry, options);
        }
    }
    state.was_cached = loaded || !state.cached_files.empty();
    state.program = loaded ? *loaded : compile(context, source, options);
}

Kernel Program::kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    const cl::Kernel kernel(state_->program, name.c_str(), &status);
    check(state_->context, status, ("creating the kernel " + name).c_str());
    return Kernel(std::make_shared<Kernel::Handle>(Kernel::Handle{state_->context, kernel}));
}

bool Program::was_cached() const { return state_->was_cached; }

void Program::store() const {
    const State& state = *state_;
    if (state.cache == nullptr || (state.was_cached && state.driver != Driver::pocl)) return;
    const std::string entry = state.driver == Driver::pocl ? state.new_pocl_entry() : binary_of(state.program);
    if (!entry.empty()) state.cache->put(Cache::Section::programs, state.key, entry);
}

}  // namespace nefsim::device
