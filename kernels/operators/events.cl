// Appends (step, element) to the probe's list for each spike. A task reserves room once a step; the host sorts.

// The first lane gets the place for that many events, or NOWHERE. A full list is left alone, so that its count cannot
// wrap around.
DEVICE_FN uint NAME(reserve)(const Context* c, const ProbeRow* row, scalar total) {
    if (c->lane != 0) return NOWHERE;
    const uint wanted = (uint)fmin(total, 2 * (scalar)row->capacity), next = atomic_add(c->probes + row->probes, wanted);
    if (next > row->capacity) atomic_sub(c->probes + row->probes, wanted);
    return next > row->capacity || wanted > row->capacity - next ? NOWHERE : next;
}

#ifdef BY_BITS
DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const SpikeProbeRow row = *(global const SpikeProbeRow*)task;
    Context c = *start;
    global uint* list = c.probes + row.probe.probes;
    const scalar per_value = c.constants[row.probe.constants];
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        if (row.probe.feed != NOWHERE && c.feed[row.probe.feed + 2 * c.block_step] == NOWHERE) continue;
        global const scalar* input = signal_at(&c, row.input);
        const Spikes all = spikes_in(signal_at(&c, row.bits), row.first, row.first + row.probe.count);
        Spikes spikes = all;
        scalar total = 0;
        for (uint index; next_spike(&c, &spikes, &index);) total += rint(fabs(input[index]) * per_value);
        if (!isfinite(total)) report(&c, row.probe.fault);
        if (!(total > 0 && isfinite(total))) continue;
        uint next = word_of_lane(&c, NAME(reserve)(&c, &row.probe, total), 0);
        if (next == NOWHERE) continue;
        spikes = all;
        for (uint index; next_spike(&c, &spikes, &index);) {
                        const uint end = min(next + (uint)rint(fabs(input[index]) * per_value), row.probe.capacity);
            for (uint i = next + c.lane; i < end; i += LANES) {
                list[1 + 2 * i] = c.block_step;
                list[2 + 2 * i] = row.probe.first + index;
            }
            next = end;
        }
    }
}
#else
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

        uint next = word_of_lane(&c, NAME(reserve)(&c, &row, total), 0);
        if (next == NOWHERE) continue;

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
#endif
