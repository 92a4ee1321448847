package dev.gangway;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code java -jar gangway.jar [--json]}: says what Gangway finds on this machine, and tries each device. */
final class Doctor {
    /** A prime, so that no vector width or work-group size divides it. */
    private static final int LENGTH = 1009;
    private static final String LINE = "%-14s%s\n";

    private final Map<String, Object> facts = new LinkedHashMap<>();
    private final List<Map<String, Object>> devices = new ArrayList<>();
    private boolean healthy = true;

    private Doctor() {
    }

    public static void main(String[] args) {
        if (args.length > 0 && args[0].equals("bind")) {
            System.exit(Bind.run(Arrays.copyOfRange(args, 1, args.length)));
        }
        boolean json = List.of(args).equals(List.of("--json"));
        if (args.length > 0 && !json) {
            System.err.println("Usage: java -jar gangway.jar [--json]");
            System.err.println("       java -jar gangway.jar bind --help");
            System.exit(List.of(args).equals(List.of("--help")) ? 0 : 2);
        }
        Doctor doctor = new Doctor();
        doctor.examine();
        System.out.println(json ? toJson(doctor.facts) : doctor.toText());
        System.exit(doctor.healthy ? 0 : 1);
    }

    private void examine() {
        facts.put("version", Loader.version());
        facts.put("java", Runtime.version() + " (" + System.getProperty("java.vendor") + ")");
        facts.put("platform", Platform.NAME);
        facts.put("devices", devices);
        try {
            facts.put("library", Loader.origin());
            Gangway.load();
            facts.put("licence", Native.licence());
            facts.put("vectorLevel", Native.vectorLevel());
            facts.put("pinning", Native.pinsArrays());
            facts.put("pinningReason", Native.pinningReason());
            Device.list(DeviceType.ALL).forEach(this::examine);
            facts.put("selection", Device.selector().explain());
            facts.put("default", Device.select(DeviceType.DEFAULT).name());
        } catch (UnsatisfiedLinkError | RuntimeException e) {
            facts.put("error", e.toString());
            healthy = false;
        }
        facts.put("ok", healthy);
    }

    private void examine(Device device) {
        Map<String, Object> entry = new LinkedHashMap<>();
        devices.add(entry);
        entry.put("rank", devices.size());
        entry.put("name", device.name());
        entry.put("vendor", device.vendor());
        entry.put("type", device.type().name());
        entry.put("host", device.isHost());
        entry.put("computeUnits", device.computeUnits());
        entry.put("memoryBytes", device.memoryBytes());
        entry.put("doubles", device.supportsDoubles());
        try {
            checkSaxpy(device);
        } catch (RuntimeException e) {
            entry.put("error", e.toString());
            healthy = false;
        }
        entry.put("ok", !entry.containsKey("error"));
    }

    /** Every value is a small integer, so the result is exact on any device. */
    private static void checkSaxpy(Device device) {
        float[] x = new float[LENGTH];
        float[] y = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            x[i] = i;
            y[i] = 1;
        }
        try (CommandQueue queue = device.newQueue()) {
            queue.launch(Kernels.SAXPY, Range.of(LENGTH), 3f, Var.of(x).copyIn(), Var.of(y).copy());
        }
        for (int i = 0; i < LENGTH; i++) {
            if (y[i] != 3 * i + 1) {
                throw new IllegalStateException("SAXPY gave " + y[i] + " at index " + i + ", not " + (3 * i + 1));
            }
        }
    }

    private String toText() {
        StringBuilder text = new StringBuilder();
        line(text, "Gangway", "version");
        line(text, "Java", "java");
        line(text, "Platform", "platform");
        line(text, "Library", "library");
        line(text, "Licence", "licence");
        line(text, "Vector level", "vectorLevel");
        if (facts.containsKey("pinningReason")) {
            String way = facts.get("pinning").equals(true) ? "pinned" : "copied, never pinned";
            text.append(String.format(LINE, "Arrays:", way + ", because " + facts.get("pinningReason")));
        }
        line(text, "Default", "default");
        if (facts.containsKey("selection")) {
            text.append('\n').append(facts.get("selection").toString().strip()).append("\n\n");
        }
        for (Map<String, Object> device : devices) {
            Object outcome = device.containsKey("error") ? "FAILED: " + device.get("error") : "ok";
            text.append("Test kernel on ").append(device.get("rank")).append(", ").append(device.get("name"))
                    .append(": ").append(outcome).append('\n');
        }
        line(text, "FAILED", "error");
        return text.toString().strip();
    }

    private void line(StringBuilder text, String label, String fact) {
        if (facts.containsKey(fact)) {
            text.append(String.format(LINE, label + ":", facts.get(fact)));
        }
    }

    private static String toJson(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().map(entry -> toJson(entry.getKey()) + ": " + toJson(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Doctor::toJson).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof String string) {
            return string.chars().mapToObj(Doctor::escape).collect(Collectors.joining("", "\"", "\""));
        }
        return value.toString();
    }

    private static String escape(int c) {
        return switch (c) {
            case '"', '\\' -> "\\" + (char) c;
            case '\n' -> "\\n";
            default -> c < ' ' || c > '~' ? String.format("\\u%04x", c) : Character.toString(c);
        };
    }
}
