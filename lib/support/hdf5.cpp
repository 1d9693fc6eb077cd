#include "support/hdf5.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "support/counts.hpp"
#include "support/hdf5_read.hpp"

namespace nefsim::hdf5 {
namespace {

/// HDF5 buries the system's words among a dozen details of the call.
std::string plain_cause(const std::string& description) {
    constexpr std::string_view lead = "error message = '";
    const std::size_t found = description.find(lead);
    if (found == std::string::npos) return description;
    const std::size_t start = found + lead.size();
    return description.substr(start, description.find('\'', start) - start);
}

struct Cause {
    std::string text = "the HDF5 library failed";
    hid_t code = H5I_INVALID_HID;
};

/// The innermost, of the call that just failed.
Cause last_cause() {
    Cause cause;
    const auto visit = [](unsigned depth, const H5E_error2_t* error, void* data) -> herr_t {
        if (depth == 0 && error->desc != nullptr)
            *static_cast<Cause*>(data) = {plain_cause(error->desc), error->min_num};
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, visit, &cause);
    return cause;
}

/// HDF5 cannot tell a format of its later versions from damage.
std::string too_new(const std::string& cause) {
    return fmt::format(
        "it is damaged, or in a newer format than HDF5 {}.{} reads ({})\n"
        "if other programs read it, save it in the earliest format, as with h5py's libver='earliest'",
        H5_VERS_MAJOR, H5_VERS_MINOR, cause);
}

bool is_group(hid_t parent, const char* path) {
    const hid_t group = H5Gopen2(parent, path, H5P_DEFAULT);
    return group >= 0 && H5Gclose(group) >= 0;
}

std::string list_datasets(hid_t file) {
    constexpr std::size_t most = 12;
    std::vector<std::string> names;
    const auto visit = [](hid_t root, const char* name, const H5L_info_t* link, void* data) -> herr_t {
        auto& found = *static_cast<std::vector<std::string>*>(data);
        if (link->type == H5L_TYPE_HARD && !is_group(root, name)) found.push_back(fmt::format("/{}", name));
        return found.size() > most ? 1 : 0;
    };
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &names);
    return names.empty() ? "none" : first_names(names, most);
}

/// NumPy's booleans are stored as an enumeration, which HDF5 also converts to numbers.
bool holds_numbers(hid_t dataset) {
    const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)));
    return (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM) &&
           H5Sget_simple_extent_type(Handle(H5Dget_space(dataset))) != H5S_NULL;
}

/// Other files would be opened without our checks, and may be pipes or devices.
void require_own_values(hid_t creation) {
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0) {
        throw Failure("its values lie in other files\ncopy them into a plain dataset");
    }
}

void require_known_filters(hid_t creation) {
    for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
        if (H5Zfilter_avail(filter) > 0) continue;
        throw Failure(
            fmt::format("it is stored with the filter '{}' ({}), which this HDF5 library lacks\n"
                        "save it with gzip, or without compression",
                        name.data(), filter));
    }
}

/// HDF5 reads a whole chunk at a time, however small the dataset.
double chunk_bytes(hid_t dataset, hid_t creation) {
    if (H5Pget_layout(creation) != H5D_CHUNKED) return 0;
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int rank = check(H5Pget_chunk(creation, H5S_MAX_RANK, lengths.data()));
    auto bytes = static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataset))));
    for (int axis = 0; axis < rank; ++axis) bytes *= static_cast<double>(lengths[axis]);
    return bytes;
}

/// `read` is given the place for `count` values of `type`.
std::vector<std::string> texts_of(hid_t type, std::size_t count, auto read) {
    std::vector<std::string> texts(count);
    if (count == 0) return texts;
    if (check(H5Tis_variable_str(type)) == 0) {
        const std::size_t width = H5Tget_size(type);
        std::string all(count * width, '\0');
        read(all.data());
        for (std::size_t i = 0; i < count; ++i) texts[i] = all.substr(i * width, strnlen(&all[i * width], width));
        return texts;
    }
    std::vector<char*> pointers(count);
    read(static_cast<void*>(pointers.data()));
    for (std::size_t i = 0; i < count; ++i) {
        if (pointers[i] != nullptr) texts[i] = pointers[i];
        H5free_memory(pointers[i]);
    }
    return texts;
}

}  // namespace

void throw_last_failure() { throw Failure(last_cause().text); }

Handle file_access() {
    // The library's own clean-up at exit crashes if a file ever failed to close.
    [[maybe_unused]] static const herr_t once = H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    // Many cluster file systems refuse locks, and we never change a file that others may have open.
    check(H5Pset_file_locking(access, false, true));
    return access;
}

Handle open_file(const std::string& path, const Location& where) {
    const auto failure = [&](const std::string& cause) { return cannot("read", path, cause, where); };
    const Descriptor probe(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    if (!probe || fstat(probe.get(), &status) != 0) throw failure(describe_errno(errno));
    if (!S_ISREG(status.st_mode)) throw failure("it is not a plain file");
    try {
        const Handle access = file_access();
        return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    } catch (const Failure& cause) {
        throw failure(H5Fis_hdf5(path.c_str()) > 0 ? too_new(cause.what())
                                                   : "it is not an HDF5 file, or it is damaged");
    }
}

void remove_unfinished(const std::string& path) {
    [[maybe_unused]] const int emptied = truncate(path.c_str(), 0);
    unlink(path.c_str());
}

bool exists(hid_t parent, const std::string& path) { return H5Oexists_by_name(parent, path.c_str(), H5P_DEFAULT) > 0; }

std::vector<std::string> children(hid_t group) {
    std::vector<std::string> names;
    const auto visit = [](hid_t, const char* name, const H5L_info_t*, void* data) -> herr_t {
        static_cast<std::vector<std::string>*>(data)->emplace_back(name);
        return 0;
    };
    check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, visit, &names));
    return names;
}

Shape shape_of(hid_t dataset) {
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int rank = check(H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), lengths.data(), nullptr));
    return {lengths.begin(), lengths.begin() + rank};
}

std::uint64_t offset_of(hid_t dataset) {
    const haddr_t offset = H5Dget_offset(dataset);
    return offset == HADDR_UNDEF ? 0 : offset;
}

void read_values(hid_t dataset, hid_t type, void* values, hid_t memory_space, hid_t file_space) {
    if (H5Dread(dataset, type, memory_space, file_space, H5P_DEFAULT, values) >= 0) return;
    const Cause cause = last_cause();
    require_known_filters(Handle(H5Dget_create_plist(dataset)));  // HDF5 would blame its folder of plug-ins
    throw Failure(cause.text);
}

Array read_numbers(hid_t dataset) {
    if (!holds_numbers(dataset)) throw Failure("it does not hold numbers");
    const Handle creation(H5Dget_create_plist(dataset));
    require_own_values(creation);
    require_known_filters(creation);
    Shape shape = shape_of(dataset);
    double bytes = sizeof(double);
    for (const std::size_t length : shape) bytes *= static_cast<double>(length);
    if (bytes + chunk_bytes(dataset, creation) > static_cast<double>(host_memory()) / 2) {  // its user will copy it
        throw Failure(fmt::format("{} will not fit in {} of memory", describe(shape), describe_bytes(host_memory())));
    }
    Array array = Array::filled(std::move(shape));
    if (array.size() != 0) read_values(dataset, H5T_NATIVE_DOUBLE, array.values.data());
    return array;
}

std::vector<std::string> read_texts(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    if (H5Tget_class(type) != H5T_STRING) throw Failure("a dataset that should hold text does not");
    return texts_of(type, element_count(shape_of(dataset)), [&](void* values) { read_values(dataset, type, values); });
}

std::vector<std::string> read_texts_attribute(hid_t object, const char* name) {
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING) throw Failure(fmt::format("its attribute '{}' is not text", name));
    const auto count = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
    return texts_of(type, count, [&](void* values) { check(H5Aread(attribute, type, values)); });
}

std::string read_text_attribute(hid_t object, const char* name) {
    const std::vector<std::string> texts = read_texts_attribute(object, name);
    if (texts.size() != 1) throw Failure(fmt::format("its attribute '{}' is not text", name));
    return texts[0];
}

}  // namespace nefsim::hdf5

namespace nefsim {

Array read_dataset(const std::string& path, const std::string& name, const Location& where) {
    const hdf5::Handle file = hdf5::open_file(path, where);
    std::string elsewhere;
    const auto refuse = [](const char*, const char*, const char* other, const char* object, unsigned*, hid_t,
                           void* data) -> herr_t {
        *static_cast<std::string*>(data) = fmt::format("'{}' of '{}'", object, other);
        return -1;
    };
    const hdf5::Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    hdf5::check(H5Pset_elink_cb(access, refuse, &elsewhere));
    const hid_t dataset = H5Dopen2(file, name.c_str(), access);
    if (!elsewhere.empty()) {
        throw Error(where, fmt::format("'{}' of '{}' is a link to {}\nname that file itself", name, path, elsewhere));
    }
    try {
        if (dataset >= 0) return hdf5::read_numbers(hdf5::Handle(dataset));
        const hdf5::Cause cause = hdf5::last_cause();
        const bool exists = hdf5::exists(file, name);
        if (!exists && H5Lexists(file, name.c_str(), H5P_DEFAULT) > 0)
            throw hdf5::Failure("it is a link that leads nowhere");
        if (exists ? !hdf5::is_group(file, name.c_str()) : cause.code != H5E_NOTFOUND)
            throw hdf5::Failure(hdf5::too_new(cause.text));
        throw Error(where, fmt::format("'{}' has no dataset '{}'{}\nits datasets: {}", path, name,
                                       exists ? ", but a group of that name" : "", hdf5::list_datasets(file)));
    } catch (const hdf5::Failure& cause) {
        throw Error(where, fmt::format("cannot read dataset '{}' of '{}': {}", name, path, cause.what()));
    }
}

}  // namespace nefsim
