package dev.gangway.library;

/** The function that a linear layer applies to each output. */
public enum Activation {
    /** {@code x}. */
    NONE,
    /** {@code max(x, 0)}. */
    RELU,
    /** The exact one: {@code x * (1 + erf(x / sqrt(2))) / 2}. */
    GELU,
    /** {@code x * sigmoid(x)}. */
    SILU,
    /** {@code tanh(x)}. */
    TANH,
    /** {@code 1 / (1 + exp(-x))}. */
    SIGMOID
}
