// A rate curve from -1 / tau_ref to 1 / tau_ref.
typedef struct { real tau_ref; } TanhParams;

MODEL_FN real tanh_rate(TanhParams p, real current) { return (1 / p.tau_ref) * tanh(current); }
