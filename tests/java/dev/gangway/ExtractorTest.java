package dev.gangway;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ExtractorTest {
    @Test
    @DisabledOnOs(OS.WINDOWS)
    void eachCopyIsWholeAndHasAPrivateFolder(@TempDir Path temp) throws IOException {
        byte[] bytes = new byte[1_000_003];
        new Random(1).nextBytes(bytes);
        URL source = Files.write(temp.resolve("source"), bytes).toUri().toURL();

        Path copy = Extractor.copy(source, "libscore.so", temp.resolve("not/yet/there"));

        assertArrayEquals(bytes, Files.readAllBytes(copy));
        assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(copy.getParent())));
        assertNotEquals(copy, Extractor.copy(source, "libscore.so", temp.resolve("not/yet/there")));
    }
}
