/* The system's CLBlast, on a queue and buffers that Java made. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <jni.h>

JNIEXPORT jint JNICALL Java_dev_gangway_bench_Sgemm_clblast(JNIEnv *env, jclass type, jlong queue, jint n, jlong a,
                                                            jlong b, jlong c) {
    cl_command_queue commands = (cl_command_queue)queue;
    return CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, (cl_mem)a, 0, n,
                        (cl_mem)b, 0, n, 0, (cl_mem)c, 0, n, &commands, NULL);
}
