// Runs on_post in the synapses of the rows that spike. Their records lie far apart, so a CPU asks for them early.

DEVICE_FN void NAME(respond)(const Context* c, const PostRow* row, uint first, uint end, real error, real* watch) {
    global const uint* all = (global const uint*)fixed_at(c, row->places);
    const uint lead = LANES == 1 ? 48 : 0;
    global const scalar* records = learned_at(c, row->records.first);
    ROLLED for (uint i = first; i < min(first + lead, end); ++i) fetch_early(records + (size_t)all[i] * VALUES);
    ROLLED for (first += c->lane; first < end; first += WIDTH) {
        uint places[VECTOR];
        if (lead > 0 && first + lead + VECTOR <= end) {
            FOR_EACH_OWN(i) fetch_early(records + (size_t)all[first + lead + i] * VALUES);
        }
        FOR_EACH_OWN(i) places[i] = all[min(first + i, end - 1)];
        NAME(handle)(c, &row->records, places, error, watch);
    }
}

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const PostRow row = *(global const PostRow*)task;
    Context c[] = {*start};
    global const uint* starts = (global const uint*)fixed_at(c, row.starts) + row.skip;
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        real watch = 0;
        Spikes spikes = spikes_in(signal_at(c, row.bits), row.first, row.end);
        for (uint own; next_spike(c, &spikes, &own);) {
            const scalar error = HAS_ERROR ? signal_at(c, row.records.error)[own * row.records.error_stride] : 0;
            uint first = starts[own], end = starts[own + 1];
            narrow_to_part(&first, &end, row.part, row.parts);
            ROLLED for (uint left = count_spikes(c, &row.records, signal_at(c, row.input)[own]); left > 0; --left)
                NAME(respond)(c, &row, first, end, (real)error, &watch);
        }
        if (is_tripped(watch)) report(c, row.records.fault);
    }
}
