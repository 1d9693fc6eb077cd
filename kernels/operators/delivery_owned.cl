// Delivers spikes to the rows that this task owns, so a CPU needs no atomics. With DRAWS some synapses are procedural.

DEVICE_FN void NAME(draw)(const Context* c, const ColumnsRow* row, global scalar* ring, uint now) {
    const RecipeRow recipe = *(global const RecipeRow*)(c->tables + row->recipe);
    global const uint* starts = starts_of(c, row);
    const uint stride = row->ring.stride, size = stride * row->ring.slots;
    Spikes spikes = spikes_in(signal_at(c, row->bits), row->first, row->end);
    for (uint column; next_spike(c, &spikes, &column);) {
        const scalar spike = signal_at(c, row->input)[column] * c->constants[row->constants];
        const Draws draws = column_draws(c, &recipe, row->column + column);
        ROLLED for (uint i = 0, count = starts[column + 1] - starts[column]; i < count; ++i) {
            const uint own = recipe.first_row + drawn_row(draws, i);
            if (own >= stride) continue;
            global scalar* sum = ring + place_in_ring(drawn_delay(c, &recipe, draws, i) * stride + own, now, size);
            *sum = fma(drawn_weight(c, &recipe, draws, i), spike, *sum);
        }
    }
}

// A column is seldom in the cache, so a batch of them is asked for at once.
DEVICE_FN void NAME(deliver)(const Context* c, const ColumnsRow* row, global scalar* ring, uint now) {
    global const uint *starts = starts_of(c, row), *targets = targets_of(c, row);
    global const scalar *weights = fixed_at(c, row->weights), *input = signal_at(c, row->input);
    const uint size = row->ring.stride * row->ring.slots, lead = 4;
    Spikes spikes = spikes_in(signal_at(c, row->bits), row->first, row->end);
    for (uint count = 64; count == 64;) {
        uint columns[64];
        for (count = 0; count < 64 && next_spike(c, &spikes, &columns[count]); ++count) {
            fetch_early(starts + columns[count]);
            fetch_early(input + columns[count]);
        }
        ROLLED for (uint k = 0; count > 0 && k < count + lead; ++k) {
            if (k < count) {
                const uint first = starts[columns[k]], end = min(starts[columns[k] + 1], first + 128);
                ROLLED for (uint i = first; i < end + 15; i += 16) {
                    fetch_early(targets + i);
                    fetch_early(weights + i * row->weight_stride);
                }
            }
            if (k < lead) continue;
            const uint column = columns[k - lead], end = starts[column + 1];
            const scalar spike = input[column] * c->constants[row->constants];
            if (row->weight_stride == 0) {
                const scalar weight = weights[0];
                _Pragma("unroll 2") for (size_t i = starts[column]; i < end; ++i) {
                    global scalar* sum = ring + place_in_ring(targets[i], now, size);
                    *sum = fma(weight, spike, *sum);
                }
            } else {
                _Pragma("unroll 2") for (size_t i = starts[column]; i < end; ++i) {
                    global scalar* sum = ring + place_in_ring(targets[i], now, size);
                    *sum = fma(weights[i], spike, *sum);
                }
            }
        }
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const OwnerRow row = *(global const OwnerRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global scalar* output = signal_at(&c, row.output);
        global scalar* ring = row.ring.slots == 1 ? output : c.state + row.ring.state;
        const uint now = c.step % row.ring.slots * row.ring.stride;
        const size_t in_packs = row.rows / WIDTH * WIDTH;
        if (row.ring.slots == 1) {
            for (size_t first = 0; first < in_packs; first += WIDTH) store_pack(&c, output + first, (real)0);
            store_some(&c, output + in_packs, 0, row.rows - in_packs);
        }
        ROLLED for (uint i = 0; i < row.count; ++i) {
            const ColumnsRow columns = ((global const ColumnsRow*)(c.tables + row.columns))[i];
            if (DRAWS && columns.recipe != NOWHERE) {
                NAME(draw)(&c, &columns, ring, now);
            } else {
                NAME(deliver)(&c, &columns, ring, now);
            }
        }
        if (row.ring.slots == 1) continue;
        for (size_t first = 0; first < in_packs; first += WIDTH) store_pack(&c, output + first, load_pack(&c, ring + now + first));
        store_some(&c, output + in_packs, load_some(&c, ring + now + in_packs, row.rows - in_packs), row.rows - in_packs);
        for (size_t first = 0; first < row.rows; first += WIDTH) store_pack(&c, ring + now + first, (real)0);
    }
}
