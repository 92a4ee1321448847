package dev.gangway.bench;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Every comparison. */
final class Rows {
    static final int VECTOR = 1 << 24;
    static final int MATRIX = 1024;
    static final int IMAGE = 2048;
    static final int SWEEPS = 1000;

    private static final Side TUNED_LOOP = Side.of("a tuned parallel Java loop", Convolve.TunedLoop.class);
    private static final Side VECTOR_API = Side.of("the Vector API, in parallel", Convolve.Vectors.class)
            .jvm("--add-modules=jdk.incubator.vector");
    private static final Side OPENCV = Side.of("OpenCV filter2D", Convolve.OpenCv.class);
    private static final Side LWJGL = Side.of("raw LWJGL on PoCL", Saxpy.Lwjgl.class);
    private static final Side JOGAMP = Side.of("JogAmp CLCommandQueuePool", Pools.JogAmp.class);
    private static final Side[] RAW_PIPELINES = {Side.of("raw LWJGL, events and four buffers", Pipeline.Lwjgl.class),
        Side.of("raw LWJGL, events and two buffers", Pipeline.Lwjgl.class).with("inFlight", 2)};
    private static final Row.Case SMALL_LAUNCH = Row.Case.of("", "n", 1024);

    private Rows() {
    }

    static List<Row> all() {
        return Stream.of(headline(), PortableRows.rows(), runtime(), further(), Scaling.rows())
                .flatMap(List::stream).toList();
    }

    /** The work that users have, each against its strongest peer. The README shows them all. */
    static List<Row> headline() {
        List<Row> own = List.of(
                Row.of("convolve-java", "a 5 x 5 convolution of 2048 x 2048, from and to Java arrays, on JDK 17", 1.2,
                        Convolve.Copying.class, TUNED_LOOP, VECTOR_API),
                Row.of("convolve-java-25", "the same on JDK 25, which pins the arrays", 1.5,
                        Side.gangway(Convolve.Copying.class).onJdk25(), TUNED_LOOP.onJdk25(), VECTOR_API.onJdk25()),
                Row.of("pool-server", "a pool's throughput: 64 clients, each request a dot product of 1 M floats", 1,
                        Server.Ours.class,
                        Side.of("a JDK executor with the Vector API", Server.Jdk.class).jvm(Server.VECTOR_MODULE))
                        .cases(new Row.Case("", Server.CLIENTS, Map.of())),
                Row.of("launch-opencl", "10,000 small launches on PoCL, then one finish", 0.9, onPocl(Saxpy.Ours.class),
                        LWJGL).cases(new Row.Case("", 1, Map.of("n", "1024", "launches", "10000"))));
        return Stream.of(List.of(PortableRows.headline()), LibraryRows.rows(), own, EnumRows.headline())
                .flatMap(List::stream).toList();
    }

    static List<Row> runtime() {
        Map<String, String> batch = Map.of("batch", "10000");
        return List.of(
                Row.of("enum-in", "Gangway.setLogLevel, which passes the ordinal as an int", 0.83, EnumIn.Ours.class,
                        Side.of("C JNI with one int", EnumIn.C.class)),
                Row.of("pool-throughput", "10,000 empty tasks, 2 queues", Double.NaN, Pools.Ours.class, JOGAMP)
                        .cases(new Row.Case("1 submitter", 1, batch), new Row.Case("4 submitters", 4, batch)),
                Row.of("pool-latency", "submit and join one task", 2, Pools.Ours.class, JOGAMP),
                Row.of("launch-host", "SAXPY on 1,024 resident floats, enqueue and finish", 10, Saxpy.Ours.class, LWJGL)
                        .cases(SMALL_LAUNCH),
                Row.of("saxpy", "16 M resident floats, host", 0.95, Saxpy.Ours.class,
                        Side.of("OpenBLAS", Saxpy.Blas.class)),
                Row.of("sdot", "16 M resident floats, host", 0.95, Sdot.Ours.class,
                        Side.of("OpenBLAS", Sdot.Blas.class)),
                Row.of("convolve", "2048 x 2048, radius 2, resident, host", 1.2, Convolve.Ours.class, OPENCV),
                Row.of("pipeline", "32 batches of 1 MiB, each uploaded, put through 64 multiply-adds on PoCL, and read",
                        0.95, Pipeline.Ours.class, RAW_PIPELINES),
                Row.of("jacobi", "1,000 sweeps of 1024 x 1024 on PoCL", 1.1, Jacobi.Ours.class,
                        Side.of("Aparapi, explicit transfers", Jacobi.Aparapi.class)).slow(),
                Row.of("sgemm-opencl", "1024 x 1024, resident, PoCL", 0.8, onPocl(Sgemm.Ours.class),
                        Side.of("CLBlast, untuned", Sgemm.ClBlast.class)).slow());
    }

    static List<Row> further() {
        Row.Case[] directions = {Row.Case.of("upload", "upload", true), Row.Case.of("download", "upload", false)};
        Side general = Side.of("the general body", Convolve.Ours.class).with("specialized", false);
        return Stream.concat(Stream.of(
                Row.of("sdot-split", "as sdot", Double.NaN, Sdot.Ours.class,
                        Side.of("OpenBLAS, a slice for each thread", Sdot.Blas.class).with("slices", Machine.THREADS)),
                Row.of("convolve-split", "as convolve", Double.NaN, Convolve.Ours.class,
                        Side.of("OpenCV, a band for each thread", Convolve.OpenCv.class)
                                .with("bands", Machine.THREADS)),
                Row.of("jacobi-groups", "as jacobi", Double.NaN, Jacobi.Ours.class,
                        Side.of("Aparapi, groups of 256 x 1", Jacobi.Aparapi.class).with("group", 256)).slow(),
                Row.of("convolve-loop", "as convolve-java", 4, Convolve.Copying.class,
                        Side.of("a plain parallel Java loop", Convolve.Loop.class)),
                Row.of("convolve-tuned-loop", "as convolve-java", Double.NaN, Convolve.Copying.class, TUNED_LOOP),
                Row.of("sgemm-loop", "1024 x 1024, Java arrays, copies included", 5, Sgemm.Copying.class,
                        Side.of("a parallel Java i-k-j loop", Sgemm.Loop.class)),
                Row.of("transfer-host", "64 MiB, host", 0.8, Transfer.Ours.class,
                        Side.of("System.arraycopy", Transfer.ArrayCopy.class)).cases(directions),
                Row.of("transfer-opencl", "64 MiB, PoCL", 0.9, onPocl(Transfer.Ours.class),
                        Side.of("raw LWJGL, from a direct buffer", Transfer.Lwjgl.class)).cases(directions),
                Row.of("pipeline-light", "as pipeline, with 4 multiply-adds", 0.95, Pipeline.Ours.class, RAW_PIPELINES)
                        .cases(Row.Case.of("", "degree", 4)),
                Row.of("wrap", "as saxpy, on wrapped direct buffers", 0.95,
                        Side.gangway(InPlace.class).with("x", "WRAPPED").with("y", "WRAPPED"),
                        Side.of("resident data", InPlace.class)),
                Row.of("in-place-mixed", "as saxpy, on resident data and a direct buffer", 0.95,
                        Side.gangway(InPlace.class).with("y", "DIRECT"), Side.of("resident data", InPlace.class)),
                Row.of("converge", "3,000 sweeps of 96 x 64, with a future for a norm every 100", 1, Converge.class,
                        Side.of("a reduction that waits", Converge.class).with("stalls", true))
                        .cases(Row.Case.of("host", "device", "host"), Row.Case.of("PoCL", "device", "pocl")),
                Row.of("binding", "a launch on 16 resident floats through a generated method, and its finish", 0.95,
                        Binding.Generated.class, Side.of("a hand-written launch", Binding.Written.class)),
                Row.of("lookup", "isPresent among 100,000 mappings", Math.log(1e3) / Math.log(1e5), Lookup.class,
                        Side.of("among 1,000", Lookup.class).with("mappings", 1000))
                        .cases(Row.Case.of("arrays", "sections", false), Row.Case.of("sections", "sections", true)),
                Row.of("variant-modulo", "4 M remainders by a specialized divisor, PoCL", 3, Modulo.class,
                        Side.of("the general body", Modulo.class).with("specialized", false)),
                Row.of("variant-convolve", "as convolve", 1.5, Convolve.Ours.class, general),
                Row.of("variant-convolve-opencl", "as convolve, on PoCL", 1.5, onPocl(Convolve.Ours.class),
                        general.with("device", "pocl")),
                Row.of("variant-saxpy", "as saxpy, on PoCL, specialized on a", Double.NaN,
                        onPocl(Saxpy.Ours.class).with("specialized", true),
                        Side.of("the general body", Saxpy.Ours.class).with("device", "pocl")),
                Row.of("jfr-off", "as launch-host, no recording", 0.95, Saxpy.Ours.class,
                        Side.of("a JVM without Flight Recorder", Saxpy.Ours.class)
                                .jvm("--limit-modules=java.base,java.logging,java.management,jdk.unsupported"))
                        .cases(SMALL_LAUNCH)), EnumRows.rows().stream())
                .map(Row::brief).toList();
    }

    private static Side onPocl(Class<? extends Workload> workload) {
        return Side.gangway(workload).with("device", "pocl");
    }
}
