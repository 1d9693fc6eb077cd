// Runs tasks of one form whose inputs are all there: a team for each task and each TILE_STEPS steps, or for all steps
// if that is 0. The entry is the first row and the number of rows.

kernel __attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) void KERNEL(KERNEL_ARGUMENTS) {
    local scalar exchange[SUMS * SUM_STRIDE] __attribute__((aligned(32)));
    if (steps == 0) return;
    Context c = make_context(PASS_ARGUMENTS, exchange);
    uint group = get_group_id(0);
#if TILE_STEPS > 0
    // Neighbours differ in time, and so find the same weights in the cache.
    const uint tiles = (steps + TILE_STEPS - 1) / TILE_STEPS;
    const uint skipped = group % tiles * TILE_STEPS;
    group /= tiles;
    advance(&c, skipped);
    steps = min(steps - skipped, (uint)TILE_STEPS);
#endif
    steps = steps_of_run(&c, get_global_id(1), steps);
    if (steps == 0) return;
    const uint task = group * TEAMS + (TEAMS == 1 ? 0 : get_local_id(0) / LANES);
    if (task >= c.tables[entry + 1]) return;
    NAME(run)(&c, c.tables + c.tables[entry] + task * ROW_WORDS, steps);
    end_task();
}
