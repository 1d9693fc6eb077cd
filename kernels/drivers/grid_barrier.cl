// A barrier among all work-groups, which must all be resident. The first adds what the others' arrivals lack of 2^31,
// so the counter's top bit flips when the last arrives and nothing needs resetting.

typedef struct {
    uint side;
    uint patience;  // polls left; once they run out the block is void, and the host repeats it with plain launches
} GridBarrier;

#if HAS_PTX
DEVICE_FN uint barrier_counter(const Context* c) {
    uint counter;
    __asm__ __volatile__("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(counter) : "l"(c->signals) : "memory");
    return counter;
}

DEVICE_FN void arrive(const Context* c, uint amount) {
    __asm__ __volatile__("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(c->signals), "r"(amount) : "memory");
}
#else
// OpenCL 1.2 orders nothing between work-groups, so these serve only where caches are coherent, as a CPU's are.
DEVICE_FN uint barrier_counter(const Context* c) { return atomic_add((global uint*)c->signals, 0); }
DEVICE_FN void arrive(const Context* c, uint amount) { atomic_add((global uint*)c->signals, amount); }
#endif

DEVICE_FN GridBarrier open_grid_barrier(const Context* c, bool is_needed) {
    GridBarrier grid = {0, is_needed};
    if (get_local_id(0) == 0) grid.side = barrier_counter(c) >> 31;
    return grid;
}

DEVICE_FN void wait_for_grid(const Context* c, GridBarrier* grid) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && grid->patience > 0) {
        arrive(c, get_group_id(0) == 0 ? 0x80000001u - (uint)get_num_groups(0) : 1);
        grid->patience = BARRIER_POLLS + 1;
        while (--grid->patience > 0 && barrier_counter(c) >> 31 == grid->side) {
        }
        grid->side ^= 1;
        if (grid->patience == 0) atomic_min(c->probes, 0u);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}
