package dev.gangway;

/** Loads the library on first use, and ties it to this class loader. */
final class NativeLibrary {
    private static volatile boolean bound;
    private static boolean binding;

    private NativeLibrary() {
    }

    static void ensureLoaded() {
        if (!bound) {
            load();
        }
    }

    private static synchronized void load() {
        // A log sink may call Gangway from within `bind`, which by then has done its work.
        if (bound || binding) {
            return;
        }
        Loader.load();
        binding = true;
        try {
            Native.bind(System.getProperty("gangway.log"), System.getProperty("gangway.hostMemory"),
                    System.getProperty("gangway.cache"), System.getProperty("gangway.pinning"),
                    System.getProperty("gangway.driverGuard"));
            bound = true;
        } finally {
            binding = false;
        }
    }
}
