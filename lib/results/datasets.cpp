#include "results/datasets.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <numeric>

namespace nefsim::results {
namespace {

std::string axis_name(std::size_t axis, std::size_t rank) {
    if (rank == 1) return "index";
    if (rank == 2) return axis == 0 ? "row" : "column";
    return fmt::format("index_{}", axis);
}

void store_indices(hid_t group, const std::string& name, std::size_t count) {
    std::vector<std::uint32_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0U);
    Handle scale = place(group, name, H5T_NATIVE_UINT32, {count});
    fill(scale, H5T_NATIVE_UINT32, indices.data(), count);
    scale.close();
}

void read_attribute(hid_t object, const char* name, hid_t type, void* value) {
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        throw Failure(fmt::format("its attribute '{}' is not a number", name));
    }
    check(H5Aread(attribute, type, value));
}

}  // namespace

Handle text_type(std::size_t width) {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, width));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

Handle space_of(const Shape& shape) {
    const std::vector<hsize_t> lengths(shape.begin(), shape.end());
    return Handle(H5Screate_simple(static_cast<int>(lengths.size()), lengths.data(), nullptr));
}

Handle make_group(hid_t parent, const std::string& name, bool roomy) {
    if (!roomy) return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    const Handle creation(H5Pcreate(H5P_GROUP_CREATE));
    check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED));
    return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT));
}

void set_attribute(hid_t object, const char* name, hid_t type, const void* value) {
    const Handle attribute(H5Acreate2(object, name, type, space_of({}), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

void set_text(hid_t object, const char* name, const std::string& text) {
    const char* characters = text.c_str();
    set_attribute(object, name, text_type(H5T_VARIABLE), static_cast<const void*>(&characters));
}

void set_texts(hid_t object, const char* name, const std::vector<std::string>& texts) {
    std::vector<const char*> characters;
    for (const std::string& text : texts) characters.push_back(text.c_str());
    const Handle type = text_type(H5T_VARIABLE);
    const Handle attribute(H5Acreate2(object, name, type, space_of({texts.size()}), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, static_cast<const void*>(characters.data())));
}

void attach_scale(hid_t dataset, unsigned axis, hid_t scale, const std::string& name) {
    check(H5DSset_scale(scale, name.c_str()));
    check(H5DSattach_scale(dataset, scale, axis));
}

hid_t real_type(Precision precision) { return precision == Precision::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE; }

Handle place(hid_t parent, const std::string& name, hid_t type, const Shape& shape) {
    // Making these anew would take a tenth of the time that a file with many probes needs.
    static const Handle placed = [] {
        Handle list(H5Pcreate(H5P_DATASET_CREATE));
        check(H5Pset_layout(list, H5D_CONTIGUOUS));
        check(H5Pset_alloc_time(list, H5D_ALLOC_TIME_EARLY));
        check(H5Pset_fill_time(list, H5D_FILL_TIME_NEVER));
        check(H5Pset_obj_track_times(list, false));
        return list;
    }();
    static const Handle with_parents = [] {
        Handle list(H5Pcreate(H5P_LINK_CREATE));
        check(H5Pset_create_intermediate_group(list, 1));
        return list;
    }();
    return Handle(H5Dcreate2(parent, name.c_str(), type, space_of(shape), with_parents, placed, H5P_DEFAULT));
}

void fill(hid_t dataset, hid_t type, const void* values, std::size_t count) {
    if (count != 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

std::uint64_t store_array(hid_t parent, const std::string& name, const Array& array) {
    Handle dataset = place(parent, name, H5T_NATIVE_DOUBLE, array.shape);
    fill(dataset, H5T_NATIVE_DOUBLE, array.values.data(), array.size());
    const std::uint64_t offset = offset_of(dataset);
    dataset.close();
    return offset;
}

void store_texts(hid_t parent, const std::string& name, const Shape& shape, const std::vector<const char*>& texts) {
    const Handle type = text_type(H5T_VARIABLE);
    Handle dataset(H5Dcreate2(parent, name.c_str(), type, space_of(shape), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    fill(dataset, type, static_cast<const void*>(texts.data()), texts.size());
    dataset.close();
}

void add_index_scales(hid_t group, hid_t data, unsigned first_axis, const Shape& sample_shape, bool is_shared) {
    for (unsigned axis = 0; axis < sample_shape.size(); ++axis) {
        std::string name = axis_name(axis, sample_shape.size());
        if (is_shared) name += fmt::format("_of_{}", sample_shape[axis]);
        if (!hdf5::exists(group, name)) store_indices(group, name, sample_shape[axis]);
        attach_scale(data, first_axis + axis, open_dataset(group, name), name);
    }
}

Handle open_dataset(hid_t parent, const std::string& name) {
    return Handle(H5Dopen2(parent, name.c_str(), H5P_DEFAULT));
}

Handle open_group(hid_t parent, const std::string& name) { return Handle(H5Gopen2(parent, name.c_str(), H5P_DEFAULT)); }

std::vector<std::string> names_in(hid_t parent, const std::string& group) {
    return hdf5::exists(parent, group) ? hdf5::children(open_group(parent, group)) : std::vector<std::string>();
}

std::vector<std::string> datasets_below(hid_t file, const std::string& group) {
    constexpr std::ptrdiff_t deepest = 3;  // build/connections/NAME/synapses
    require_fit(std::ranges::count(group, '/') <= deepest);
    std::vector<std::string> paths;
    for (const std::string& name : names_in(file, group)) {
        const std::string path = fmt::format("{}/{}", group, name);
        const bool is_group = H5Iget_type(Handle(H5Oopen(file, path.c_str(), H5P_DEFAULT))) == H5I_GROUP;
        std::ranges::move(is_group ? datasets_below(file, path) : std::vector{path}, std::back_inserter(paths));
    }
    return paths;
}

H5T_class_t class_of(hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))); }

void require_fit(bool holds) {
    if (!holds) throw Failure("its datasets do not fit one another");
}

std::uint64_t whole_attribute(hid_t object, const char* name) {
    std::uint64_t value = 0;
    read_attribute(object, name, H5T_NATIVE_UINT64, &value);
    return value;
}

double real_attribute(hid_t object, const char* name) {
    double value = 0;
    read_attribute(object, name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

void read_part(hid_t dataset, hid_t type, const Shape& start, std::size_t count, void* values) {
    Shape shape = hdf5::shape_of(dataset);
    if (shape.size() < start.size()) throw Failure("a dataset has too few axes");
    std::fill_n(shape.begin(), start.size(), 1);
    shape[start.size() - 1] = count;
    if (element_count(shape) == 0) return;
    std::vector<hsize_t> first(start.begin(), start.end());
    first.resize(shape.size());
    const std::vector<hsize_t> lengths(shape.begin(), shape.end());
    const Handle space(H5Dget_space(dataset));
    check(H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), nullptr, lengths.data(), nullptr));
    hdf5::read_values(dataset, type, values, space_of(shape), space);
}

}  // namespace nefsim::results
