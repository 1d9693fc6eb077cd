// Runs tasks of one form whose inputs are all there: a team for each task and each TILE_STEPS steps.

kernel __attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) void KERNEL(KERNEL_ARGUMENTS) {
    local scalar exchange[SUMS * SUM_STRIDE] __attribute__((aligned(32)));
    if (steps == 0) return;
    Context c = make_context(PASS_ARGUMENTS, exchange);
    global const uint* task = stage_task(&c, entry, TEAMS, TILE_STEPS, &steps);
    if (steps == 0 || !task) return;
    NAME(run)(&c, task, steps);
    end_task();
}
