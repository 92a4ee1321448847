/* The system's OpenBLAS, on native memory. */
#include <cblas.h>
#include <jni.h>

JNIEXPORT jstring JNICALL Java_dev_gangway_bench_OpenBlas_core(JNIEnv *env, jclass type) {
    return (*env)->NewStringUTF(env, openblas_get_corename());
}

JNIEXPORT jstring JNICALL Java_dev_gangway_bench_OpenBlas_configuration(JNIEnv *env, jclass type) {
    return (*env)->NewStringUTF(env, openblas_get_config());
}

JNIEXPORT jint JNICALL Java_dev_gangway_bench_OpenBlas_threads(JNIEnv *env, jclass type) {
    return openblas_get_num_threads();
}

JNIEXPORT void JNICALL Java_dev_gangway_bench_OpenBlas_saxpy(JNIEnv *env, jclass type, jint n, jfloat a, jlong x,
                                                             jlong y) {
    cblas_saxpy(n, a, (const float *)x, 1, (float *)y, 1);
}

JNIEXPORT jfloat JNICALL Java_dev_gangway_bench_OpenBlas_sdot(JNIEnv *env, jclass type, jint n, jlong x, jlong y) {
    return cblas_sdot(n, (const float *)x, 1, (const float *)y, 1);
}

JNIEXPORT void JNICALL Java_dev_gangway_bench_OpenBlas_sgemm(JNIEnv *env, jclass type, jint n, jlong a, jlong b,
                                                             jlong c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, (const float *)a, n, (const float *)b, n, 0,
                (float *)c, n);
}

JNIEXPORT void JNICALL Java_dev_gangway_bench_OpenBlas_product(JNIEnv *env, jclass type, jint m, jint k, jint n,
                                                               jboolean is_double, jboolean is_transposed, jlong a,
                                                               jlong b, jlong c) {
    const enum CBLAS_TRANSPOSE way = is_transposed ? CblasTrans : CblasNoTrans;
    const int pitch = is_transposed ? k : n;
    if (is_double) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, way, m, n, k, 1, (double *)a, k, (double *)b, pitch, 0,
                    (double *)c, n);
    } else if (n == 1) {
        cblas_sgemv(CblasRowMajor, CblasNoTrans, m, k, 1, (float *)a, k, (float *)b, 1, 0, (float *)c, 1);
    } else if (m == 1 && !is_transposed) {
        cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, (float *)b, n, (float *)a, 1, 0, (float *)c, 1);
    } else {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, way, m, n, k, 1, (float *)a, k, (float *)b, pitch, 0, (float *)c, n);
    }
}
