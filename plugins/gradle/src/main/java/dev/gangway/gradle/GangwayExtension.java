package dev.gangway.gradle;

import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;

/** The block {@code gangway} of a build script. */
public interface GangwayExtension {
    /** {@return the package of the generated class} */
    Property<String> getPackageName();

    /** {@return the crate's folder, by default {@code kernels}} */
    DirectoryProperty getCrate();

    /** {@return the project's own Java enums, by the names of their Rust twins} */
    MapProperty<String, String> getEnums();

    /** {@return the platforms to build for besides this machine's, such as {@code linux-aarch64}} */
    ListProperty<String> getPlatforms();

    /** {@return the group and artifact of Gangway's runtime, whose version is the plug-in's} */
    Property<String> getRuntime();
}
