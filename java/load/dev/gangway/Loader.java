package dev.gangway;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Finds and loads the native library, once for each class loader that holds Gangway. */
@SuppressWarnings("restricted") // Loading a library is restricted from JDK 24 on; see loadOnce.
final class Loader {
    /** The version in Cargo.toml. If the two differ, no library loads. */
    private static final String VERSION = "0.2.0";
    private static final String LIBRARY = "gangway";
    private static final String FILE_NAME = System.mapLibraryName(LIBRARY);
    private static final String PROPERTY = "gangway.library";
    private static final String FOLDER_CURE = "Set -D" + Extractor.FOLDER_PROPERTY
            + " to a folder that is writable and not mounted noexec";

    /** Extracted plug-ins, by the URL of their resource. */
    private static final Map<String, Path> PLUG_INS = new HashMap<>();
    private static volatile String origin;
    /** Set when a library of another version is bound to this class loader, which nothing can undo. */
    private static String refusal;

    /** Each place that this search has tried, with what was wrong there. */
    private final List<String> tried = new ArrayList<>();
    private String cure = "Use an intact gangway.jar, or set -D" + PROPERTY + " to the path of " + FILE_NAME + ".";

    private Loader() {
    }

    /** Makes the library available, or throws {@link UnsatisfiedLinkError}. After a failure it tries again. */
    static void load() {
        if (origin == null) {
            loadOnce();
        }
    }

    /** Where the library came from, for people to read. */
    static String origin() {
        load();
        return origin;
    }

    static String version() {
        return VERSION;
    }

    /** Copies a plug-in out of the jar of {@code anchor}, to a file that lasts until the JVM exits. */
    static synchronized Path extract(Class<?> anchor, String library) {
        Objects.requireNonNull(anchor, "anchor");
        String resource = Platform.resource(Objects.requireNonNull(library, "library"));
        URL source = anchor.getResource("/" + resource);
        if (source == null) {
            throw new IllegalArgumentException("There is no resource " + resource + " beside " + anchor.getName()
                    + ". Build the plug-in for " + Platform.NAME + " and put it in the jar under that name.");
        }
        Path known = PLUG_INS.get(source.toString());
        if (known != null && Files.exists(known)) {
            return known;
        }
        List<String> failures = new ArrayList<>();
        for (Path folder : Extractor.folders()) {
            try {
                Path copy = Extractor.copy(source, resource.substring(resource.lastIndexOf('/') + 1), folder);
                Extractor.discardOnExit(copy);
                PLUG_INS.put(source.toString(), copy);
                return copy;
            } catch (IOException e) {
                failures.add(folder + ": " + e);
            }
        }
        throw new UnsatisfiedLinkError(report("Cannot extract " + resource, failures, FOLDER_CURE + "."));
    }

    private static native String nativeVersion();

    private static synchronized void loadOnce() {
        if (origin != null) {
            return;
        }
        if (refusal != null) {
            throw new UnsatisfiedLinkError(refusal);
        }
        requireOriginalPackage();
        try {
            origin = new Loader().search();
        } catch (IllegalCallerException denied) {
            Module module = Loader.class.getModule();
            UnsatisfiedLinkError error = new UnsatisfiedLinkError("This JVM denies Gangway native access. Start it"
                    + " with --enable-native-access=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED") + ".");
            error.initCause(denied);
            throw error;
        }
    }

    private static void requireOriginalPackage() {
        // Joined at run time, because shading tools rewrite string constants too.
        String original = String.join(".", "dev", LIBRARY);
        if (!Loader.class.getName().equals(original + ".Loader")) {
            throw new UnsatisfiedLinkError("Gangway's classes were relocated or renamed (" + original + ".Loader is "
                    + Loader.class.getName() + "), but the native library finds them by name. Exclude " + original
                    + " from relocation, and give an obfuscator the rules in META-INF/proguard of Gangway's jar.");
        }
    }

    private String search() {
        String found = accept("the application, which loaded it itself");
        if (found == null) {
            found = fromProperty();
        }
        if (found == null) {
            found = fromLibraryPath();
        }
        if (found == null) {
            found = fromJar();
        }
        if (found == null) {
            throw new UnsatisfiedLinkError(
                    report("Cannot load Gangway " + VERSION + "'s native library for " + Platform.NAME, tried, cure));
        }
        return found;
    }

    private String fromProperty() {
        String value = System.getProperty(PROPERTY, "");
        if (value.isEmpty()) {
            return failed("the property " + PROPERTY, "not set");
        }
        File file = new File(value).isDirectory() ? new File(value, FILE_NAME) : new File(value);
        String place = file.getAbsolutePath() + " (the property " + PROPERTY + ")";
        String found = file.isFile() ? fromFile(file, place) : failed(place, "no such file");
        if (found == null) {
            System.getLogger(Loader.class.getPackageName())
                    .log(System.Logger.Level.WARNING, "Passing over " + tried.get(tried.size() - 1));
        }
        return found;
    }

    private String fromLibraryPath() {
        String path = System.getProperty("java.library.path", "");
        for (String folder : path.split(File.pathSeparator)) {
            File file = new File(folder, FILE_NAME);
            if (!folder.isEmpty() && file.isFile()) {
                return fromFile(file, file.getAbsolutePath() + " (java.library.path)");
            }
        }
        try {
            // A class loader may know of a library that is on no path, as those of OSGi do.
            System.loadLibrary(LIBRARY);
        } catch (UnsatisfiedLinkError e) {
            return failed("java.library.path", e.getMessage());
        }
        return verify("System.loadLibrary");
    }

    private String fromJar() {
        String resource = Platform.resource(LIBRARY);
        URL source = Loader.class.getResource("/" + resource);
        if (source == null) {
            cure = "This jar has no library for " + Platform.NAME + ". Build one on this platform with"
                    + " `cargo build --release -p gangway-jni`, and set -D" + PROPERTY + " to its path.";
            return failed("the jar", "no resource " + resource);
        }
        return fromCopy(source, source.toString());
    }

    private String fromFile(File file, String place) {
        try {
            System.load(file.getAbsolutePath());
        } catch (UnsatisfiedLinkError e) {
            // The JVM lends a file to one class loader only. Any other needs a copy.
            if (!String.valueOf(e.getMessage()).contains("another classloader")) {
                return failed(place, e.getMessage());
            }
            try {
                return fromCopy(file.toURI().toURL(), "a copy of " + place);
            } catch (IOException notUrl) {
                return failed(place, notUrl.toString());
            }
        }
        return verify(place);
    }

    private String fromCopy(URL source, String place) {
        for (Path folder : Extractor.folders()) {
            Path copy = null;
            try {
                copy = Extractor.copy(source, FILE_NAME, folder);
                System.load(copy.toString());
            } catch (IOException | UnsatisfiedLinkError e) {
                failed(place + ", extracted to " + folder, e.toString());
                cure = FOLDER_CURE + ", or -D" + PROPERTY + " to an installed " + FILE_NAME + " for this machine.";
                continue;
            } finally {
                if (copy != null) {
                    Extractor.discard(copy);
                }
            }
            return verify(place);
        }
        return null;
    }

    private String verify(String place) {
        return accept(place) != null ? place : failed(place, "it is not Gangway's library");
    }

    /** Returns {@code place} if the right library is now bound, and null if none is. */
    private static String accept(String place) {
        String version;
        try {
            version = nativeVersion();
        } catch (UnsatisfiedLinkError absent) {
            return null;
        }
        // Two builds of one version may differ in their operations, and JNI would call them all the same.
        String own = VERSION + "+" + Native.FINGERPRINT;
        if (!own.equals(version)) {
            refusal = "Gangway's classes are version " + own + ", but the native library from " + place
                    + " is version " + version + ". Replace that library, or remove it so that the jar's own is used.";
            throw new UnsatisfiedLinkError(refusal);
        }
        return place;
    }

    private String failed(String place, String reason) {
        tried.add(place + ": " + reason);
        return null;
    }

    private static String report(String problem, List<String> places, String advice) {
        return problem + ". Tried:\n  " + String.join("\n  ", places) + "\n" + advice;
    }
}
