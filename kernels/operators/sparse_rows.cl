// Some compressed rows times the input. An entry's ref is its column.

DEVICE_FN scalar NAME(add_entry)(global const Entry* entry, global const scalar* input, scalar sum) {
    return fma(entry->weight, input[entry->ref], sum);
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SparseRow row = *(global const SparseRow*)task;
    Context c = *start;
    global const uint* starts = c.tables + row.starts;
    global const Entry* entries = (global const Entry*)fixed_at(&c, row.entries);
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        global scalar* output = signal_at(&c, row.output);
        const scalar scale = c.constants[row.constants];
        ROLLED for (uint r = 0; r < row.rows; ++r) {
            // Four sums, since each addition to one must wait for the last.
            scalar sums[4] = {0, 0, 0, 0};
            size_t i = starts[r] + c.lane;
            const size_t end = starts[r + 1];
            ROLLED for (; i + 3 * LANES < end; i += 4 * LANES) {
                UNROLLED for (uint k = 0; k < 4; ++k) {
                    sums[k] = NAME(add_entry)(entries + i + k * LANES, input, sums[k]);
                }
            }
            UNROLLED for (uint k = 0; k < 3; ++k) {
                if (i + k * LANES < end) sums[k] = NAME(add_entry)(entries + i + k * LANES, input, sums[k]);
            }
            scalar sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
#if LANES > 1
            sum = pack_sum(&c, sum);
#endif
            if (c.lane == 0) output[r] = scale * sum;
        }
    }
}
