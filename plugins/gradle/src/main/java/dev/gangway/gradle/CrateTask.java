package dev.gangway.gradle;

import dev.gangway.tool.Crate;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.ProjectLayout;
import org.gradle.api.tasks.Internal;
import org.gradle.work.DisableCachingByDefault;

/** A task that works on the crate. */
@DisableCachingByDefault(because = "Each task says why")
public abstract class CrateTask extends DefaultTask {
    @Internal
    public abstract DirectoryProperty getCrate();

    @Inject
    protected abstract ProjectLayout getLayout();

    final Crate crate() {
        return new Crate(getLayout().getProjectDirectory().getAsFile().toPath(), getCrate().get().getAsFile().toPath(),
                !getLogger().isLifecycleEnabled());
    }
}
