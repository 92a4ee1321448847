package dev.gangway.bench;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.CL10;
import org.lwjgl.system.MemoryUtil;

/** An in-order queue, through LWJGL. What it creates lasts as long as the fork. */
final class RawOpenCl {
    final long queue;
    private final long device;
    private final long context;
    private final IntBuffer status = BufferUtils.createIntBuffer(1);

    /** On PoCL. */
    RawOpenCl() {
        PointerBuffer devices = BufferUtils.createPointerBuffer(1);
        check(CL10.clGetDeviceIDs(platform(), CL10.CL_DEVICE_TYPE_CPU, devices, (IntBuffer) null));
        device = devices.get(0);
        context = created(CL10.clCreateContext(null, device, null, 0, status));
        queue = created(CL10.clCreateCommandQueue(context, device, 0, status));
    }

    /** In the context of another queue, so that the device does not switch contexts between the two. */
    RawOpenCl(long otherQueue) {
        PointerBuffer answer = BufferUtils.createPointerBuffer(1);
        check(CL10.clGetCommandQueueInfo(otherQueue, CL10.CL_QUEUE_DEVICE, answer, null));
        device = answer.get(0);
        check(CL10.clGetCommandQueueInfo(otherQueue, CL10.CL_QUEUE_CONTEXT, answer, null));
        context = answer.get(0);
        queue = created(CL10.clCreateCommandQueue(context, device, 0, status));
    }

    long buffer(float[] values) {
        long buffer = created(CL10.clCreateBuffer(context, CL10.CL_MEM_READ_WRITE, 4L * values.length, status));
        write(buffer, values);
        return buffer;
    }

    void write(long buffer, float[] values) {
        check(CL10.clEnqueueWriteBuffer(queue, buffer, true, 0, values, null, null));
    }

    long kernel(String source, String name) {
        long program = created(CL10.clCreateProgramWithSource(context, source, status));
        check(CL10.clBuildProgram(program, device, "", null, 0));
        return created(CL10.clCreateKernel(program, name, status));
    }

    float[] read(long buffer, float[] target) {
        check(CL10.clEnqueueReadBuffer(queue, buffer, true, 0, target, null, null));
        return target;
    }

    void finish() {
        check(CL10.clFinish(queue));
    }

    String version() {
        return text(platform(), CL10.CL_PLATFORM_VERSION);
    }

    static void check(int code) {
        if (code != CL10.CL_SUCCESS) {
            throw new IllegalStateException("OpenCL error " + code);
        }
    }

    private long created(long handle) {
        check(status.get(0));
        return handle;
    }

    private static long platform() {
        PointerBuffer platforms = BufferUtils.createPointerBuffer(16);
        IntBuffer count = BufferUtils.createIntBuffer(1);
        check(CL10.clGetPlatformIDs(platforms, count));
        return IntStream.range(0, Math.min(count.get(0), platforms.capacity())).mapToLong(platforms::get)
                .filter(platform -> text(platform, CL10.CL_PLATFORM_NAME).contains(Machine.POCL)).findFirst()
                .orElseThrow(() -> new IllegalStateException("PoCL is not installed"));
    }

    private static String text(long platform, int what) {
        ByteBuffer text = BufferUtils.createByteBuffer(1024);
        check(CL10.clGetPlatformInfo(platform, what, text, null));
        return MemoryUtil.memUTF8(MemoryUtil.memAddress(text));
    }
}
