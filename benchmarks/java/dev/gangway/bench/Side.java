package dev.gangway.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A workload as one side of a row runs it. */
record Side(String label, Class<? extends Workload> workload, Map<String, String> parameters, List<String> jvmOptions,
        boolean isOnJdk25) {
    static Side of(String label, Class<? extends Workload> workload) {
        return new Side(label, workload, Map.of(), List.of(), false);
    }

    static Side gangway(Class<? extends Workload> workload) {
        return of("Gangway", workload);
    }

    /** Sets one of the workload's {@code @Param} fields. */
    Side with(String name, Object value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value.toString());
        return new Side(label, workload, more, jvmOptions, isOnJdk25);
    }

    /** Runs it on JDK 25, and not on the JDK that runs the benchmarks. */
    Side onJdk25() {
        return new Side(label, workload, parameters, jvmOptions, true);
    }

    Side jvm(String... options) {
        return new Side(label, workload, parameters, List.of(options), isOnJdk25);
    }
}
