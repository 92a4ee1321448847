package dev.gangway.enums;

import static org.junit.jupiter.api.Assertions.assertThrowsExactly;

/** The kinds of environment that gangway-enums accepts. */
enum Via {
    JNI_21, JNI_22, JNI_22_UNOWNED;

    Object call(String command, Object type, Object argument) {
        return switch (this) {
            case JNI_21 -> Natives.jni21(command, type, argument);
            case JNI_22 -> Natives.jni22(command, type, argument);
            case JNI_22_UNOWNED -> Natives.jni22Unowned(command, type, argument);
        };
    }

    /** Returns the message of the exception that the call must throw. */
    String failure(Class<? extends Throwable> expected, String command, Object type, Object argument) {
        return assertThrowsExactly(expected, () -> call(command, type, argument)).getMessage();
    }
}
