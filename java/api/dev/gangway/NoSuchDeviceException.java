package dev.gangway;

/** No device matches. The message says of each device why it is out. */
public final class NoSuchDeviceException extends GangwayException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what was wrong, and what to do
     */
    public NoSuchDeviceException(String message) {
        super(message);
    }
}
