package dev.gangway.bench.enums;

/** Spelled as in Rust, because jnix needs that, but in another order. */
enum Day { Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday }
