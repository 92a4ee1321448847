package dev.gangway.maven;

import java.io.IOException;

/** The goal {@code test}: runs the crate's tests, unless Maven's own are skipped. */
public final class TestMojo extends CrateMojo {
    private boolean skip;
    private boolean skipTests;

    @Override
    void run() throws IOException {
        if (skip || skipTests) {
            getLog().info("The crate's tests are skipped.");
        } else {
            crate().test();
        }
    }
}
