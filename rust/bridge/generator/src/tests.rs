use super::*;

fn bridge(source: &str) -> Result<Bridge, String> {
    let mut bridge = Bridge::default();
    bridge.add("gangway_bridge::sample", source).map(|()| bridge)
}

fn java(source: &str) -> String {
    bridge(source).unwrap().java_files().map(|(_, text)| text).concat()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[test]
fn a_signature_becomes_a_native_method() {
    let java = java(
        "#[operation] fn pick_one(all_types: Vec<DeviceType>, on: Option<Handle<Queue>>, log: &mut impl Courier)
             -> Result<Option<EnumSet<Attribute>>> {}
         fn helper(unknown: f32) {}",
    );
    assert_has(&java, &["    static native java.util.Set<Attribute> pickOne(DeviceType[] allTypes, long on);\n"]);
    assert!(!java.contains("helper"));
}

#[test]
fn an_operation_that_waits_leaves_a_virtual_thread() {
    assert_has(
        &java("#[operation(waits)] fn map(queue: Handle<Queue>, call: &impl Packed) -> Result<i64> {}"),
        &[
            "static long map(long queue, Call call) {",
            "return Blocking.call(errand -> mapNow(errand, queue, call.count, call.words, call.objects));",
            "return mapNow(Shared.HandleBits.NONE, queue, call.count, call.words, call.objects);",
            "private static native long mapNow(long errand, long queue, int count, long[] words, Object[] objects);",
        ],
    );
}

#[test]
fn shared_items_become_constants() {
    assert_has(
        &java(
            "#[shared] mod no_seat { pub const MASK: u32 = 0xf; pub const STOP: i64 = -1; }
             #[shared] enum Kind { Plain, DirectBuffer }
             #[shared] struct Counts { launches: i64, to_host: i64 }",
        ),
        &["class NoSeat", "int MASK = 15;", "long STOP = -1L;", "DIRECT_BUFFER = 1;", "TO_HOST = 1;", "WORDS = 2;"],
    );
}

#[test]
fn comments_stay_text_and_lines_stay_short() {
    let parameters: String = (0..20).map(|index| format!("number_{index}: i64, ")).collect();
    let doc = r"Ends */ at \u000a `a < b` @deprecated. ".repeat(9);
    let java = java(&format!("/// {doc}\n#[operation(waits)] fn long_one({parameters}) -> Result<()> {{}}"));
    assert_has(&java, &["Ends *&#47; at &#92;u000a <code>a &lt; b</code> &#64;deprecated.", "number19"]);
    assert!(java.lines().all(|line| line.len() <= 120 && line == line.trim_end()), "{java}");
}

#[test]
fn the_fingerprint_follows_signatures_and_numbers_but_not_comments() {
    let source = "#[operation] fn f(a: i32) {} #[shared] enum Kind { A, B }";
    let of = |source: &str| bridge(source).unwrap().fingerprint();
    assert_eq!(of(source), of(&format!("/// News.\n{source}")));
    for (old, new) in [("i32", "i64"), (") {}", ") -> bool {}"), ("A, B", "B, A")] {
        assert_ne!(of(source), of(&source.replace(old, new)), "{new}");
    }
}

#[test]
fn faults_are_named() {
    for (source, expected) in [
        ("#[operation] fn f(x: f32) {}", "`f`: the type `f32` cannot cross"),
        ("#[operation] fn f(x: &str) {}", "`f`: the type `& str` cannot cross"),
        ("#[operation] fn f(_: i32) {}", "needs a plain name"),
        ("#[operation(fast)] fn f() {}", "not `fast`"),
        ("#[operation(waits)] fn f() -> bool {}", "an operation that waits returns"),
        ("#[operation] fn f() {} #[operation] fn f() {}", "sample has an operation of that name too"),
        ("#[shared] enum E { A = 1 }", "`E`: a variant's code is its position"),
        ("#[shared] mod m { const A: i32 = 1 << 2; }", "`A` is no integer literal"),
        ("#[shared] struct S(i64);", "its fields need names"),
    ] {
        assert_has(&bridge(source).err().expect(source), &[expected]);
    }
}
