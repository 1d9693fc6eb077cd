// Keeps this step's spikes until they arrive.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const HistoryRow row = *(global const HistoryRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        global const scalar* input = signal_at(&c, row.input);
        global scalar* slot = history_of(&c, row.history, 0);
        for (uint first = row.first; first < row.end; first += WIDTH) {
            const real values = load_some(&c, input + first, row.end - first);
            if (any_of(values != 0)) store_pack(&c, slot + first, values);
        }
        find_spike_bits(&c, input + row.first, row.end - row.first, (global uint*)(slot + row.history.width) + row.first / 32);
    }
}
