//! The vector instructions that bodies may use in this process.

use std::sync::OnceLock;

use gangway_kernel::Level;

const VARIABLE: &str = "GANGWAY_VECTOR";
const BASELINE: &str = if cfg!(target_arch = "x86_64") { "SSE2" } else { "NEON" };

pub(super) const LEVELS: [(Level, &str); 3] =
    [(Level::Baseline, BASELINE), (Level::Avx2, "AVX2"), (Level::Avx512, "AVX-512")];

/// The CPU's highest level, unless the environment caps it.
pub(super) fn level() -> Level {
    static LEVEL: OnceLock<Level> = OnceLock::new();
    *LEVEL.get_or_init(|| {
        let highest = Level::detect();
        let Some(cap) = std::env::var_os(VARIABLE).filter(|cap| !cap.is_empty()) else { return highest };
        cap.to_str().and_then(parse).map(|cap| cap.min(highest)).unwrap_or_else(|| {
            gangway_hal::log!(Warning, "{VARIABLE} is {cap:?}, and is ignored; set it to baseline, avx2 or avx512");
            highest
        })
    })
}

/// The name of the level in use.
pub fn vector_level() -> &'static str {
    LEVELS.iter().find(|(known, _)| *known == level()).map_or(BASELINE, |(_, name)| name)
}

fn parse(name: &str) -> Option<Level> {
    let same = |known: &str| known.replace('-', "").eq_ignore_ascii_case(&name.trim().replace('-', ""));
    LEVELS.into_iter().chain([(Level::Baseline, "baseline")]).find(|(_, known)| same(known)).map(|(level, _)| level)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_is_read_in_any_case() {
        assert_eq!(parse("Baseline"), Some(Level::Baseline));
        assert_eq!(parse(&BASELINE.to_lowercase()), Some(Level::Baseline));
        assert_eq!(parse("avx2"), Some(Level::Avx2));
        assert_eq!([parse("avx512"), parse("AVX-512")], [Some(Level::Avx512); 2]);
        assert_eq!(parse("avx"), None);
    }
}
