// Copies the steps that a probe keeps into the block's rows.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ProbeRow row = *(global const ProbeRow*)task;
    Context c = *start;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        const uint sample = row.feed == NOWHERE ? c.block_step : c.feed[row.feed + 2 * c.block_step];
        if (sample == NOWHERE) continue;
        global scalar* to = (global scalar*)(c.probes + row.probes) + (size_t)sample * row.width;
        real watch = 0;
        ROLLED for (uint first = 0; first < row.count; first += WIDTH) {
            const real values = gather_pack(&c, row.input, row.count, first);
            store_some(&c, to + first, values, row.count - first);
            watch = watched(watch, values);
        }
        if (is_tripped(watch)) report(&c, row.fault);
    }
}
