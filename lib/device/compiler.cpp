#include "device/compiler.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "device/drivers.hpp"
#include "device/program.hpp"

namespace nefsim::device {
namespace {

std::string content_of(const Descriptor& file) {
    std::string content(static_cast<std::size_t>(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0)), '\0');
    return file.read_at(0, content.data(), content.size()) ? content : "";
}

bool replace_content(const Descriptor& file, const std::string& content) {
    return ftruncate(file.get(), 0) == 0 && file.write_at(0, content.data(), content.size());
}

}  // namespace

std::vector<std::string>& compiler_command() {
    static std::vector<std::string> command;
    return command;
}

int serve_compiler(const std::string& device, const std::string& folder) {
    setenv("TMPDIR", folder.c_str(), 1);  // so that the parent removes what a kill leaves
    prepare_drivers();
    const Descriptor file(STDIN_FILENO);
    for (const Device& candidate : list_devices()) {
        if (compiler_digest(candidate).hex() != device) continue;
        return replace_content(file, Program(Context(candidate), content_of(file)).binary()) ? 0 : 1;
    }
    return 1;
}

Compiler::Compiler(const Device& device, const std::string& source)
    : file_(memfd_create("nefsim-program", MFD_CLOEXEC)) {
    std::vector<std::string> words = compiler_command();
    if (words.empty() || !replace_content(file_, source)) return;
    words.insert(words.end(), {compiler_digest(device).hex(), compiler_folder()});
    process_.start(std::move(words), file_);
}

std::optional<std::string> Compiler::result(bool waits) {
    const std::optional<bool> succeeded = process_.outcome(waits);
    if (!succeeded) return {};
    return *succeeded ? content_of(file_) : "";
}

}  // namespace nefsim::device
