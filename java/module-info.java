/** Hands enums and arrays to Rust and OpenCL compute kernels. */
module dev.gangway {
    requires static jdk.jfr;

    exports dev.gangway;
}
