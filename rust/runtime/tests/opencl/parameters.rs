use gangway_runtime::{Arg, DeviceType, ErrorKind, Var};

use crate::support::*;

#[test]
fn typedefs_structs_vectors_and_enums_reach_the_kernel() {
    let queue = queue!();
    let source = "typedef float real; typedef float3 point; typedef ushort small; typedef struct { int a; long b; } pair; struct opaque;
        __kernel void kinds(__global real* out, real r, small s, pair p, point v, Mode mode, __constant pair* pairs,
                            __global const void* raw) {
            out[0] = r; out[1] = s; out[2] = p.a + p.b; out[3] = v.z; out[4] = mode == Mode_FAST; out[5] = pairs[0].b;
            out[6] = *(__global const char*)raw;
        }
        __kernel void incomplete(__global struct opaque* unused, pair p, __global long* out) { *out = p.b; }";
    let modes: &[(&str, &[&str])] = &[("Mode", &["SLOW", "FAST"])];
    let (kinds, mut out, pairs) = (kernel(source, "kinds").enums(modes).unwrap(), [0f32; 7], [1i64, 2, 3, 4]);
    let (pair, vector, raw, doubles) = ([4i64, 5], [1f32, 2.0, 3.0, 0.0], [6i8], [0f64; 2]);
    queue.enter(&[Var::of(&pairs).copy_in()]).unwrap();
    let args: [Arg<'_>; 8] = [
        Var::of_mut(&mut out).into(),
        2.into(),
        65535.into(),
        Var::of(&pair).into(),
        Var::of(&vector).into(),
        Arg::Constant("FAST"),
        Var::of(&pairs).section(2, 2).unwrap().into(),
        Var::of(&raw).into(),
    ];
    queue.launch(&kinds, range(&[1]), &args).unwrap();
    let wrong: [(usize, Arg<'_>, &str); 5] = [
        (4, Var::of(&pair).into(), "float elements"),
        (0, Var::of(&doubles).into(), "float elements"),
        (2, 65536.into(), "65535"),
        (3, Var::of(&raw).into(), "16 bytes"),
        (5, Arg::Constant("OTHER"), "SLOW, FAST"),
    ];
    for (index, arg, hint) in wrong {
        let mut args = args;
        args[index] = arg;
        assert_mentions(&queue.launch(&kinds, range(&[1]), &args).unwrap_err(), &[hint]);
    }
    queue.exit(&[Var::of(&pairs).delete()]).unwrap();
    assert_eq!(out, [2.0, 65535.0, 9.0, 3.0, 1.0, 4.0, 6.0]);
    assert_eq!(records("built type probe of kinds "), 1);

    let (incomplete, mut out) = (kernel(source, "incomplete").enums(modes).unwrap(), [0i64]);
    let args = [Var::of(&raw).copy_in().into(), Var::of(&pair).into(), Var::of_mut(&mut out).into()];
    queue.launch(&incomplete, range(&[1]), &args).unwrap();
    assert_eq!(out, [5]);
}

#[test]
fn images_and_samplers_are_refused() {
    let queue = queue!();
    let source = "typedef sampler_t picker;
        __kernel void image(read_only image2d_t a) {}
        __kernel void sampler(sampler_t a) {}
        __kernel void renamed(picker a) {}";
    for name in ["image", "sampler", "renamed"] {
        for arg in [1i64.into(), 1i32.into(), Var::of(&[1i64]).into()] {
            let error = queue.launch(&kernel(source, name), range(&[1]), &[arg]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Argument, "{name}: {error}");
            assert_mentions(&error, &["samplers"]);
        }
    }
}

#[test]
fn a_constant_argument_may_be_empty_or_a_small_section_of_a_large_array() {
    let queue = queue!();
    let source = "__kernel void table(__constant int* a, __constant int* none, __global int* out) { *out = a[1]; }";
    let (table, mut large, mut out) = (kernel(source, "table"), vec![0; 2 << 20], [0]);
    large[1001] = 7;
    queue.enter(&[Var::of(&large).copy_in()]).unwrap();
    let mut launch = |a: Var<'_>| {
        queue.launch(&table, range(&[1]), &[a.into(), Var::of::<i32>(&[]).into(), Var::of_mut(&mut out).into()])
    };
    launch(Var::of(&large).section(1000, 2).unwrap()).unwrap();
    // Some GPUs allow a constant argument as large as any other.
    if queue.device().device_type() == DeviceType::Cpu {
        assert_mentions(&launch(Var::of(&large)).unwrap_err(), &["__constant", "8388608"]);
    }
    queue.exit(&[Var::of(&large).delete()]).unwrap();
    assert_eq!(out, [7]);
}

#[test]
fn packed_data_is_refused_for_a_typedef_of_a_three_component_vector() {
    let queue = queue!();
    let source = "typedef float3 point; typedef float4 quad;
        __kernel void points(__global point* all) { all[0].x = 1; }
        __kernel void quads(__global quad* all) { all[0].x = 1; }";
    let launch = |name, floats| {
        // The probe must not mind these macros either.
        let kernel = kernel(source, name).build_options("-Dd=1 -Dcount=1 -Dtotal=1 -DT=1 -Dvalue=1").unwrap();
        queue.launch(&kernel, range(&[3]), &[Var::of_mut(&mut vec![0f32; floats]).into()])
    };
    assert_mentions(&launch("points", 9).unwrap_err(), &["pad"]);
    assert_eq!((launch("points", 12), launch("quads", 9)), (Ok(()), Ok(())));
}
