// Copies the weights of some records of VALUES values to their places in the listing, in the steps that are probed.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const EntriesRow row = *(global const EntriesRow*)task;
    Context c = *start;
    global const uint* places = (global const uint*)fixed_at(&c, row.places);
    ROLLED for (uint done = 0; done < steps; ++done, advance(&c, 1)) {
        if (c.feed[row.feed + c.block_step] == 0) continue;
        for (uint i = row.first + c.lane; i < row.end; i += LANES)
            signal_at(&c, row.output)[places[i]] = learned_at(&c, row.records)[(size_t)i * VALUES];
    }
}
