package dev.gangway.gradle;

import dev.gangway.tool.Bindings;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.plugins.JavaLibraryPlugin;
import org.gradle.api.plugins.JavaPlugin;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Copy;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.TaskContainer;
import org.gradle.api.tasks.TaskProvider;

/** Makes a crate of kernels part of a Java project's ordinary build. */
public final class GangwayPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        project.getPluginManager().apply(JavaPlugin.class);
        GangwayExtension settings = project.getExtensions().create("gangway", GangwayExtension.class);
        settings.getCrate().convention(project.getLayout().getProjectDirectory().dir("kernels"));
        settings.getRuntime().convention(Bindings.RUNTIME);
        Configuration runtime = addRuntime(project, settings);

        TaskContainer tasks = project.getTasks();
        DirectoryProperty out = project.getLayout().getBuildDirectory();
        SourceSet main = project.getExtensions().getByType(SourceSetContainer.class).getByName("main");
        tasks.withType(CrateTask.class).configureEach(task -> task.getCrate().convention(settings.getCrate()));
        TaskProvider<CargoBuild> build = tasks.register("cargoBuild", CargoBuild.class, task -> {
            task.setGroup("build");
            task.setDescription("Builds the crate of kernels.");
            task.getPlatforms().set(settings.getPlatforms());
            task.getResources().set(out.dir("gangway/resources"));
        });
        TaskProvider<GenerateBindings> bind = tasks.register("generateBindings", GenerateBindings.class, task -> {
            task.setGroup("build");
            task.setDescription("Writes the Java class of the kernels.");
            task.getResources().set(build.flatMap(CargoBuild::getResources));
            task.getRuntime().from(runtime);
            task.getPackageName().set(settings.getPackageName());
            task.getEnums().set(settings.getEnums());
            task.getSearched().from(project.provider(() -> settings.getEnums().get().isEmpty() ? List.of()
                    : List.of(writtenSources(main, out), main.getCompileClasspath())));
            task.getSources().set(out.dir("generated/sources/gangway/java/main"));
        });
        TaskProvider<CargoTest> test = tasks.register("cargoTest", CargoTest.class, task -> {
            task.setGroup("verification");
            task.setDescription("Runs the tests of the crate of kernels.");
            task.getSources().from(build, settings.getCrate().getAsFileTree()
                    .matching(files -> files.exclude("target", "build", ".gradle")));
            task.getMarker().set(out.file("gangway/tests-passed"));
        });
        tasks.named(main.getProcessResourcesTaskName(), Copy.class, task -> task.from(build));
        main.getJava().srcDir(bind);
        tasks.named(JavaPlugin.TEST_TASK_NAME, task -> task.dependsOn(test));
    }

    /** Adds the dependency, and returns a configuration that holds it alone. */
    private static Configuration addRuntime(Project project, GangwayExtension settings) {
        String version = GangwayPlugin.class.getPackage().getImplementationVersion();
        Provider<String> coordinates = settings.getRuntime().map(artifact -> artifact + ":" + version);
        Configuration runtime = project.getConfigurations().create("gangwayRuntime", own -> {
            own.setCanBeConsumed(false);
            own.setTransitive(false);
        });
        project.getDependencies().addProvider(runtime.getName(), coordinates);
        project.getDependencies().addProvider(JavaPlugin.IMPLEMENTATION_CONFIGURATION_NAME, coordinates);
        // The generated methods take Gangway's types.
        project.getPlugins().withType(JavaLibraryPlugin.class,
                library -> project.getDependencies().addProvider(JavaPlugin.API_CONFIGURATION_NAME, coordinates));
        return runtime;
    }

    /** Leaves out the generated ones, among which are the bindings themselves. */
    private static List<File> writtenSources(SourceSet sources, DirectoryProperty out) {
        Path generated = out.get().getAsFile().toPath();
        return sources.getJava().getSrcDirs().stream().filter(root -> !root.toPath().startsWith(generated)).toList();
    }
}
