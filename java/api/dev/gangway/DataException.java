package dev.gangway;

/** Data is absent, already present, or overlaps a mapping only in part. */
public final class DataException extends GangwayException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what was wrong, and what to do
     */
    public DataException(String message) {
        super(message);
    }
}
