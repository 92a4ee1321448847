//! Pins version 1 of the ABI, in Rust and in the header. A field or a constant may be added here, and a struct that may
//! grow then gets a new size. No other number ever changes.

use std::fmt::Write as _;
use std::io::Write as _;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use gangway_kernel::{Operator, abi};

fn size_of_field<S, F>(_: fn(S) -> F) -> usize {
    size_of::<F>()
}

#[test]
fn rust_and_the_header_have_the_pinned_layout() {
    let mut c = String::from("#include <stddef.h>\n#include \"gangway_kernel.h\"\n");
    let mut pin = |rust: usize, in_c: String, pinned: usize| {
        assert_eq!(rust, pinned, "{in_c}");
        writeln!(c, "_Static_assert({in_c} == {pinned}, \"{in_c}\");").unwrap();
    };
    macro_rules! layouts {
        ($($type:ident $size:literal { $($field:ident $offset:literal),+ })+) => {$(
            let name = format!("gangway_{}", stringify!($type).to_lowercase());
            pin(size_of::<abi::$type>(), format!("sizeof({name})"), $size);
            // Padding at the end would hold garbage where a later version expects a field's zeros.
            let field_bytes = 0 $(+ size_of_field(|value: abi::$type| value.$field))+;
            assert_eq!(field_bytes, $size, "{name} has padding, or a field that is not pinned");
            $(
                let field = stringify!($field).trim_start_matches("r#");
                pin(offset_of!(abi::$type, $field), format!("offsetof({name}, {field})"), $offset);
            )+
        )+};
    }
    layouts! {
        Argument 32 { value 0, data 8, length 16, op 24, reserved 28 }
        Call 136 {
            call_size 0, dimensions 4, features 8, size 16, group 40, start 64, end 88, arguments 112, message 120,
            message_capacity 128
        }
        Name 16 { name 0, value 8 }
        Enum 32 { name 0, names 8, name_count 16, count 20, catch_all 24, reserved 28 }
        Parameter 40 {
            name 0, kind 8, r#type 12, enumeration 16, width 24, per_index 28, per_index_parameter 32, reserved 36
        }
        Constant 16 { parameter 0, bits 8 }
        Variant 24 { run 0, constants 8, constant_count 16 }
        Attachment 16 { format 0, text 8 }
        Kernel 72 {
            name 0, run 8, check 16, parameters 24, variants 32, parameter_count 40, variant_count 44, hints 48,
            needs 52, attachments 56, attachment_count 64
        }
        Plugin 32 { abi_version 0, plugin_size 4, kernel_size 8, parameter_size 12, kernels 16, kernel_count 24 }
    }
    macro_rules! constants {
        ($($name:ident $value:literal),+) => {
            $(pin(abi::$name as usize, format!("GANGWAY_{}", stringify!($name)), $value);)+
        };
    }
    constants!(ABI_VERSION 1, AVX2 1, AVX512 2, COARSE 1, IN_PLACE 2, OVERWRITES 4);
    constants!(VALUE 1, BLOCK 2, READ 3, SHARE 4, SCATTER 5, PRIVATE 6, ACCUMULATOR 7, ACCUMULATORS 8);
    constants!(I8 1, I16 2, I32 3, I64 4, U8 5, U16 6, U32 7, U64 8, F32 9, F64 10, BOOL 11, ENUM 12);
    use Operator::*;
    for (operator, code) in [Sum, Product, Min, Max, BitAnd, BitOr, BitXor, And, Or].into_iter().zip(1..) {
        pin(operator as usize, format!("GANGWAY_{operator}"), code);
    }

    let mut compiler = Command::new("cc")
        .args(["-std=c11", "-pedantic", "-Wall", "-Werror", "-fsyntax-only", "-Iinclude", "-xc", "-"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stdin(Stdio::piped())
        .spawn()
        .expect("a C compiler named cc");
    compiler.stdin.take().unwrap().write_all(c.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
}
