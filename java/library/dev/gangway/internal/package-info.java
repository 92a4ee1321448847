/** What Gangway's packages need of each other. It is not exported, and may change. */
package dev.gangway.internal;
