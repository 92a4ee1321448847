// As mod.rs. A group works on one chunk.

// The neighbouring elements that a work-item takes at a time.
#define RUN (ON_CPU ? 256 : 8)

VALUE total_of(__local VALUE* room, int op, __global const VALUE* values, long first, long end) {
    VALUE own = identity(op);
    // Short runs keep the error of a float's sum small.
    for (long start = first; start < end; start += 256 * GROUP_X) {
        VALUE run = identity(op);
        TOGETHER(i, start, min(end, start + 256 * GROUP_X)) run = combine(op, run, values[i]);
        own = combine(op, own, run);
    }
    return group_total(room, op, own);
}

void scan_chunk(__local VALUE* room, int op, long first, long end, VALUE carry, __global VALUE* values) {
    for (long start = first; start < end; start += RUN * GROUP_X) {
        const long own = start + ITEM * RUN;
        VALUE run[RUN], sum = identity(op), total;
        for (int i = 0; i < RUN; i++) {
            run[i] = sum = own + i < end ? combine(op, sum, values[own + i]) : sum;
        }
        const VALUE before = combine(op, carry, group_prefix(room, op, sum, &total));
        for (int i = 0; i < RUN; i++) {
            if (own + i < end) {
                values[own + i] = combine(op, before, run[i]);
            }
        }
        carry = combine(op, carry, total);
    }
}

#define SCAN \
    __local VALUE room[GROUP_X]; \
    const long first = slabs.x + INDEX * slabs.w, next = slabs.y + INDEX * slabs.w; \
    const VALUE before = slabs.x == 0 ? identity(op) : values[slabs.x - 1]; \
    const VALUE carry = combine(op, before, total_of(room, op, totals, 0, first < slabs.y ? INDEX : 0)); \
    scan_chunk(room, op, first, min(slabs.y, first + slabs.w), carry, values); \
    const VALUE total = total_of(room, op, values, next, min(slabs.z, next + slabs.w)); \
    if (ITEM == 0) next_totals[INDEX] = total;
