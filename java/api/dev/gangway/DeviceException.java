package dev.gangway;

/** A driver failed, or the device is out of memory. */
public final class DeviceException extends GangwayException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes the exception.
     *
     * @param message what was wrong, and what to do
     */
    public DeviceException(String message) {
        super(message);
    }
}
