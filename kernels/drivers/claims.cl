// How a CPU's threads take chunks of work and wait for one another. threads.cl says what hands and chunks are.

#if defined(__x86_64__)
#define spin() __builtin_ia32_pause()
#else
#define spin()
#endif
#if defined(__x86_64__) || defined(__aarch64__)
#define order_memory() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#else
#define order_memory() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

// All count from the start of the launch, and may wrap around.
typedef volatile global uint* Counters;
#define GONE(counters) (counters)
#define TAKEN(counters, hand) ((counters) + (1 + 2 * (hand)) * COUNTER_STRIDE)
#define DONE(counters, hand) ((counters) + (2 + 2 * (hand)) * COUNTER_STRIDE)

typedef struct {
    uint polls, gone;
} Wait;

// How many chunks of a hand were left before this call took the first of them, or 0 if none is. `end` is what the
// hand's counters will be at the end of the phase.
DEVICE_FN uint take_chunk(Counters counters, uint hand, uint end) {
    for (uint taken = *TAKEN(counters, hand); (int)(end - taken) > 0;) {
        const uint found = atomic_cmpxchg(TAKEN(counters, hand), taken, taken + 1);
        if (found == taken) return end - taken;
        taken = found;
    }
    return 0;
}

DEVICE_FN bool is_open(Counters counters, uint hand, const uint* ends) {
    return (int)(ends[hand] - *DONE(counters, hand)) > 0;
}

// A hand with chunks that are not done, the next after `own` if there are several, or else `hands`. It reads all
// counters without a branch, so that their cache lines travel at the same time.
DEVICE_FN uint open_hand(Counters counters, uint hands, const uint* ends, uint own) {
    uint nearest = 2 * hands;
    ROLLED for (uint hand = 0; hand < hands; ++hand) {
        nearest = min(nearest, (hand > own ? hand : hand + hands) + 2 * hands * !is_open(counters, hand, ends));
    }
    return nearest < hands ? nearest : nearest - hands;
}

// A long wait means that the thread with the last chunk has lost its core. Then one that waits leaves, which frees a
// core, and more follow it soon if that does not help.
DEVICE_FN bool gives_up(Counters counters, Wait* wait) {
    const uint nearly = BARRIER_POLLS / 8 * 7;
    if (wait->polls++ == nearly) wait->gone = *GONE(counters);
    if (wait->polls <= BARRIER_POLLS) return false;
    wait->polls = nearly;
    return atomic_cmpxchg(GONE(counters), wait->gone, wait->gone + 1) == wait->gone;
}

// The last to leave sets the counters back for the next launch.
DEVICE_FN void note_gone(Counters counters, uint before) {
    if (before + 1 < get_num_groups(0)) return;
    for (uint i = 0; i <= 2 * get_num_groups(0); ++i) counters[i * COUNTER_STRIDE] = 0;
}
