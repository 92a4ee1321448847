use gangway_runtime::{Arg, Reduction, SpecializationKind, Var};

use crate::support::*;

#[test]
fn three_values_cost_three_builds_whatever_the_sections_and_scalars() {
    let queue = queue!();
    let source = "__kernel void thrice(Step step, int by, __global const int* in, __local int* sum) {
        *sum += step == Step_ADD ? *in + by : step == Step_MULTIPLY ? *in * by : *in;
    }";
    let steps = ["ADD", "MULTIPLY", "KEEP"];
    let thrice = kernel(source, "thrice").enums(&[("Step", &steps)]).unwrap().specialize_on(&["step"]).unwrap();
    let input = [2, 3];
    queue.enter(&[Var::of(&input).copy_in()]).unwrap();
    for by in 0..1000 {
        let (step, at, mut sum) = (by as usize % 3, by as usize % 2, [0]);
        let (section, total) = (Var::of(&input).section(at as u64, 1).unwrap(), Var::of_mut(&mut sum));
        let args = [Arg::Constant(steps[step]), by.into(), section.into(), total.reduce(Reduction::Sum).into()];
        queue.launch(&thrice, range(&[1]), &args).unwrap();
        assert_eq!(sum[0], [input[at] + by, input[at] * by, input[at]][step]);
    }
    queue.exit(&[Var::of(&input).delete()]).unwrap();
    assert_eq!((records("built variant of thrice "), records("built adapter of thrice ")), (3, 0));
    assert_eq!(thrice.specialization(queue.device()), SpecializationKind::Polymorphic);
}

#[test]
fn constants_are_baked_in_bit_for_bit() {
    let queue = queue!();
    let source = "__kernel void bits(char c, ushort s, int i, uint u, long l, ulong w, float f, double d, __global long* out) {
        out[0] = c; out[1] = s; out[2] = i; out[3] = u; out[4] = l; out[5] = w; out[6] = as_uint(f); out[7] = as_long(d);
        #ifdef GANGWAY_FIXED_d
        out[8] = 1;
        #endif
    }";
    let bits = kernel(source, "bits").specialize_on(&["c", "s", "i", "u", "l", "w", "f", "d"]).unwrap();
    let cases = [
        [-128, 65535, i32::MIN.into(), u32::MAX.into(), i64::MIN, -1, 0x7fc0_1234, 0x7ff8_0000_0000_0123, 1],
        [127, 0, -1, 1 << 31, i64::MAX, 5, 0x8000_0000, i64::MIN, 1],
    ];
    for case @ [c, s, i, u, l, w, f, d, _] in cases {
        let (f, d, mut out) = (f32::from_bits(f as u32), f64::from_bits(d as u64), [0i64; 9]);
        let args = [
            c.into(),
            s.into(),
            i.into(),
            u.into(),
            l.into(),
            w.into(),
            f.into(),
            d.into(),
            Var::of_mut(&mut out).into(),
        ];
        queue.launch(&bits, range(&[1]), &args).unwrap();
        assert_eq!(out, case);
    }
}

#[test]
fn a_variant_that_fails_to_build_warns_once_and_the_general_body_runs() {
    let queue = queue!();
    let source = "#ifdef GANGWAY_FIXED_n\n#error no variants\n#endif
        __kernel void fragile(int n, __global int* out) { *out = n; }
        __kernel void fragile_sum(int n, __local int* out) { *out = n; }";
    for name in ["fragile", "fragile_sum"] {
        let fragile = kernel(source, name).specialize_on(&["n"]).unwrap();
        for _ in 0..3 {
            let mut out = [0];
            let var = Var::of_mut(&mut out);
            let var = if name == "fragile" { var } else { var.reduce(Reduction::Sum) };
            queue.launch(&fragile, range(&[1]), &[7.into(), var.into()]).unwrap();
            assert_eq!(out, [7]);
        }
        assert_eq!(records(&format!("a variant of {name} failed")), 1);
        assert_eq!(fragile.specialization(queue.device()), SpecializationKind::Generic);
    }
}

#[test]
fn a_kernel_that_declares_local_variables_has_variants() {
    let queue = queue!();
    let source = "__kernel void turn(const int by, __global int* a) {
        __local int tile[4];
        tile[get_local_id(0)] = a[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_global_id(0)] = tile[(get_local_id(0) + by) % 4] + 100 * __LINE__;
    }";
    let (turn, mut data) = (kernel(source, "turn").specialize_on(&["by"]).unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);
    queue.launch(&turn, range(&[8]).group(&[4]).unwrap(), &[1.into(), Var::of_mut(&mut data).into()]).unwrap();
    assert_eq!(data, [502, 503, 504, 501, 506, 507, 508, 505]);
    assert_eq!(turn.specialization(queue.device()), SpecializationKind::Specialized);
}
