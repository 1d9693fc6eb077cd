// Runs the equations of neurons and learning rules from their instructions.

#define OPERAND(k) (call[k] < FIRST_CONSTANT ? r[call[k]] : (real)constants[call[k] - FIRST_CONSTANT])

// The generator supplies it, with a case for each built-in function.
DEVICE_FN real apply_call(global const uint* call, global const scalar* constants, real* r, scalar dt, uint series);

SHARED_FN real run_calls(const Context* c, global const uint* calls, global const scalar* constants, real* r) {
    global const uint* call = calls + 1;
    ROLLED for (uint left = calls[0]; left > 0; --left, call += call[1]) {
        r[call[2]] = apply_call(call, constants, r, c->dt, c->forms[0]);
    }
    return r[VALUE_REGISTER];
}
