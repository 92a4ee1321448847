/* The cheapest useful native call: it takes an int and stores it. */
#include <jni.h>
#include <stdatomic.h>

static atomic_int level;

JNIEXPORT void JNICALL Java_dev_gangway_bench_EnumIn_setLevel(JNIEnv *env, jclass type, jint value) {
    atomic_store_explicit(&level, value, memory_order_relaxed);
}

JNIEXPORT jint JNICALL Java_dev_gangway_bench_EnumIn_level(JNIEnv *env, jclass type) {
    return atomic_load_explicit(&level, memory_order_relaxed);
}
