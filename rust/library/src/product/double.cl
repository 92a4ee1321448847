// TILE cpu group=1x1 share=16x192
// TILE gpu group=16x16 share=4x4 local=9216
// TILE gpu group=4x4 share=4x4 local=2560
// TILE gpu group=1x1 share=4x4
typedef double Real;
typedef double4 Real4;
typedef double16 Real16;

// Layers are of floats.
enum { NONE };
#define activate(activation, x) (x)
