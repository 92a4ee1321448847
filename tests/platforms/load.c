/* `load LIBRARY PLUG_IN`: binds every symbol of both, and makes one call. It needs no JVM. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *found(void *result) {
    if (!result) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return result;
}

int main(int count, char **files) {
    if (count != 3) {
        return 2;
    }
    void *library = found(dlopen(files[1], RTLD_NOW));
    /* This call passes the gate, which uses thread-locals, and needs its JNIEnv only to throw. */
    int64_t (*count_up)(void *, void *) = found(dlsym(library, "Java_dev_gangway_Native_newIdentity"));
    void *no_functions = NULL;
    if (count_up(&no_functions, NULL) != 1 || count_up(&no_functions, NULL) != 2) {
        fputs("The library does not count.\n", stderr);
        return 1;
    }
    found(dlsym(found(dlopen(files[2], RTLD_NOW)), "gangway_plugin_entry"));
    puts("The library and a plug-in load.");
    return 0;
}
