// A change in proportion to a value of the row and one of the column. PES and RLS are made of it.
typedef struct { real scale; } OuterProductParams;

MODEL_FN real outer_product_change(OuterProductParams p, real weight, real row, real column) {
    (void)weight;
    return (p.scale * row) * column;
}
