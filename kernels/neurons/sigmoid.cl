// A logistic rate curve, from 0 to 1 / tau_ref.
typedef struct { real tau_ref; } SigmoidParams;

MODEL_FN real sigmoid_rate(SigmoidParams p, real current) { return (1 / p.tau_ref) / (1 + exp(-current)); }
