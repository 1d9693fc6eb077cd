// Appends (step, element) to the probe's list for each spike. A task reserves room once a step; the host sorts.

DEVICE_FN real NAME(spikes)(const Context* c, const ProbeRow* row, uint first) {
    return fabs(gather_pack(c, row->input, row->count, first)) * c->constants[row->constants];
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ProbeRow row = *(global const ProbeRow*)task;
    Context c = *start;
    global uint* list = c.probes + row.probes;
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        if (row.feed != NOWHERE && c.feed[row.feed + 2 * c.block_step] == NOWHERE) continue;
        real counts = 0, excess = 0;
        for (uint first = 0; first < row.count; first += WIDTH) {
            const real found = NAME(spikes)(&c, &row, first), spikes = rint(found);
            counts += spikes;
            excess = larger(excess, fma(REAL(-1e-4), spikes, fabs(found - spikes)));
        }
        if (any_of(excess > 0)) report(&c, row.fault - 1);  // graded output
        const scalar total = pack_sum(&c, counts);
        if (!isfinite(total)) report(&c, row.fault);
        if (!(total > 0 && isfinite(total))) continue;

        // A full list is left alone, so that its count cannot wrap around.
        const uint wanted = (uint)fmin(total, 2 * (scalar)row.capacity);
        uint next = row.capacity;
        if (c.lane == 0) next = atomic_add(list, wanted);
        if (c.lane == 0 && next > row.capacity) atomic_sub(list, wanted);
        next = word_of_lane(&c, next, 0);
        if (next > row.capacity || wanted > row.capacity - next) continue;

        ROLLED for (uint first = 0; first < row.count; first += WIDTH) {
            const real spikes = rint(NAME(spikes)(&c, &row, first));
            for (uint bits = bits_of(&c, spikes != 0); bits != 0;) {
                const uint index = take_bit(&bits);
                const uint end = min(next + (uint)pack_element(&c, spikes, index), row.capacity);
                for (uint i = next + c.lane; i < end; i += LANES) {
                    list[1 + 2 * i] = c.block_step;
                    list[2 + 2 * i] = row.first + first + index;
                }
                next = end;
            }
        }
    }
}
