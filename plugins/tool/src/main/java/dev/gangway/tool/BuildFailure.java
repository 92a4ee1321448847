package dev.gangway.tool;

/** A fault in the project or on the machine. Its message is all that the user needs. */
public final class BuildFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BuildFailure(String message) {
        super(message);
    }
}
