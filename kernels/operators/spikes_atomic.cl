// Delivers the spikes of PACKS packs of neurons to any row. The sums are in fixed point, so their order cannot matter.
// The matrix is in compressed columns; an entry's ref is its row.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

DEVICE_FN void NAME(deliver)(const Context* c, const SparseRow* row, uint first, uint end, scalar spikes) {
    global const Entry* entries = (global const Entry*)fixed_at(c, row->entries);
    global long* sums = (global long*)signal_at(c, row->output);
    ROLLED for (; first < end; first += LOADS_AT_ONCE * LANES) {
        Entry found[LOADS_AT_ONCE];
        UNROLLED for (uint i = 0; i < LOADS_AT_ONCE; ++i) found[i] = entries[min(first + i * LANES + c->lane, end - 1)];
        UNROLLED for (uint i = 0; i < LOADS_AT_ONCE; ++i) {
            if (first + i * LANES + c->lane < end) atom_add(sums + found[i].ref, convert_long_rte(found[i].weight * spikes));
        }
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        real spikes[PACKS];
        uint firsts[PACKS], ends[PACKS];
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            const real input = load_some(&c, signal_at(&c, row.input) + p * WIDTH, row.columns - p * WIDTH);
            spikes[p] = rint(input * c.constants[row.constants + 1]) * c.constants[row.constants];
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            global const uint* starts = c.tables + row.starts + p * WIDTH + c.lane;
            firsts[p] = spikes[p] != 0 ? starts[0] : 0;
            ends[p] = spikes[p] != 0 ? starts[1] : 0;
        }
        UNROLLED for (uint p = 0; p < PACKS; ++p) {
            for (uint bits = bits_of(&c, spikes[p] != 0); bits != 0;) {
                const uint lane = take_bit(&bits);
                NAME(deliver)(&c, &row, word_of_lane(&c, firsts[p], lane), word_of_lane(&c, ends[p], lane),
                              scalar_of_lane(&c, spikes[p], lane));
            }
        }
    }
}
