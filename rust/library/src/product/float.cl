// TILE cpu group=1x1 share=16x192
// TILE gpu group=16x16 share=8x8 local=18432 halves
// TILE gpu group=8x8 share=8x8 local=9216 halves
// TILE gpu group=4x4 share=8x8 local=4608 halves
// TILE gpu group=2x2 share=8x8 local=2304 halves
// TILE gpu group=1x1 share=4x4
typedef float Real;
typedef float4 Real4;
typedef float16 Real16;

// In the order of Activation.
enum { NONE, RELU, GELU, SILU, TANH, SIGMOID };

__attribute__((noinline)) float activate(int activation, float x) {
    switch (activation) {
    case RELU: return x < 0 ? 0 : x;
    case GELU: return fmax(x, -FLT_MAX) * (0.5f * erfc(-M_SQRT1_2_F * x));
    case SILU: return fmax(x, -FLT_MAX) / (1 + exp(-x));
    case TANH: return tanh(x);
    default: return 1 / (1 + exp(-x));
    }
}
