package dev.gangway;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** Keeps data mapped until it is closed. It comes from {@link CommandQueue#data}. */
public final class DataRegion implements AutoCloseable {
    private final long handle;
    private final Reaper.Watch watch;
    /** Null once it is closed, so that it keeps no array alive. */
    private volatile Var[] mapped;

    /** It allocates before it maps, so that a full heap cannot leave data mapped with no region to close. */
    DataRegion(long queue, Var[] vars) {
        List<Var> javaData = new ArrayList<>(vars.length);
        for (Var var : vars) {
            // A device buffer has nothing to copy back, and may be closed before the region is.
            if (var != null && !(var.data instanceof DeviceBuffer)) {
                javaData.add(var);
            }
        }
        mapped = javaData.toArray(new Var[0]);
        Release.Kind kind = Release.Kind.REGION;
        try (Call call = Call.mapping(vars)) {
            handle = Native.openRegion(queue, call);
        }
        watch = Release.when(this, kind, handle);
    }

    /**
     * Ends the region. Data that nothing else keeps mapped is copied back, if its {@link Var} asks for that, and
     * released. It works after the queue has been closed too. A second call only waits for the first.
     *
     * @throws GangwayException if a failed command could have written the data, which is then released uncopied
     */
    @Override
    public void close() {
        Var[] vars = mapped;
        if (vars == null) {
            return;
        }
        try (Call call = Call.of(vars)) {
            Native.closeRegion(handle, call);
        } catch (RuntimeException failure) {
            // The call may have failed before it reached the region, if a buffer's memory has been freed.
            Native.abandonRegion(handle, false);
            forget();
            throw failure;
        }
        // An Error leaves the region open, so that another call can still bring the data back.
        forget();
    }

    private void forget() {
        mapped = null;
        watch.cancel();
        Reference.reachabilityFence(this);
    }
}
