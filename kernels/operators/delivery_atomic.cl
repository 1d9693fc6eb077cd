// Delivers the spikes of some columns to any row of a ring. With DRAWS some synapses are procedural.

// A team takes its spikes in turn, and would wait for memory twice for each. So each lane first asks for the synapses of
// the first spike in a word.
DEVICE_FN void NAME(fetch_columns)(const Context* c, const ColumnsRow* row, const Spikes* spikes) {
    const uint word = row->first / 32 + c->lane;
    uint bits = word * 32 < row->end ? bits_within(spikes, word, spikes->words[word]) : 0;
    if (bits == 0) return;
    const uint column = word * 32 + take_bit(&bits) - row->first;
    fetch_early(signal_at(c, row->input) + column);
    uint first = starts_of(c, row)[column], end = starts_of(c, row)[column + 1];
    if (DRAWS && row->recipe != NOWHERE) return;
    narrow_to_part(&first, &end, row->part, row->parts);
    ROLLED for (end = min(end + LANES - 1, first + 9 * LANES); first < end; first += LANES) {
        fetch_early(targets_of(c, row) + first);
        fetch_early(fixed_at(c, row->weights) + first * row->weight_stride);
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ColumnsRow row = *(global const ColumnsRow*)task;
    Context c = *start;
    const Sums ring = (Sums)(c.state + row.ring.state);
    const uint size = row.ring.stride * row.ring.slots;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        Spikes spikes = spikes_in(signal_at(&c, row.bits), row.first, row.end);
        const scalar factor = c.constants[row.constants], largest = c.constants[row.constants + 1];
        if (HAS_PTX) NAME(fetch_columns)(&c, &row, &spikes);
        for (uint column; next_spike(&c, &spikes, &column);) {
            const uint origin = starts_of(&c, &row)[column], now = c.step % row.ring.slots * row.ring.stride;
            uint first = 0, end = starts_of(&c, &row)[column + 1] - origin;
            const scalar value = signal_at(&c, row.input)[column], spike = value * factor;
            if (fabs(value) > largest) report(&c, row.fault - 1);
            narrow_to_part(&first, &end, row.part, row.parts);
            if (DRAWS && row.recipe != NOWHERE) {
                const RecipeRow recipe = *(global const RecipeRow*)(c.tables + row.recipe);
                const Draws draws = column_draws(&c, &recipe, row.column + column);
                ROLLED for (uint i = first + c.lane; i < end; i += LANES) {
                    add_to_sum(ring + place_in_ring(drawn_target(&c, &recipe, draws, i, row.ring.stride), now, size),
                               convert_long_rte(drawn_weight(&c, &recipe, draws, i) * spike));
                }
                continue;
            }
            ROLLED for (first += origin + c.lane, end += origin; first < end; first += LOADS_AT_ONCE * LANES) {
                uint targets[LOADS_AT_ONCE];
                scalar weights[LOADS_AT_ONCE];
                UNROLLED for (uint k = 0; k < LOADS_AT_ONCE; ++k) {
                    const uint i = min(first + k * LANES, end - 1);
                    targets[k] = targets_of(&c, &row)[i];
                    weights[k] = fixed_at(&c, row.weights)[i * row.weight_stride];
                }
                UNROLLED for (uint k = 0; k < LOADS_AT_ONCE; ++k) {
                    if (first + k * LANES < end)
                        add_to_sum(ring + place_in_ring(targets[k], now, size), convert_long_rte(weights[k] * spike));
                }
            }
        }
    }
}
