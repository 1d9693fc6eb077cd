// What the general kernel reads in place of generated code; the host includes this file too.

// As plan::Kernel::Kind.
enum { DRIVER_STAGE, DRIVER_LOOP, DRIVER_THREADS, DRIVER_SERVED };

// Operations beyond those of expr::Op.
enum { OP_COPY = 64, OP_ZERO, OP_EXPM1_OFTEN_SMALL, FIRST_BUILT_IN };

// The equations of neurons and rules are their number of calls, and then for each: its operation or built-in function,
// its number of words, the register for its result, and its operands. An operand is a register or a constant.
enum {
    VALUE_REGISTER = 0,  // has the current or the weight at first, and the result at last
    MOST_OF_A_KIND = 20,
    OWN_REGISTERS = 1,
    STATE_REGISTERS = OWN_REGISTERS + MOST_OF_A_KIND,
    INPUT_REGISTERS = STATE_REGISTERS + MOST_OF_A_KIND,  // further inputs, or the operands of rules
    SPARE_REGISTERS = INPUT_REGISTERS + MOST_OF_A_KIND,
    REGISTERS = 128,
    FIRST_CONSTANT = REGISTERS,
};

// An expression is whether its parts each compute their own share, its number of instructions, and those.
enum { DO_LOAD, DO_STORE, DO_CHECK, DO_TIME, DO_MAP, DO_VIEW, DO_TAKE, DO_FIND, DO_REDUCE, DO_PRODUCT, DO_CONVOLVE };
enum { IN_WORKSPACE, IN_CONSTANTS, IN_EXACT_CONSTANTS, IN_INTEGERS, IN_ITSELF };

typedef struct {
    uint source, offset;
    uint stride;    // 0 if one value serves all elements
    uint is_truth;  // it is read as 0 or 1
} Operand;

// Writes `size` values to the workspace, from `to` on. A view is followed by a count and a step for each of its axes.
typedef struct {
    uint action, words;
    uint op;  // or the number of an input or result
    uint is_exact, in_packs, partial_sums;
    uint size, to;
    uint length, inner;  // of the axis
    Operand a, b, c;
} Instruction;
