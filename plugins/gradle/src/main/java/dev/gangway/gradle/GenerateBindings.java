package dev.gangway.gradle;

import dev.gangway.tool.Bindings;
import java.io.File;
import java.io.IOException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputDirectory;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Writes the library's Java class. */
@DisableCachingByDefault(because = "It takes less than a second")
public abstract class GenerateBindings extends CrateTask {
    @InputDirectory
    @PathSensitive(PathSensitivity.RELATIVE)
    public abstract DirectoryProperty getResources();

    @Classpath
    public abstract ConfigurableFileCollection getRuntime();

    /** {@return the package} The shared tool has the better message for its lack. */
    @Input
    @Optional
    public abstract Property<String> getPackageName();

    @Input
    public abstract MapProperty<String, String> getEnums();

    /** {@return the sources and classes in which those enums are} */
    @Classpath
    public abstract ConfigurableFileCollection getSearched();

    @OutputDirectory
    public abstract DirectoryProperty getSources();

    @TaskAction
    public void generate() throws IOException {
        Bindings bindings = new Bindings(getRuntime().getSingleFile().toPath(), getPackageName().getOrNull(),
                getEnums().get(), getSearched().getFiles().stream().map(File::toPath).toList());
        bindings.write(crate(), getResources().get().getAsFile().toPath(), getSources().get().getAsFile().toPath(),
                getLogger()::warn);
    }
}
