// What the generator would write for learning rules.
DEVICE_FN real NAME(change)(const Context* c, global const scalar* constants, real value, const real* operands) {
    real r[REGISTERS];
    r[VALUE_REGISTER] = value;
    ROLLED for (int i = 0; i < OPERANDS; ++i) r[INPUT_REGISTERS + i] = operands[i];
    return run_calls(c, INSTRUCTIONS, constants, r);
}
