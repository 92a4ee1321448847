//! A body that lays out its own work-items, as the built-in kernels' do.
//!
//! It takes the sizes of its range as further parameters, which callers do not see. It lists its layouts in lines such
//! as the following, and a device takes the first of its kind that fits:
//!
//! ```text
//! // TILE gpu group=16x16 share=8x8 local=18432 halves
//! ```
//!
//! `share` is the indices that one work-item covers, and `local` the bytes of group memory. With `halves`, a range that
//! would leave compute units idle is launched for half the share. With `late`, the general body for a tile of one
//! work-item, which fits any device, is built only once it is wanted. With `together`, a whole group works on one share.
//! The third dimension has a work-item for each index. The build options define `ON_CPU`, `GROUP_X`, `GROUP_Y`,
//! `SHARE_X` and `SHARE_Y`.

use gangway_hal::{Access, Parameter, ParameterKind};

/// Its format as a plug-in's attachment.
pub(crate) const FORMAT: &str = "opencl-c-tiled";

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tile {
    pub cpu: bool,
    pub group: [usize; 2],
    pub share: [usize; 2],
    pub local_bytes: u64,
    pub halves: bool,
    pub late: bool,
    pub together: bool,
}

pub(crate) struct Tiles {
    pub all: Vec<Tile>,
    /// How many of the parameters callers see.
    pub visible: usize,
}

impl Tile {
    fn parse(line: &str) -> Option<Self> {
        let pair = |text: &str| text.split_once('x').and_then(|(x, y)| Some([x.parse().ok()?, y.parse().ok()?]));
        let mut tile = Self::default();
        for word in line.split_whitespace() {
            match word.split_once('=').unwrap_or((word, "")) {
                (kind @ ("cpu" | "gpu"), "") => tile.cpu = kind == "cpu",
                ("halves", "") => tile.halves = true,
                ("late", "") => tile.late = true,
                ("together", "") => tile.together = true,
                ("group", text) => tile.group = pair(text)?,
                ("share", text) => tile.share = pair(text)?,
                ("local", text) => tile.local_bytes = text.parse().ok()?,
                _ => return None,
            }
        }
        let least_share = 1 + usize::from(tile.halves);
        (!tile.group.contains(&0) && tile.share.iter().all(|&share| share >= least_share)).then_some(tile)
    }

    pub fn options(&self) -> String {
        let Self { cpu, group: [group_x, group_y], share: [share_x, share_y], .. } = self;
        let cpu = u8::from(*cpu);
        format!("-DON_CPU={cpu} -DGROUP_X={group_x} -DGROUP_Y={group_y} -DSHARE_X={share_x} -DSHARE_Y={share_y}")
    }

    pub fn group_size(&self) -> usize {
        self.group[0].saturating_mul(self.group[1])
    }
}

impl Tiles {
    /// The error is the line that is malformed.
    pub fn parse(source: &str, visible: usize) -> Result<Self, &str> {
        let lines = source.lines().filter_map(|line| line.strip_prefix("// TILE "));
        Ok(Self { all: lines.map(|line| Tile::parse(line).ok_or(line)).collect::<Result<_, _>>()?, visible })
    }

    /// The parameters that callers see, which take the same clauses as those of a Rust body.
    pub fn visible(&self, mut parameters: Vec<Parameter>) -> Vec<Parameter> {
        parameters.truncate(self.visible);
        for parameter in &mut parameters {
            if let ParameterKind::Pointer(pointer) = &mut parameter.kind {
                pointer.access = match pointer.access {
                    Access::Read => Access::ReadOrCache,
                    Access::Local => Access::Accumulator,
                    other => other,
                };
            }
        }
        parameters
    }
}
