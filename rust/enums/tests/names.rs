//! The part that needs no JVM.

use std::collections::BTreeSet;

use gangway_enums::{EnumSet, JavaClass, JavaEnum, NameMatch, match_name};

#[derive(JavaEnum, Clone, Copy, Debug, PartialEq)]
#[java(class = "com/example/Outer$Clause")]
#[allow(non_camel_case_types)]
enum Clause {
    CopyIn = 7,
    #[java(name = "OUT", alias = "COPY_OUT", alias = "CopyOut")]
    CopyOut = 2,
    r#move = 0,
    Mb,
    #[java(name = "MB")]
    Megabyte = 9,
}

#[derive(JavaEnum, Clone, Copy, Debug, PartialEq)]
enum Open {
    Größe,
    #[java(catch_all)]
    Other,
}

#[test]
fn ordinals_are_positions_and_not_discriminants() {
    assert_eq!(Clause::VARIANTS, [Clause::CopyIn, Clause::CopyOut, Clause::r#move, Clause::Mb, Clause::Megabyte]);
    for (ordinal, &variant) in Clause::VARIANTS.iter().enumerate() {
        assert_eq!(variant.ordinal(), ordinal);
        assert_eq!(Clause::from_ordinal(ordinal), Some(variant));
        assert_eq!(variant.to_string().parse(), Ok(variant));
    }
    assert_eq!(Clause::from_ordinal(5), None);
}

#[test]
fn names_ignore_case_and_underscores_unless_one_is_exact() {
    for name in ["CopyIn", "COPY_IN", "copyIn", "_copy__in"] {
        assert_eq!(Clause::from_name(name), Some(Clause::CopyIn));
    }
    for name in ["OUT", "out", "COPY_OUT", "copyout"] {
        assert_eq!(Clause::from_name(name), Some(Clause::CopyOut));
    }
    assert_eq!(Clause::from_name("MOVE"), Some(Clause::r#move));
    assert_eq!(Clause::from_name("Mb"), Some(Clause::Mb));
    assert_eq!(Clause::from_name("MB"), Some(Clause::Megabyte));
    assert_eq!(Open::from_name("GRÖSSE"), Some(Open::Größe));
    for name in ["mb", "Megabyte", "Copy", "copy in", ""] {
        assert_eq!(Clause::from_name(name), None, "{name}");
    }
}

#[test]
fn an_exact_match_wins_wherever_it_stands() {
    assert_eq!(match_name("ab", [(0, "AB"), (1, "Ab"), (2, "ab"), (3, "aB")]), NameMatch::One(2));
    assert_eq!(match_name("ab", [(0, "ab"), (1, "ab")]), NameMatch::Ambiguous(0, 1));
}

#[test]
fn the_catch_all_takes_unknown_names() {
    assert_eq!(Open::from_name("NEW"), Some(Open::Other));
    assert_eq!(Open::INFO.find("NEW"), NameMatch::None);
}

#[test]
fn parse_errors_say_what_is_valid() {
    let error = |name: &str| name.parse::<Clause>().unwrap_err().to_string();
    assert_eq!(error("x"), r#""x" is not a Clause; the valid names are CopyIn, OUT, move, Mb, MB"#);
    assert_eq!(error("mb"), r#""mb" could be Mb or MB of Clause; spell it exactly"#);
}

#[test]
fn the_description_is_constant() {
    const ALIASES: &[&str] = Clause::INFO.variants[1].aliases;
    assert_eq!(ALIASES, ["COPY_OUT", "CopyOut"]);
    assert_eq!((Clause::INFO.name, Clause::INFO.catch_all), ("Clause", None));
    assert_eq!((Clause::CLASS, Open::INFO.class), ("com.example.Outer$Clause", None));
    assert_eq!(format!("{:>5}", Clause::CopyOut), "  OUT");
}

#[test]
fn the_derive_follows_a_re_export() {
    use gangway_enums as renamed;

    #[derive(JavaEnum, Clone, Copy)]
    #[java(crate = "renamed")]
    enum Result {
        Ok,
        Err,
    }
    assert_eq!("ERR".parse().map(Result::ordinal), Ok(1));
}

#[derive(JavaEnum, Clone, Copy)]
#[rustfmt::skip]
enum Wide {
    C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17, C18, C19, C20, C21, C22, C23, C24,
    C25, C26, C27, C28, C29, C30, C31, C32, C33, C34, C35, C36, C37, C38, C39, C40, C41, C42, C43, C44, C45, C46, C47,
    C48, C49, C50, C51, C52, C53, C54, C55, C56, C57, C58, C59, C60, C61, C62, C63, C64, C65,
}

#[test]
fn sets_agree_with_btree_set() {
    let mut random = fastrand::Rng::with_seed(3);
    let ordinals = |set: EnumSet<Wide>| set.iter().map(Wide::ordinal).collect::<Vec<_>>();
    for _ in 0..500 {
        let [(a, model_a), (b, model_b)] = [(); 2].map(|()| {
            let (mut set, mut model) = (EnumSet::new(), BTreeSet::new());
            for _ in 0..random.choice([0, 1, 3, 100]).unwrap() {
                let variant = *random.choice(Wide::VARIANTS).unwrap();
                match random.u8(..4) {
                    0 => assert_eq!(set.remove(variant), model.remove(&variant.ordinal())),
                    _ => assert_eq!(set.insert(variant), model.insert(variant.ordinal())),
                }
            }
            (set, model)
        });
        assert_eq!((a.len(), a.iter().len(), a.is_empty()), (model_a.len(), model_a.len(), model_a.is_empty()));
        assert_eq!(ordinals(a | b), Vec::from_iter(&model_a | &model_b));
        assert_eq!(ordinals(a & b), Vec::from_iter(&model_a & &model_b));
        assert_eq!(ordinals(a - b), Vec::from_iter(&model_a - &model_b));
        assert_eq!(a.is_subset(b), model_a.is_subset(&model_b));
        assert_eq!(a.is_disjoint(b), model_a.is_disjoint(&model_b));
        assert_eq!(a == b, model_a == model_b);
    }
    assert_eq!(ordinals(EnumSet::all()), Vec::from_iter(0..66));
    assert_eq!(size_of::<EnumSet<Clause>>(), 8);
}
