// What the generator would write for a neuron model.
DEVICE_FN real NAME(respond)(const Context* c, global const scalar* constants, const scalar* shared, const real* own,
                             real* state, real value, const real* further) {
    real r[REGISTERS];
    r[VALUE_REGISTER] = value;
    ROLLED for (int i = 0; i < OWN_PARAMETERS; ++i) r[OWN_REGISTERS + i] = own[i];
    ROLLED for (int i = 0; i < STATES; ++i) r[STATE_REGISTERS + i] = state[i];
    ROLLED for (int i = 0; i < FURTHER_INPUTS; ++i) r[INPUT_REGISTERS + i] = further[i];
    value = run_calls(c, INSTRUCTIONS, constants, r);
    ROLLED for (int i = 0; i < STATES; ++i) state[i] = r[STATE_REGISTERS + i];
    return value;
}
