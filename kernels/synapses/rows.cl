// The tasks of spiking networks, in the terms of common/rows.cl. The host includes this file too.
// `bits` is the ref of a SpikeBits, and a task looks at its bits first <= i < end. On a GPU it takes one of `parts`
// shares of the synapses of each spike.

// Input that is due, in the state: step k has slot k % slots. A GPU's values are 64-bit multiples of a unit.
typedef struct {
    uint state, stride, slots;
} Ring;

// Where someone takes a ring's sums, `lag` steps after their own.
typedef struct {
    Ring ring;
    uint lag;
    uint unit;  // in the constants
} Inlet;

typedef struct {
    uint form, count, output;
    Inlet inlet;
} CollectRow;

// An ir::Quantiles in the constants. `steps` counts its thresholds, or is NOWHERE if it is smooth.
typedef struct {
    uint thresholds, steps, values;
} Table;

typedef struct {
    uint seed, rows, side;
    uint own_rows;   // in the constants, or NOWHERE
    uint first_row;  // in the ring, which may begin after it
    uint lead;
    Table weights, delays;
} RecipeRow;

// Some columns of a projection. A synapse's target is its delay times the ring's stride, plus its row.
typedef struct {
    uint form, bits, first, end, part, parts;
    uint input, column;  // those of bit `first`
    Base starts;
    uint skip;  // the starts before its own
    Base weights;
    uint weight_stride;  // 0 if one serves all
    uint targets;        // in reals, from the weights on
    uint recipe;         // in the tables, if the synapses are to be drawn; or NOWHERE
    uint constants;      // the input's factor, and the largest input that cannot overflow a sum
    uint fault;
    Ring ring;
} ColumnsRow;

// All synapses onto some rows.
typedef struct {
    uint form, rows, output;
    uint columns, count;  // in the tables: that many ColumnsRows
    Ring ring;
} OwnerRow;

// A pack of rows with graded synapses. Their words are packs of columns, of delays and of places in the listing.
typedef struct {
    MatrixRow matrix;  // `copy` is the ref of the entries
    Base words;
    uint length;  // of the longest row
    uint state, slots, fault;
} GradedRow;

// Synapses with events. Each has a record of w, its state, its parameters and the step of its last event.
typedef struct {
    Base first;
    uint error, error_stride;
    uint constants;  // the spikes in a value of 1, the height of a spike, and those of the equations
    uint fault;
} Records;

// The spikes of the last steps, in the state. A slot has `width` values, and then their bits.
typedef struct {
    uint state, slots, width;
} History;

typedef struct {
    uint form, input, first, end;
    History history;
} HistoryRow;

// The records are sorted by delay and then by column, and `starts` has `width` for each delay.
typedef struct {
    uint form, first, end, part, parts;
    Records records;
    Base starts, rows;
    History history;
    uint delays, first_delay, end_delay;  // the first is in the tables
    uint output, row_count;               // on a GPU, `output` is the place of the wide sums in the state
} ArrivalRow;

typedef struct {
    uint form, bits, first, end, part, parts;
    Records records;
    Base starts, places;  // of the records of each row
    uint skip, input;
} PostRow;

typedef struct {
    uint form, first, end, output, feed;
    Base records, places;  // those in the listing
} EntriesRow;

// A sum of any size on a GPU: 64-bit digits, each worth 2^DIGIT_BITS of the one before.
enum { DIGITS = 4, DIGIT_BITS = 40, LOWEST_BIT = -100 };

// A probe that goes by the bits of its input.
typedef struct {
    ProbeRow probe;
    uint bits, first, input;
} SpikeProbeRow;
