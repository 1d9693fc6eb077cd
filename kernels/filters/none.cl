// The filter of a plain sum. Each filter file gives cells.cl a Filter for one pack, and its load, step and store.
typedef struct {
    int unused;
} NAME(Filter);

DEVICE_FN void NAME(load)(const Context* c, const CellsRow* row, uint first, NAME(Filter) * filter) {}
DEVICE_FN real NAME(step)(const Context* c, const CellsRow* row, NAME(Filter) * filter, real input) { return input; }
DEVICE_FN void NAME(store)(const Context* c, const CellsRow* row, uint first, const NAME(Filter) * filter) {}
