// Finds the bits of the values first <= i < end.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        find_spike_bits(&c, signal_at(&c, row.input) + row.first, row.end - row.first,
                        (global uint*)signal_at(&c, row.output) + row.first / 32);
    }
}
