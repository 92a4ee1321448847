package dev.gangway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Marks a peer whose JVM has Intel's CPU runtime as its only OpenCL driver. */
interface IntelRuntime {
    /** Writes a script that starts this JDK's {@code java} in that way. */
    static Path launcher(Path folder) throws IOException {
        Path script = Files.writeString(folder.resolve("java-intel"), """
                #!/bin/sh
                exec scripts/driver.sh with-intel '%s/bin/java' "$@"
                """.formatted(System.getProperty("java.home")));
        if (!script.toFile().setExecutable(true)) {
            throw new IOException("cannot make " + script + " executable");
        }
        return script;
    }
}
