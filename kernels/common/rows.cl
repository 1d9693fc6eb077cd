// The tables that the planner writes and the kernels read; the host includes this file too.
// A task is one row of ROW_WORDS words, whose first says which of its kernel's forms runs it.
// A `ref` names an element of a signal. Other offsets count elements of the arena that the field is named after.

enum {
    ROW_WORDS = 24,
    FORM_WORD = ROW_WORDS - 1,  // has the form's number in the whole plan
    // A ref is an offset within a frame, and these bits.
    REF_DELAYED_BIT = 30,  // in the frame of the step before
    REF_LOCAL_BIT = 31,    // in one of the two frames that alternate, not in the ring that holds a whole block
    REF_OFFSET_MASK = 0x3FFFFFFF,
    NOWHERE = 0x3FFFFFFF,  // an absent ref or row
    // The first words of the signals are not in any frame. The local frames follow, and each starts with a zero.
    BARRIER_WORDS = 64,
    MOST_HANDS = 256,     // of a phase that a CPU's threads share
    COUNTER_STRIDE = 32,  // the words between their counters: two cache lines, since CPUs fetch those in pairs
    SUM_STRIDE = 36,      // in local memory, from the lanes of one sum to those of the next, which lie in other banks
    LIST_SEGMENT = 256, LIST_STRIDE = 528,  // as in lib/ir/operators/spike_list.hpp
    ENTRY_BLOCK = 16,  // entries of a sparse matrix that may be read at once, past its end too
    HELD_ENTRIES = 8,  // the most that a sum or filter may have if it is to stay in registers
};

// Where some weights start: in which of their buffers, and where in that.
typedef struct {
    uint buffer, offset;
} Base;

// The first row of the tables.
typedef struct {
    uint ring_mask, ring_frame, local_frame;
    // How far apart the runs of a batch lie in each arena; 0 means that they share it.
    uint tables_stride, state_stride, learned_stride, signals_stride, feed_stride, probes_stride;
    // Where the tables have a word for each run: how many of the block's steps it takes. 0 if all runs take all.
    uint run_steps;
} Header;

// A sum of signal elements for each of `count` values. Its entries are `runs` that each serve all values from
// consecutive elements, and then `depth` x `count` that each serve one.
typedef struct {
    uint entries, runs, depth;
} Gather;

// A sum or a filter of any number of operators that lie side by side.
typedef struct {
    uint form, count;
    Gather input;
    uint output, state, constants;
    uint length;        // of a filter's history
    uint faults;        // in the tables: each value's fault word, or one for all
    uint fault_stride;  // 1 or 0
    uint fixed_point;   // the ref of spike sums that stand in for the input
    uint unit;          // in the constants: the value of 1 in fixed point
} CellsRow;

typedef struct {
    uint form, count;
    Gather input;
    uint fault;
    uint probes;  // in words: the first of these values in row 0, or the count of events
    uint width;   // of a whole sample
    uint first;   // the place of these values in it
    uint feed;    // for each step of the block its row and its place in the reduction, or NOWHERE to keep every step
    uint state, constants, capacity;
} ProbeRow;

// A tile of one ensemble.
typedef struct {
    uint form, count, fault;
    uint parameters;
    Base weights;
    uint state;
    uint dimensions;
    Gather vector, gained, current;
    uint outputs, output_count;
    uint activity, total_current;
    uint extras;  // in the tables: a ref for each state, then a Gather for each further input
} NeuronsRow;

// A tile of a matrix, fixed or learned.
typedef struct {
    uint form, rows, columns;
    Base weights;
    uint input, output;
    uint operands;    // in the tables: a ref for each operand of the rules
    uint parameters;  // in the constants: those of the rules, or else the number that the input is multiplied by
    uint copy;        // the ref of the first weight in a signal that holds the matrix by rows
    uint copy_stride;
    uint audit;  // in the state
} MatrixRow;

// Some rows or columns of a sparse matrix.
typedef struct {
    uint form, rows, columns;
    uint starts;  // in the tables
    Base entries;
    uint input, output;
    uint constants;  // the number that an input, or a spike, is multiplied by; then the spikes in an input of 1
} SparseRow;

// Values first <= i < end of an operator whose `size` values are each computed alone.
typedef struct {
    uint form, first, end, size;
    uint input, output;
    Base weights;
    uint constants, tables;
    uint length, degree, seed;
} ElementsRow;

// Some filters of a convolution, at the places of `tiles` tiles. convolution.cl describes a tile.
typedef struct {
    uint form, tiles, tables;
    uint filters, channels;
    uint channel_stride, filter_stride;  // in the input, and in the output
    uint input, output;                  // of the first channel and filter
    Base weights;
    uint span;  // from the first value of a channel to beyond its last
    uint scale, zeros;  // in the constants: the input's factor, and what stands in for its padding
} ConvolutionRow;

// Some terms of some values of a circular convolution.
typedef struct {
    uint form, count, terms;
    uint left;   // the first term's factor
    uint right;  // its partner for the first value; that of each later term lies one place earlier
    uint output;
} CircularRow;

// Butterflies first <= i < end of one pass of a Fourier transform.
typedef struct {
    uint form, first, end;
    uint size, span;
    uint input, factor, output;
    uint twiddles;  // in the constants
} FourierRow;

typedef struct {
    uint form, fault;
    uint constants, exact_constants, integers;  // the last two in the tables; dt comes first among the exact ones
    uint scratch, exact_scratch;
    uint inputs, outputs;  // in the tables: an ExpressionInput for each input and a ref for each result
    uint part, parts;      // which share of the results this task writes
} ExpressionRow;

typedef struct {
    uint ref, count;
    uint first;
    Gather gather;  // first fills `count` values from `first` on, unless its entries are NOWHERE
    uint feed;      // if not NOWHERE, the host supplies the values
} ExpressionInput;
