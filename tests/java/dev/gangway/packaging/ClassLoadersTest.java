package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sample.Application;

@Tag("packaging")
class ClassLoadersTest {
    @TempDir
    Path temp;

    @ParameterizedTest(name = "installed library: {0}")
    @ValueSource(booleans = {false, true})
    void twoApplicationsRunSideBySide(boolean installed) throws IOException {
        serve("together", Dist.withApplication(), installed, 3);
    }

    @ParameterizedTest(name = "installed library: {0}")
    @ValueSource(booleans = {false, true})
    void aRedeployedApplicationIsCollected(boolean installed) throws IOException {
        serve("redeploy", Dist.withApplication(), installed, 3);
    }

    @Test
    void aFatJarsOwnClassLoaderServesTheLibrary() throws IOException {
        Map<String, byte[]> nested = new HashMap<>();
        Dist.withApplication().forEach((name, bytes) -> nested.put("nested/" + name, bytes));
        serve("nested", nested, false, 1);
    }

    private void serve(String how, Map<String, byte[]> application, boolean installed, int calls) throws IOException {
        Run run = Run.java("-Xcheck:jni", Dist.NATIVE_ACCESS, "-Dgangway.library=" + (installed ? Dist.LIBRARY : ""),
                "-cp", Dist.PROGRAMS, "sample.Server", how, Dist.write(application, temp.resolve("application.jar")));
        assertEquals(Collections.nCopies(calls, Application.ANSWER), run.succeeds().out().lines().toList());
        assertEquals("", run.err());
    }
}
