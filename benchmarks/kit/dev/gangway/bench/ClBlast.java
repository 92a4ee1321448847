package dev.gangway.bench;

import org.lwjgl.PointerBuffer;
import org.lwjgl.system.APIUtil;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.system.SharedLibrary;
import org.lwjgl.system.libffi.FFICIF;
import org.lwjgl.system.libffi.FFIType;
import org.lwjgl.system.libffi.LibFFI;

/** CLBlast, the OpenCL BLAS, through libffi, so that the kit needs no C of its own. */
final class ClBlast {
    private static final SharedLibrary LIBRARY = APIUtil.apiCreateLibrary("libclblast.so.1");
    private static final int ROW_MAJOR = 101;
    private static final int AS_IT_IS = 111;

    private ClBlast() {
    }

    static void sgemm(long queue, long n, long a, long b, long c) {
        call("CLBlastSgemm", queue, ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1f, a, 0L, n, b, 0L, n, 0f, c, 0L, n);
    }

    static void sdot(long queue, long n, long x, long y, long sum) {
        call("CLBlastSdot", queue, n, sum, 0L, x, 0L, 1L, y, 0L, 1L);
    }

    /** Every routine ends with a pointer to its queue and one to an event. */
    private static void call(String routine, long queue, Number... arguments) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer types = stack.mallocPointer(arguments.length + 2);
            PointerBuffer values = stack.mallocPointer(arguments.length + 2);
            for (Number argument : arguments) {
                FFIType type = argument instanceof Float ? LibFFI.ffi_type_float
                        : argument instanceof Integer ? LibFFI.ffi_type_sint32 : LibFFI.ffi_type_uint64;
                types.put(type);
                values.put(argument instanceof Float real ? stack.nfloat(real)
                        : argument instanceof Integer whole ? stack.nint(whole) : stack.nlong(argument.longValue()));
            }
            types.put(LibFFI.ffi_type_pointer).put(LibFFI.ffi_type_pointer).flip();
            values.put(stack.npointer(stack.npointer(queue))).put(stack.npointer(MemoryUtil.NULL)).flip();
            FFICIF signature = FFICIF.malloc(stack);
            RawOpenCl.check(LibFFI.ffi_prep_cif(signature, LibFFI.FFI_DEFAULT_ABI, LibFFI.ffi_type_sint32, types));
            long status = stack.nlong(0);
            LibFFI.nffi_call(signature.address(), LIBRARY.getFunctionAddress(routine), status, values.address());
            RawOpenCl.check((int) MemoryUtil.memGetLong(status));
        }
    }
}
