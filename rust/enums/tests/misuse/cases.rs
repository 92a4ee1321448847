// Each `// ^` marks where the compiler must point on the line above, and gives its message.

use gangway_enums::{JavaClass, JavaEnum};

#[derive(JavaEnum, Clone, Copy)]
struct NotAnEnum;
//     ^ JavaEnum can only be derived for an enum

#[derive(JavaEnum, Clone, Copy)]
enum Generic<const N: usize> { A }
//          ^ a JavaEnum cannot be generic

#[derive(JavaEnum, Clone, Copy)]
enum Empty {}
//   ^ a JavaEnum needs at least one variant

#[derive(JavaEnum, Clone, Copy)]
enum Tuple { A, B(u8) }
//              ^ `B` has fields, but a Java constant can only match a unit variant

#[derive(JavaEnum, Clone, Copy)]
enum Record { A, B { x: u8 } }
//               ^ `B` has fields, but a Java constant can only match a unit variant

#[derive(JavaEnum, Clone, Copy)]
enum SameName { A, #[java(name = "A")] B }
//                                     ^ the Java name `A` already belongs to `A`

#[derive(JavaEnum, Clone, Copy)]
enum SameAlias { #[java(alias = "X")] A, #[java(alias = "X")] B }
//                                                            ^ the Java name `X` already belongs to `A`

#[derive(JavaEnum, Clone, Copy)]
enum TwoCatchAlls { #[java(catch_all)] A, #[java(catch_all)] B }
//                                                           ^ only one variant can be the catch-all, and `A` already is

#[derive(JavaEnum, Clone, Copy)]
enum TwoNames { #[java(name = "X", name = "Y")] A }
//                                 ^ this option is given twice

#[derive(JavaEnum, Clone, Copy)]
enum BadName { #[java(name = "DARK RED")] A }
//                           ^ "DARK RED" cannot be the name of a Java constant

#[derive(JavaEnum, Clone, Copy)]
enum Misspelt { #[java(rename = "X")] A }
//                     ^ expected `name`, `alias` or `catch_all`; `class` and `crate` go on the enum

#[derive(JavaEnum, Clone, Copy)]
#[java(catch_all)]
//     ^ expected `class` or `crate`; `name`, `alias` and `catch_all` go on a variant
enum Misplaced { A }

#[derive(JavaEnum, Clone, Copy)]
#[java(class = "Lcom/example/Color;")]
//             ^ expected a class name such as "com.example.Outer$Color"
enum BadClass { A }

#[derive(JavaEnum, Clone, Copy)]
enum NoClass { A }
const CLASS: &str = <NoClass as JavaClass>::CLASS;
//                   ^ `NoClass` does not name its Java class
