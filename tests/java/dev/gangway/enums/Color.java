package dev.gangway.enums;

/** In another order than its Rust counterpart, and with a constant that has a class of its own. */
enum Color {
    BLUE,
    RED {
        @Override
        public String toString() {
            return "not its name";
        }
    },
    DARK_GREEN
}
