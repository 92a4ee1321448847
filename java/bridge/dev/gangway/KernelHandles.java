package dev.gangway;

import java.util.List;

/** The handles of several kernels, which are valid until this is closed. */
final class KernelHandles implements AutoCloseable {
    final long[] handles;
    private final KernelCache.Entry[] entries;

    KernelHandles(List<Kernel> kernels) {
        handles = new long[kernels.size()];
        entries = new KernelCache.Entry[handles.length];
        try {
            for (int i = 0; i < handles.length; i++) {
                entries[i] = kernels.get(i).open();
                handles[i] = entries[i].handle;
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        for (int i = 0; i < entries.length && entries[i] != null; i++) {
            entries[i].close();
        }
    }
}
