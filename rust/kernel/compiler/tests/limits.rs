//! Deep or huge input is compiled or refused, on a stack like rustc's.

use gangway_portable_compiler::{Strategy, check_size, compile};

fn outcome(items: &str, value: &str) -> Result<(), String> {
    let source = format!("{items} #[kernel] fn k(at: Index, a: i32, out: &mut i32) {{ *out = {value}; }}");
    let work = move || {
        let tokens = source.parse().unwrap();
        let compiled =
            check_size(&tokens).and_then(|()| compile(&mut syn::parse2::<syn::File>(tokens)?.items, Strategy::Lanes));
        compiled.map(drop).map_err(|error| error.to_string())
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(work).unwrap().join().unwrap()
}

#[test]
fn deep_expressions_are_compiled_up_to_the_limit_and_refused_past_it() {
    for (before, after, fitting) in
        [("", " + a", 380), ("(", ")", 70), ("- ", "", 380), ("", ".max(1)", 180), ("if a == 1 { 1 } else { ", "}", 30)]
    {
        let nested = |count| format!("{}a{}", before.repeat(count), after.repeat(count));
        assert_eq!(outcome("", &nested(fitting)), Ok(()), "{before}a{after}");
        assert!(outcome("", &nested(1000)).unwrap_err().contains("too long or too deeply nested"));
    }
}

#[test]
fn what_grows_without_end_is_refused() {
    let doubling: String =
        (0..40).map(|n| format!("fn f{n}(a: i32) -> i32 {{ f{0}(a) ^ f{0}(a * 3) }}", n + 1)).collect();
    assert!(outcome(&(doubling + "fn f40(a: i32) -> i32 { a }"), "f0(a)").unwrap_err().contains("too large"));
    let chain: String =
        (0..300).map(|n| format!("fn f{n}(a: i32) -> i32 {{ if a > {n} {{ f{}(a) }} else {{ 0 }} }}", n + 1)).collect();
    assert!(outcome(&(chain + "fn f300(a: i32) -> i32 { a }"), "f0(a)").unwrap_err().contains("nested too deeply"));
    assert!(outcome("", &format!("[{}][0]", "1,".repeat(300_000))).unwrap_err().contains("may have 500000 tokens"));
    assert!(outcome("const A: i32 = B; const B: i32 = A;", "A").unwrap_err().contains("by way of itself"));
    assert!(outcome("const A: i32 = loop {};", "A").unwrap_err().contains("takes too long"));
}
