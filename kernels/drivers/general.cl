// Stands in for any kernel of any model, from the same tables and with the same bits, but for a grid barrier.
// `forms` has the plan's SERIES and then the place of each form's record: which general form runs it, the switches
// that are data, and instructions. Each team has `workspace_stride` values of the workspace.

// With no registers to hold tasks in, those are run like the others. There are `held` of them.
DEVICE_FN void general_loop(Context* c, uint entry, uint steps, uint held, uint team) {
    steps = steps_of_run(c, get_global_id(1), steps);
    global const uint* agenda = c->tables + c->tables[entry + get_group_id(0)];
    const uint phases = agenda[0];
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        ROLLED for (uint phase = 0; phase < phases; ++phase) {
            const uint first = agenda[1 + phase], rows = (agenda[2 + phase] - first) / ROW_WORDS;
            ROLLED for (uint i = team; i < held + rows; i += TEAMS) {
                global const uint* slot = agenda + phases + 2 + 2 * i;
                if (i < held && slot[1] != phase) continue;
                RUN_TASK(c, c->tables + (i < held ? slot[0] : first + (i - held) * ROW_WORDS));
            }
#if LANES > 1
            barrier(CLK_GLOBAL_MEM_FENCE);
#endif
        }
    }
}

kernel __attribute__((reqd_work_group_size(TEAMS * LANES, 1, 1))) void KERNEL(
    KERNEL_ARGUMENTS, global const uint* restrict forms, global exact* workspace, uint workspace_stride, uint driver,
    uint tile_steps, uint held) {
    local scalar exchange[SUMS * SUM_STRIDE] __attribute__((aligned(32)));
    if (steps == 0) return;
    const uint team = TEAMS == 1 ? 0 : get_local_id(0) / LANES;
    Context c = make_context(PASS_ARGUMENTS, exchange);
    c.forms = forms;
    c.workspace =
        workspace + ((get_global_id(1) * get_num_groups(0) + get_group_id(0)) * TEAMS + team) * workspace_stride;
    if (driver == DRIVER_STAGE) {
        global const uint* task = stage_task(&c, entry, TEAMS, tile_steps, &steps);
        ROLLED for (uint done = 0; task && done < steps; ++done, advance(&c, 1)) RUN_TASK(&c, task);
    } else if (driver == DRIVER_LOOP) {
        general_loop(&c, entry, steps, held, team);
    } else {
#if LANES == 1
        if (driver == DRIVER_THREADS) JOIN(KERNEL, _on_threads)(&c, entry, steps);
        if (driver == DRIVER_SERVED) JOIN(KERNEL, _served)(&c, entry, steps);
#endif
    }
}
