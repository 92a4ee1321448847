use gangway_enums::{JavaClass, JavaEnum};

#[derive(JavaEnum, Clone, Copy)]
struct NotAnEnum;

#[derive(JavaEnum, Clone, Copy)]
enum Generic<const N: usize> { A }

#[derive(JavaEnum, Clone, Copy)]
enum Empty {}

#[derive(JavaEnum, Clone, Copy)]
enum Tuple { A, B(u8) }

#[derive(JavaEnum, Clone, Copy)]
enum Record { A, B { x: u8 } }

#[derive(JavaEnum, Clone, Copy)]
enum SameName { A, #[java(name = "A")] B }

#[derive(JavaEnum, Clone, Copy)]
enum SameAlias { #[java(alias = "X")] A, #[java(alias = "X")] B }

#[derive(JavaEnum, Clone, Copy)]
enum TwoCatchAlls { #[java(catch_all)] A, #[java(catch_all)] B }

#[derive(JavaEnum, Clone, Copy)]
enum TwoNames { #[java(name = "X", name = "Y")] A }

#[derive(JavaEnum, Clone, Copy)]
enum BadName { #[java(name = "DARK RED")] A }

#[derive(JavaEnum, Clone, Copy)]
enum Misspelt { #[java(rename = "X")] A }

#[derive(JavaEnum, Clone, Copy)]
#[java(catch_all)]
enum Misplaced { A }

#[derive(JavaEnum, Clone, Copy)]
#[java(class = "Lcom/example/Color;")]
enum BadClass { A }

#[derive(JavaEnum, Clone, Copy)]
enum NoClass { A }
const CLASS: &str = <NoClass as JavaClass>::CLASS;

fn main() {}
