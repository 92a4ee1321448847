package dev.gangway.gradle;

import java.io.IOException;
import java.nio.file.Files;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Runs the crate's tests. */
@DisableCachingByDefault(because = "Its result holds for this machine's CPU")
public abstract class CargoTest extends CrateTask {
    /** {@return the crate's files, and its libraries, which change with whatever else it depends on} */
    @InputFiles
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract ConfigurableFileCollection getSources();

    /** {@return an empty file, since a task without an output is never up to date} */
    @OutputFile
    public abstract RegularFileProperty getMarker();

    @TaskAction
    public void test() throws IOException {
        crate().test();
        Files.writeString(getMarker().get().getAsFile().toPath(), "");
    }
}
