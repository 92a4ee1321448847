package dev.gangway.bench;

import java.util.List;

/** The comparisons of portable kernels. Each is the geometric mean over six kernels. */
final class PortableRows {
    private static final Side HOST = Side.gangway(Portable.Launched.class);
    private static final Side VECTOR_API = Side.of("the Vector API on JDK 25", Portable.Vectors.class)
            .jvm("--add-modules=jdk.incubator.vector").onJdk25();
    private static final Side INTEL = Side.of("OpenCL C on Intel's runtime", Portable.Intel.class)
            .with("body", "written").with("device", "intel");

    private PortableRows() {
    }

    /** Each kernel meets whichever peer is faster at it. */
    static Row headline() {
        return row("portable", Double.NaN, HOST, VECTOR_API, INTEL).paced(2, 3);
    }

    static List<Row> rows() {
        Side written = Side.of("OpenCL C on PoCL", Portable.Launched.class).with("body", "written");
        return List.of(
                row("portable-scalar", 5, HOST,
                        Side.of("the same function, index by index", Portable.Launched.class).with("body", "scalar")),
                row("portable-vector-api", 1, HOST, VECTOR_API),
                row("portable-intel", 0.8, HOST, INTEL),
                row("portable-aparapi", 4, HOST, Side.of("Aparapi on PoCL", Portable.Aparapi.class)),
                row("portable-opencl", 0.8, HOST.with("device", "pocl"), written.with("device", "pocl")));
    }

    private static Row row(String name, double target, Side ours, Side... peers) {
        Row.Case[] cases = PortableInputs.NAMES.stream()
                .map(kernel -> Row.Case.of(kernel, "name", kernel)).toArray(Row.Case[]::new);
        return Row.of(name, "six portable kernels", target, ours, peers).cases(cases).paced(1, 2, 1);
    }
}
