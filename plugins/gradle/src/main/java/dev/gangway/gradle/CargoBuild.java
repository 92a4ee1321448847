package dev.gangway.gradle;

import java.io.IOException;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;

/** Builds the crate for each platform. It is up to date if the libraries come out as they were. */
@UntrackedTask(because = "Only Cargo knows all the files, settings and tools that a crate depends on")
public abstract class CargoBuild extends CrateTask {
    @Input
    public abstract ListProperty<String> getPlatforms();

    @OutputDirectory
    public abstract DirectoryProperty getResources();

    @TaskAction
    public void build() throws IOException {
        setDidWork(crate().build(getPlatforms().get(), getResources().get().getAsFile().toPath(), getLogger()::warn));
    }
}
