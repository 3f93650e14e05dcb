use sdfg_ir::Prim;

#[test]
fn names_and_xla_numbers_identify_their_types() {
    for &prim in Prim::ALL {
        assert_eq!(Prim::from_name(prim.name()), Some(prim));
        let same_number = Prim::ALL.iter().filter(|other| other.xla_id().is_some() && other.xla_id() == prim.xla_id());
        assert!(same_number.count() <= 1, "{prim}");
    }
    let numbers = [Prim::Bool, Prim::UInt8, Prim::Float64, Prim::BFloat16, Prim::Complex128].map(Prim::xla_id);
    assert_eq!(numbers, [1, 6, 12, 16, 18].map(Some));
}

#[test]
fn integers_have_their_limits() {
    assert_eq!(Prim::Int8.integer_range(), Some(-128..=127));
    assert_eq!(Prim::UInt64.integer_range(), Some(0..=u64::MAX.into()));
    assert_eq!([Prim::Float32, Prim::Complex128].map(Prim::integer_range), [None, None]);
}
