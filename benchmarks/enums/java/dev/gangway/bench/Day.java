package dev.gangway.bench;

/** Spelled as in Rust, because jnix needs that, but in the opposite order. */
enum Day { Sunday, Saturday, Friday, Thursday, Wednesday, Tuesday, Monday }
