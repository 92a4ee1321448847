package dev.gangway;

/** {@code java -jar gangway.jar bind}: writes the Java class of a plug-in. */
final class Bind {
    private Bind() {
    }

    /** Returns the exit status: 2 for a wrong command line, and 1 for any other failure. */
    static int run(String[] arguments) {
        try {
            NativeLibrary.ensureLoaded();
            System.out.print(Native.writeBindings(arguments));
            return 0;
        } catch (IllegalArgumentException | GangwayException | UnsatisfiedLinkError e) {
            System.err.println("bind: " + e.getMessage());
            return e instanceof IllegalArgumentException ? 2 : 1;
        }
    }
}
