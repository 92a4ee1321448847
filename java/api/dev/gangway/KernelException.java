package dev.gangway;

/** A kernel failed to build or load, has no body for the device, or panicked. */
public final class KernelException extends GangwayException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what was wrong, and what to do
     */
    public KernelException(String message) {
        super(message);
    }
}
