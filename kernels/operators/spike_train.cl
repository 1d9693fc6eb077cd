// The weights have, for each pack of the task, where its spikes start among the pairs of a step and a place in the pack
// that follow. A pack's are sorted.

DEVICE_FN void NAME(run)(const Context* start, global const uint* task, uint steps) {
    const ElementsRow row = *(global const ElementsRow*)task;
    Context c[] = {*start};
    global const ulong* words = (global const ulong*)fixed_at(c, row.weights);
    ROLLED for (uint done = 0; done < steps; ++done, advance(c, 1)) {
        ROLLED for (uint first = row.first, pack = 0; first < row.end; first += WIDTH, ++pack) {
            global const ulong* spikes = words + row.length;
            ulong next = words[pack];
            for (ulong end = words[pack + 1]; next < end;) {
                const ulong middle = (next + end) / 2;
                const bool is_past = spikes[2 * middle] < c->step;
                next = is_past ? middle + 1 : next;
                end = is_past ? end : middle;
            }
            real count = 0;
            for (; next < words[pack + 1] && spikes[2 * next] == c->step; ++next)
                count += where(places_in_pack(c) == (whole)spikes[2 * next + 1], 1, 0);
            store_some(c, signal_at(c, row.output) + first, count * c->constants[row.constants], row.end - first);
        }
    }
}
