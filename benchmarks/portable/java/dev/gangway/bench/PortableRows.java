package dev.gangway.bench;

import java.util.List;

/** The comparisons of portable kernels. Each is the geometric mean over six kernels. */
final class PortableRows {
    private static final Side HOST = Side.gangway(Portable.Launched.class);

    private PortableRows() {
    }

    static List<Row> rows() {
        Side written = Side.of("OpenCL C on PoCL", Portable.Launched.class).with("body", "written");
        return List.of(
                row("portable-scalar", 5, HOST,
                        Side.of("the same function, index by index", Portable.Launched.class).with("body", "scalar")),
                row("portable-vector-api", 1, HOST, Side.of("the Vector API on JDK 25", Portable.Vectors.class)
                        .jvm("--add-modules=jdk.incubator.vector").onJdk25()).paced(5, 2, 1),
                row("portable-intel", 0.8, HOST, Side.of("OpenCL C on Intel's runtime", Portable.Intel.class)
                        .with("body", "written").with("device", "intel")),
                row("portable-aparapi", 4, HOST, Side.of("Aparapi on PoCL", Portable.Aparapi.class)),
                row("portable-opencl", 0.8, HOST.with("device", "pocl"), written.with("device", "pocl")));
    }

    private static Row row(String name, double target, Side ours, Side peer) {
        Row.Case[] cases = PortableInputs.NAMES.stream()
                .map(kernel -> Row.Case.of(kernel, "name", kernel)).toArray(Row.Case[]::new);
        return Row.of(name, "six portable kernels, resident", target, ours, peer).cases(cases).paced(1, 2, 1);
    }
}
