// Lays synapses with events out, as the rows of kernels/synapses/rows.cl describe them.
#pragma once
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {

struct SynapseRecords {
    struct Owner {
        std::uint32_t first_row = 0, rows = 0, synapses = 0;
        rows::Base records{}, starts{}, own_rows{};
        rows::Base row_starts{}, places{};  // if there is an on_post
        rows::Base listed{};                // if the entries are read
    };
    std::vector<Owner> owners;
    std::vector<std::uint32_t> delays;  // those that occur
    rows::History history{};
};

inline std::size_t record_values(const ir::EventSynapses& op) { return 2 + op.state.size() + op.parameters.size(); }

/// `bounds` are those of the owners' rows.
SynapseRecords add_records(Emitter& out, OperatorId id, const std::vector<std::uint32_t>& bounds);

}  // namespace nefsim::lower
