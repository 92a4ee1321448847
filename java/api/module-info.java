/** Hands enums and arrays to Rust and OpenCL compute kernels. */
module dev.gangway {
    requires static java.management;
    requires static jdk.jfr;

    exports dev.gangway;
    exports dev.gangway.library;
}
