#include "builder/cache_entry.hpp"

#include <cstring>

#include "builder/tuning.hpp"
#include "numerics/linear_algebra.hpp"
#include "support/embedded.hpp"

namespace nefsim::builder {
namespace {

// Raise it when the layout changes, or when sampling or solving gives other numbers within one version.
constexpr int revision = 3;

struct Header {
    std::uint64_t rank = 0;  // 0 for a null array
    std::uint64_t rows = 0;
    std::uint64_t columns = 1;
};

template <class Solved>
auto arrays_of(Solved& solved) {
    std::vector arrays{&solved.encoders, &solved.gain, &solved.bias};
    for (auto& decoders : solved.decoders) arrays.insert(arrays.end(), {&decoders.rows, &decoders.transform});
    return arrays;
}

bool take_array(std::string_view& bytes, ArrayPtr& array) {
    Header header;
    if (bytes.size() < sizeof header) return false;
    std::memcpy(&header, bytes.data(), sizeof header);
    bytes.remove_prefix(sizeof header);
    if (header.rank == 0) return true;
    if (header.columns == 0 || header.rows > bytes.size() / sizeof(double) / header.columns) return false;
    Array taken = Array::filled(header.rank == 1 ? Shape{header.rows} : Shape{header.rows, header.columns});
    std::memcpy(taken.values.data(), bytes.data(), taken.size() * sizeof(double));
    bytes.remove_prefix(taken.size() * sizeof(double));
    array = share(std::move(taken));
    return true;
}

}  // namespace

Digest entry_key(const model::Ensemble& ensemble, const std::vector<Digest>& requests) {
    return tuning_digest(ensemble).add(version()).add(revision).add(numerics::blas_identity()).add_all(requests);
}

std::size_t entry_bytes(const SolvedEnsemble& solved) {
    std::size_t bytes = 0;
    for (const ArrayPtr* array : arrays_of(solved)) bytes += *array ? (*array)->size() * sizeof(double) : 0;
    return bytes;
}

std::string pack_entry(const SolvedEnsemble& solved) {
    std::string bytes;
    for (const ArrayPtr* held : arrays_of(solved)) {
        const Array* array = held->get();
        const Header header = array ? Header{array->rank(), array->rows(), array->size() / array->rows()} : Header{};
        bytes.append(reinterpret_cast<const char*>(&header), sizeof header);
        if (array) bytes.append(reinterpret_cast<const char*>(array->values.data()), array->size() * sizeof(double));
    }
    return bytes;
}

std::optional<SolvedEnsemble> unpack_entry(std::string_view bytes, std::size_t decoders) {
    SolvedEnsemble solved;
    solved.decoders.resize(decoders);
    for (ArrayPtr* array : arrays_of(solved)) {
        if (!take_array(bytes, *array)) return std::nullopt;
    }
    if (!bytes.empty()) return std::nullopt;
    return solved;
}

}  // namespace nefsim::builder
