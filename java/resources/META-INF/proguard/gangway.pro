# Rules for ProGuard and R8. ProGuard needs the modules java.base and jdk.jfr among its library jars.

# The native library finds Gangway's classes, fields and methods by name.
-keep class dev.gangway.** { *; }

# It lists the constants of an application's enum through values().
-keepclassmembers enum * {
    public static **[] values();
}

# The module java.management is optional.
-dontwarn java.lang.management.**
