package dev.gangway.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Marks a peer that opens PoCL itself. PoCL replaces the JVM's signal handlers, which now and then kills a fork, so
 * such a peer's JVM starts with the JDK's signal chaining library.
 */
interface ChainsSignals {
    /** Writes a script that starts this JDK's {@code java} in that way. */
    static Path launcher(Path folder) throws IOException {
        Path script = Files.writeString(folder.resolve("java"), """
                #!/bin/sh
                LD_PRELOAD='%1$s/lib/libjsig.so' exec '%1$s/bin/java' "$@"
                """.formatted(System.getProperty("java.home")));
        if (!script.toFile().setExecutable(true)) {
            throw new IOException("cannot make " + script + " executable");
        }
        return script;
    }
}
