#include "device/pocl_files.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

#include "device/drivers.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"

namespace nefsim::device {
namespace {

namespace fs = std::filesystem;

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

}  // namespace

FileNames list_pocl_files() {
    FileNames names;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(compiler_folder(), error), end; !error && entry != end;
         entry.increment(error)) {
        const bool is_temporary = entry.depth() == 0;
        if (!is_temporary && entry->is_regular_file(error)) {
            names.insert(entry->path().lexically_relative(compiler_folder()).string());
        }
    }
    return names;
}

std::string pack_pocl_files(const FileNames& names) {
    std::string packed;
    try {
        for (const std::string& name : names) {
            const std::string content = read_file(compiler_folder() + "/" + name);
            packed += fmt::format("{}\n{}\n", name, content.size()) + content;
        }
    } catch (const Error&) {
        return "";
    }
    return packed;
}

FileNames unpack_pocl_files(std::string_view packed) {
    FileNames names;
    while (!packed.empty()) {
        const std::string name(take_line(packed));
        const std::string_view size_text = take_line(packed);
        std::size_t size = 0;
        const auto parsed = std::from_chars(size_text.data(), size_text.data() + size_text.size(), size);
        if (parsed.ec != std::errc() || size > packed.size() || name.find("..") != std::string::npos) break;
        const fs::path path = compiler_folder() + "/" + name;
        try {
            make_folders(path.parent_path());
            write_file(path, packed.substr(0, size));
        } catch (const Error&) {
            break;
        }
        names.insert(name);
        packed.remove_prefix(size);
    }
    return names;
}

}  // namespace nefsim::device
