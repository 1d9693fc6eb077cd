// Runs on_pre for the spikes that arrive in this step. On a CPU the task owns its rows; a GPU adds to wide sums.

DEVICE_FN void NAME(arrive)(const Context* c, const ArrivalRow* row, uint first, uint end, real* watch) {
    global const uint* rows = (global const uint*)fixed_at(c, row->rows);
    const scalar height = c->constants[row->records.constants + 1];
    ROLLED for (first += c->lane; first < end; first += WIDTH) {
        uint places[VECTOR];
        real error = 0;
        FOR_EACH_OWN(i) places[i] = min(first + i, end - 1);
        if (HAS_ERROR) {
            FOR_EACH_OWN(i) ELEMENT(error, i) = signal_at(c, row->records.error)[rows[places[i]] * row->records.error_stride];
        }
#if LANES == 1
        UNROLLED for (uint i = 0; i < VALUES * VECTOR; i += 64 / sizeof(scalar))
            fetch_early(learned_at(c, row->records.first) + (size_t)(first + 64) * VALUES + i);
        real sent = NAME(handle)(c, &row->records, places, error, watch) * height;
        global scalar* output = signal_at(c, row->output);
        FOR_EACH_OWN(i) {
            if (first + i < end) output[rows[first + i]] += ELEMENT(sent, i);
        }
#else
        const Sums sum = (Sums)(c->state + row->output) + (size_t)rows[first] * DIGITS;
        const real sent = NAME(handle)(c, &row->records, places, error, watch) * height;
        if (!add_to_wide_sum(sum, sent) && isfinite(sent)) report(c, row->records.fault - 1);
#endif
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ArrivalRow row = *(global const ArrivalRow*)task;
    Context c[] = {*start};
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        for (uint first = 0; LANES == 1 && first < row.row_count; first += WIDTH)
            store_some(c, signal_at(c, row.output) + first, 0, row.row_count - first);
        real watch = 0;
        ROLLED for (uint delay = row.first_delay; delay < row.end_delay; ++delay) {
            global const scalar* sent = history_of(c, row.history, c->tables[row.delays + delay]);
            global const uint* starts = (global const uint*)fixed_at(c, row.starts) + (size_t)delay * row.history.width + row.first;
            Spikes spikes = spikes_in(sent + row.history.width, row.first, row.end);
            for (uint column; next_spike(c, &spikes, &column);) {
                uint first = starts[column], end = starts[column + 1];
                narrow_to_part(&first, &end, row.part, row.parts);
                ROLLED for (uint left = count_spikes(c, &row.records, sent[row.first + column]); left > 0; --left)
                    NAME(arrive)(c, &row, first, end, &watch);
            }
        }
        if (is_tripped(watch)) report(c, row.records.fault);
    }
}
