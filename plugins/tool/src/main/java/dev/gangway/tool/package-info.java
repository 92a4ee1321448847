/** What the Gradle and Maven plug-ins share. It is not a stable interface. */
package dev.gangway.tool;
