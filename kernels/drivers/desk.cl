// The places in the host's memory where a GPU's loop and the host leave each other values. The host includes this file
// too. Each has 64 bits: the number of a meeting, from 1, above 32 bits of data. So a word shows by itself whether it
// has arrived, and no side needs a fence. The first word of either side has no data.

enum {
    MOST_MET_WORDS = 4096,  // of either side
    DESK_LEFT = 0,          // not 0 once the kernel has given up waiting
    DESK_INPUTS = 16,
    DESK_OUTPUTS = DESK_INPUTS + MOST_MET_WORDS,
    DESK_WORDS = DESK_OUTPUTS + MOST_MET_WORDS,
};
