// A solved ensemble as bytes for the cache.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "builder/decoders.hpp"

namespace nefsim::builder {

/// Covers all that the entry depends on, and no names. `requests` holds the digest of each request, in order.
Digest entry_key(const model::Ensemble& ensemble, const std::vector<Digest>& requests);

std::string pack_entry(const SolvedEnsemble& solved);

/// Nothing if the bytes are not an entry with that many decoders.
std::optional<SolvedEnsemble> unpack_entry(std::string_view bytes, std::size_t decoders);

/// The memory that its arrays take.
std::size_t entry_bytes(const SolvedEnsemble& solved);

}  // namespace nefsim::builder
