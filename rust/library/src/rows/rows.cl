// As mod.rs. A group works on one row.

#define EACH TOGETHER(i, 0, columns)
#define X x[i * steps.y]
#define OTHER other[i * other_steps.y]
// Kahan's sum: one work-item may have a whole row.
#define SUM_OF(result, term) { \
        float own = 0, lost = 0; \
        EACH { \
            const float next = (term) - lost, sum = own + next; \
            lost = isfinite(sum) ? sum - own - next : 0, own = sum; \
        } \
        result = group_total(room, SUM, own); \
    }

__kernel void rows(RowOperation operation, long height, long columns, float number, __global const float* other,
                   long4 other_steps, __global const float* bias, __global float* x, long4 steps, ulong count) {
    __local float room[GROUP_X];
    x += INDEX / height * steps.z + INDEX % height * steps.x;
    other += INDEX / height * other_steps.z + INDEX % height * other_steps.x;
    float top = -FLT_MAX, total;
    if (operation == RowOperation_Add) {
        EACH X += OTHER;
    } else if (operation == RowOperation_Normalize) {
        EACH top = fmax(top, fabs(X));
        top = fmax(group_total(room, MAX, top), FLT_MIN);
        SUM_OF(total, X / top * (X / top))
        EACH X = X / top / (total == 0 ? 1 : sqrt(total));
    } else if (operation == RowOperation_LayerNorm) {
        const float origin = x[0];
        float mean;
        SUM_OF(mean, X - origin)
        mean /= columns;
        SUM_OF(total, (X - origin - mean) * (X - origin - mean))
        const float scale = 1 / sqrt(total / columns + number);
        MEET;
        EACH X = (X - origin - mean) * scale * OTHER + bias[i];
    } else {
        EACH top = fmax(top, X = operation == RowOperation_Softmax ? X * number : X * number + OTHER);
        top = group_total(room, MAX, top);
        SUM_OF(total, X = exp(X - top))
        EACH X *= total == 0 ? 0 : 1 / total;
    }
}
