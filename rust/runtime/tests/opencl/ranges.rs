use std::fs;
use std::path::Path;

use gangway_runtime::{ErrorKind, Var};

use crate::support::*;

const COUNT: &str = "
size_t place() {
    return get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
}
__kernel void count(__global int* visits, int x, int y, int z, int axes) {
    bool as_given = get_global_size(0) == x && get_global_size(1) == y && get_global_size(2) == z;
    visits[place()] += as_given && get_work_dim() == axes ? 1 : 100;
}
__kernel void by_group(__global int* visits, int x, int y, int z, int axes) {
    size_t id = get_group_id(0) * get_local_size(0) + get_local_id(0);
    bool agrees = id == get_global_id(0) && get_num_groups(0) * get_local_size(0) == x && get_global_offset(0) == 0;
    visits[place()] += agrees ? 1 : 100;
}";

fn assert_runs_each_index_once(queue: &gangway_runtime::Queue, name: &str, sizes: &[u64]) {
    let count = sizes.iter().product::<u64>() as usize;
    let mut visits = vec![0i32; count + 300];
    let size = |axis: usize| sizes.get(axis).copied().unwrap_or(1).into();
    let args = [Var::of_mut(&mut visits).into(), size(0), size(1), size(2), (sizes.len() as u32).into()];
    queue.launch(&kernel(COUNT, name), range(sizes), &args).unwrap();
    let wrong = visits.iter().enumerate().find(|&(index, &visits)| visits != i32::from(index < count));
    assert_eq!(wrong, None, "{name} over {sizes:?}");
}

#[test]
fn any_range_runs_each_index_once_and_helpers_see_its_size() {
    let queue = queue!();
    for sizes in [&[1][..], &[1009], &[4099], &[1024], &[311, 29], &[3, 1013], &[2, 3, 547], &[5, 4, 3]] {
        assert_runs_each_index_once(&queue, "count", sizes);
    }
}

#[test]
fn a_kernel_that_asks_about_its_group_gets_consistent_answers() {
    let queue = queue!();
    for sizes in [&[1009][..], &[1040], &[48, 5], &[185, 183]] {
        assert_runs_each_index_once(&queue, "by_group", sizes);
    }
}

#[test]
fn a_required_group_is_used_and_another_is_refused() {
    let queue = queue!();
    let source = "__kernel __attribute__((reqd_work_group_size(6, 1, 1))) void six(__global int* sizes) {
        sizes[get_global_id(0)] = get_local_size(0);
    }";
    let (six, mut sizes) = (kernel(source, "six"), [0; 13]);
    assert_eq!(six.max_group_size(queue.device()).unwrap(), 6);
    queue.enter(&[Var::of(&sizes).copy_in()]).unwrap();
    queue.launch(&six, range(&[12]), &[Var::of_mut(&mut sizes).section(1, 12).unwrap().into()]).unwrap();
    for refused in [range(&[13]), range(&[12]).group(&[4]).unwrap()] {
        let error = queue.launch(&six, refused, &[Var::of_mut(&mut sizes).into()]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        assert_mentions(&error, &["[6, 1, 1]", &refused.to_string()]);
    }
    queue.exit(&[Var::of_mut(&mut sizes).copy_out()]).unwrap();
    assert_eq!(sizes, [0, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6]);
}

/// The next test also runs this one, as its child.
#[test]
fn a_hundred_sizes() {
    let queue = queue!();
    (0..100).for_each(|step| assert_runs_each_index_once(&queue, "count", &[1 + step * step * 3]));
}

/// PoCL leaves a library in its own cache for each time that it compiles a kernel.
#[test]
fn a_hundred_sizes_cost_few_compiles_on_pocl() {
    fn libraries(path: &Path) -> usize {
        let Ok(entries) = fs::read_dir(path) else { return usize::from(path.ends_with("count.so")) };
        entries.map(|entry| libraries(&entry.unwrap().path())).sum()
    }
    let device = queue!().device().clone();
    if !is_pocl(&device) {
        return gangway_test_support::skip_unfit(&format!("the best OpenCL device is {device}, and not PoCL's"));
    }
    let folder = empty_folder("pocl-sizes");
    passed(child().args(["--exact", "ranges::a_hundred_sizes"]).env("POCL_CACHE_DIR", &folder));
    assert!((1..=6).contains(&libraries(&folder)), "{} compiles", libraries(&folder));
}
