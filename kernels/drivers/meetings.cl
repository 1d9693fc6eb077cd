// Lets a loop in one work-group stay on a GPU while the host is called, which takes a fraction of a launch's time.
// A meeting's record has the number of input values and of output values, then each input's ref and each output's
// place in the feed.

typedef volatile global ulong* Desk;
#define REAL_WORDS (sizeof(scalar) / sizeof(uint))

// Returns false, in all work-items, if the outputs have not come within `patience` polls.
DEVICE_FN bool meet_host(const Context* c, Desk desk, global const uint* record, uint number, uint patience,
                         local uint* is_late) {
    global const uint *refs = record + 2, *places = refs + record[0];
    if (get_local_id(0) == 0) *is_late = 0;
    ROLLED for (uint i = get_local_id(0); i <= record[0] * REAL_WORDS; i += get_local_size(0)) {
        uint word = 0;
        if (i > 0) word = ((volatile global uint*)signal_at(c, refs[(i - 1) / REAL_WORDS]))[(i - 1) % REAL_WORDS];
        desk[DESK_INPUTS + i] = upsample(number, word);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint i = get_local_id(0); i <= record[1] * REAL_WORDS; i += get_local_size(0)) {
        ulong word = 0;
        ROLLED for (uint polls = 0; polls < patience && word >> 32 != number; ++polls) word = desk[DESK_OUTPUTS + i];
        if (word >> 32 != number) atomic_or(is_late, 1);
        if (i > 0) ((volatile global uint*)c->feed)[places[(i - 1) / REAL_WORDS] + (i - 1) % REAL_WORDS] = word;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return *is_late == 0;
}

DEVICE_FN void leave_host(Desk desk, uint meetings, bool is_done) {
    if (get_local_id(0) == 0) desk[is_done ? DESK_INPUTS : DESK_LEFT] = upsample(meetings + 1, 0u);
}
