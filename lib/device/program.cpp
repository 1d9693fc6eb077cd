#include "device/program.hpp"

#include "device/drivers.hpp"
#include "device/opencl.hpp"

namespace nefsim::device {

struct Program::Handle {
    Context context;
    cl::Program program;
};

Digest compiler_digest(const Device& device) {
    Digest digest = Digest().add(build_options).add(device.name).add(device.platform);
    return digest.add(device.opencl_version).add(device.driver_version);
}

Program::Program(const Context& context, const std::string& source) {
    if (context.device().driver == Driver::pocl) require_pocl_tools(source.size());
    const cl::Device& device = context.device().handle->device;
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle().context, source, false, &status);
    check(context, status, "creating a program");
    // Warnings about generated code are of no use to the user, and PoCL prints their number.
    std::string options = std::string(build_options) + " -w";
    // Inlining a function with restrict parameters leaves an intrinsic that Oclgrind does not know.
    if (context.device().driver == Driver::oclgrind) options += " -Drestrict=";
    status = program.build({device}, options.c_str());
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS) {
        blame(context.device(),
              "the generated OpenCL does not compile\n" + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    }
    check(context, status, "compiling kernels");
    handle_ = std::make_shared<Handle>(Handle{context, program});
}

std::optional<Program> Program::load(const Context& context, const std::string& binary) {
    if (context.device().driver == Driver::pocl) require_pocl_tools(binary.size() / 2);
    const cl::Device& device = context.device().handle->device;
    cl_int status = CL_SUCCESS;
    cl::Program program(context.handle().context, {device}, {{binary.begin(), binary.end()}}, nullptr, &status);
    if (status != CL_SUCCESS || program.build({device}, build_options) != CL_SUCCESS) return std::nullopt;
    return Program(std::make_shared<Handle>(Handle{context, program}));
}

Kernel Program::kernel(const std::string& name) const {
    cl_int status = CL_SUCCESS;
    const cl::Kernel kernel(handle_->program, name.c_str(), &status);
    check(handle_->context, status, ("creating the kernel " + name).c_str());
    return Kernel(std::make_shared<Kernel::Handle>(Kernel::Handle{handle_->context, kernel}));
}

std::string Program::binary() const {
    const auto binaries = handle_->program.getInfo<CL_PROGRAM_BINARIES>();
    return binaries.size() == 1 ? std::string(binaries[0].begin(), binaries[0].end()) : "";
}

}  // namespace nefsim::device
