package dev.gangway;

/**
 * The base of Gangway's own exceptions. Thrown as it is, it reports a defect in Gangway: a panic in its Rust code.
 */
public class GangwayException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what was wrong, and what to do
     */
    public GangwayException(String message) {
        super(message);
    }
}
