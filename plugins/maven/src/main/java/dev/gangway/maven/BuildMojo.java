package dev.gangway.maven;

import dev.gangway.tool.Bindings;
import dev.gangway.tool.BuildFailure;
import dev.gangway.tool.Crate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.model.Resource;

/** The goal {@code build}: builds the crate, and adds its libraries and their Java class to the project. */
public final class BuildMojo extends CrateMojo {
    private String packageName;
    private Map<String, String> enums = Map.of();
    private List<String> platforms = List.of();
    private String runtime;

    @Override
    void run() throws IOException, DependencyResolutionRequiredException {
        Artifact gangway = gangway();
        Path resources = Path.of(project.getBuild().getDirectory(), "gangway", "resources");
        Path sources = Path.of(project.getBuild().getDirectory(), "generated-sources", "gangway");
        List<Path> searched = Stream.of(project.getCompileSourceRoots(), project.getCompileClasspathElements())
                .flatMap(List::stream).filter(path -> !path.equals(project.getBuild().getOutputDirectory()))
                .map(Path::of).toList();

        Crate crate = crate();
        crate.build(platforms, resources, getLog()::warn);
        new Bindings(gangway.getFile().toPath(), packageName, enums, searched)
                .write(crate, resources, sources, getLog()::warn);

        Resource libraries = new Resource();
        libraries.setDirectory(resources.toString());
        project.addResource(libraries);
        project.addCompileSourceRoot(sources.toString());
    }

    private Artifact gangway() {
        List<String> names = runtime != null ? List.of(runtime)
                : List.of(Bindings.RUNTIME, Bindings.RUNTIME + "-permissive");
        List<Artifact> found = names.stream().map(project.getArtifactMap()::get).filter(Objects::nonNull).toList();
        if (found.size() > 1) {
            throw new BuildFailure("The project depends on both " + String.join(" and ", names) + ", which have the"
                    + " same classes under different licences. Exclude one.");
        }
        return found.stream().findFirst().orElseThrow(() -> new BuildFailure(
                "Add " + String.join(" or ", names) + " to the project's dependencies, in the plug-in's version."));
    }
}
