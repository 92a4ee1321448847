package dev.gangway.maven;

import dev.gangway.tool.BuildFailure;
import dev.gangway.tool.Crate;
import java.io.File;
import java.io.IOException;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** A goal that works on the crate. Maven sets the fields of goals, as {@code plugin.xml} lists them. */
abstract class CrateMojo extends AbstractMojo {
    MavenProject project;
    private File crate;

    abstract void run() throws IOException, DependencyResolutionRequiredException;

    final Crate crate() {
        return new Crate(project.getBasedir().toPath(), crate.toPath(), !getLog().isInfoEnabled());
    }

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        try {
            run();
        } catch (BuildFailure e) {
            throw new MojoFailureException(e.getMessage(), e);
        } catch (IOException | DependencyResolutionRequiredException e) {
            throw new MojoExecutionException(e.toString(), e);
        }
    }
}
